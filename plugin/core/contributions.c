#include "contributions.h"

#include "metas.h"
#include "regions.h"
#include "results.h"
#include "tensor_groups.h"
#include "tensor_meta.h"

/* The metas of a mixer's input together with the boxes that the graph has attached to it. */
typedef struct {
  bool is_made;
  GstBuffer *buffer; /* NULL if there are none. */
  Analytics *objects;
} InputMetas;

struct Contributions {
  const Frame *frame;
  const tfcap_results *all;
  InputMetas inputs[]; /* Each is made when it is first needed, and all outputs share it. */
};

Contributions *contributions_new(const Frame *frame, const tfcap_results *all) {
  Contributions *self = g_malloc0(sizeof *self + frame->setup->num_inputs * sizeof *self->inputs);
  self->frame = frame;
  self->all = all;
  return self;
}

void contributions_free(Contributions *self) {
  for (guint i = 0; i < self->frame->setup->num_inputs; i++) {
    g_clear_pointer(&self->inputs[i].objects, analytics_free);
    gst_clear_buffer(&self->inputs[i].buffer);
  }
  g_free(self);
}

static const InputMetas *metas_of(Contributions *self, const SetupInput *input) {
  const Setup *setup = self->frame->setup;
  InputMetas *metas = &self->inputs[input - setup->inputs];
  if (metas->is_made) return metas;
  metas->is_made = true;
  metas->buffer =
      metas_alone(frame_input(self->frame, input)->buffer, &input->config.format, setup->attaches);
  if (!metas->buffer) return metas;
  g_autoptr(GArray) views = views_of_input(input);
  metas->objects = analytics_attach(metas->buffer, self->frame, self->all, views, input);
  return metas;
}

static Contribution describe_input(Contributions *self, const SetupInput *input, bool with_metas) {
  const FrameInput *in = frame_input(self->frame, input);
  if (!in->is_valid) return (Contribution){input->source.pad_name, .pts = GST_CLOCK_TIME_NONE};
  return (Contribution){input->source.pad_name, true, in->is_fresh, in->field.pts,
                        .metas = with_metas ? metas_of(self, input)->buffer : NULL};
}

/* The id of the crop's analytics object, or else of its region of interest, or else -1. */
static int64_t id_of_object(const Analytics *objects, const GArray *regions,
                            const tfcap_results *crop) {
  const int id = objects ? analytics_find_id(objects, crop) : -1;
  const Region *region = id >= 0 || crop->found_by ? NULL : regions_find(regions, crop->object->id);
  return region && !region->is_object ? crop->object->id : id;
}

/* An output that has its own input already carries that input's metas, so its items get none. */
static Contribution describe_item(Contributions *self, const SetupOutput *output,
                                  const tfcap_results *item, const Analytics *objects) {
  const SetupInput *input = setup_find_source(self->frame->setup, item->source, item->source_item);
  if (!input || item->is_missing)
    return (Contribution){input ? input->source.pad_name
                                : source_pad_name(NULL, (guint)item->source_item),
                          .pts = GST_CLOCK_TIME_NONE};
  Contribution brought = describe_input(self, input, !output->own_input);
  if (!brought.is_valid) return brought;
  brought.to_source = item->to_source;
  if (!item->object || (output->own_input && output->own_input != input)) return brought;
  const int64_t id = id_of_object(output->own_input ? objects : metas_of(self, input)->objects,
                                  frame_input(self->frame, input)->regions, item);
  brought.has_id = id >= 0;
  brought.id = (guint)id;
  return brought;
}

static Contribution *describe_items(Contributions *self, const SetupOutput *output,
                                    const tfcap_results *const *items, size_t count,
                                    const Analytics *objects) {
  Contribution *list = g_new(Contribution, count);
  for (size_t i = 0; i < count; i++) list[i] = describe_item(self, output, items[i], objects);
  return list;
}

static void attach_required_inputs(Contributions *self, GstBuffer *buffer) {
  const Setup *setup = self->frame->setup;
  Contribution list[TFCAP_MAX_INPUTS];
  size_t count = 0;
  for (guint i = 0; i < setup->num_inputs; i++)
    if (setup->inputs[i].is_required) list[count++] = describe_input(self, &setup->inputs[i], true);
  if (count) results_attach_list(buffer, "inputs", list, count);
}

/* An array that was made from a single crop lists that crop as its only item. */
static void attach_tensor(Contributions *self, GstBuffer *buffer, const SetupOutput *output,
                          const tfcap_attachment *array, const Analytics *objects) {
  const tfcap_results *origin = array->origin;
  if (origin->num_items && tensor_groups_takes_row(self->frame->setup, output, array->array->name))
    origin = origin->items[output->own_input->source.item];
  const bool is_one_crop = !origin->num_items && (origin->object || origin->is_missing);
  const size_t count = is_one_crop ? 1 : origin->num_items;
  g_autofree Contribution *list =
      describe_items(self, output, is_one_crop ? &origin : origin->items, count, objects);
  results_attach_tensor(buffer, array->id, origin->to_source, list, count);
}

void contributions_attach(Contributions *self, GstBuffer *buffer, const SetupOutput *output,
                          const tfcap_results *results, const Analytics *objects) {
  if (results->num_items) {
    g_autofree Contribution *list =
        describe_items(self, output, results->items, results->num_items, objects);
    results_attach_list(buffer, "items", list, results->num_items);
  }
  if (self->frame->setup->mixes) attach_required_inputs(self, buffer);
  for (size_t i = 0; i < self->all->num_attachments; i++)
    if (attachment_is_array(self->all->attachments[i]))
      attach_tensor(self, buffer, output, self->all->attachments[i], objects);
}
