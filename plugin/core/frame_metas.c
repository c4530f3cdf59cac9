#include "frame_metas.h"

#include "metas.h"
#include "results.h"

#include <string.h>

static const double identity[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};

static const SetupInput *source_of(const Setup *setup, const tfcap_results *results) {
  return setup->mixes ? setup_find_input(setup, results->source, (guint)results->source_item)
                      : setup->inputs;
}

static void carry_metas_over(Frame *self, const SetupOutput *output, FrameOutput *own,
                             const SetupInput *input, const double *to_source) {
  const FrameInput *in = frame_input(self, input);
  const tfcap_media *media = &input->config.format.media;
  const bool same_audio = media->rate &&
                          gst_buffer_get_size(in->buffer) == gst_buffer_get_size(own->buffer) &&
                          gst_caps_is_equal(input->config.caps, output->config.caps);
  /* Those of audio count samples. */
  if (media->rate && own->made.rank != media->rank)
    own->buffer->offset = own->buffer->offset_end = GST_BUFFER_OFFSET_NONE;
  metas_carry_over(&(Derivation){in->buffer, own->buffer, &input->config.format, own->made.width,
                                 own->made.height, to_source, output->config.passes, same_audio,
                                 in->field.is_repeat || !in->is_fresh});
  self->lost_regions |= !to_source && !own->made.rank && metas_have_regions(in->buffer);
}

static void find_way_back(FrameOutput *own, const GstVideoInfo *in, const double *to_source) {
  memcpy(own->to_input, to_source ? to_source : identity, sizeof own->to_input);
  if (to_source || !in || !own->made.width) return;
  own->to_input[0] = (double)in->width / own->made.width;
  own->to_input[4] = (double)in->height / own->made.height;
}

static const char *name_of_item_pad(size_t item) {
  char name[32];
  g_snprintf(name, sizeof name, "sink_%zu", item);
  return g_intern_string(name);
}

/* With one input, its metas are on the output itself. */
static Contribution contribution_of(const Frame *self, const SetupInput *input,
                                    const double *to_source) {
  const FrameInput *in = frame_input(self, input);
  if (!in->is_valid) return (Contribution){input->source.pad_name, .pts = GST_CLOCK_TIME_NONE};
  return (Contribution){input->source.pad_name,
                        true,
                        in->is_fresh,
                        in->field.pts,
                        to_source,
                        self->setup->mixes ? metas_alone(in->buffer, &input->config.format) : NULL};
}

static void attach_list(GstBuffer *buffer, const char *field, Contribution *list, size_t count) {
  if (count) results_attach_list(buffer, field, list, count);
  for (size_t i = 0; i < count; i++) gst_clear_buffer(&list[i].metas);
}

static void attach_items(const Frame *self, GstBuffer *buffer, const tfcap_results *results) {
  g_autofree Contribution *list = g_new(Contribution, results->num_items);
  for (size_t i = 0; i < results->num_items; i++) {
    const tfcap_results *item = results->items[i];
    const SetupInput *input = source_of(self->setup, item);
    list[i] =
        input && !item->is_missing
            ? contribution_of(self, input, item->to_source)
            : (Contribution){input ? input->source.pad_name : name_of_item_pad(item->source_item),
                             .pts = GST_CLOCK_TIME_NONE};
  }
  attach_list(buffer, "items", list, results->num_items);
}

static void attach_required_inputs(const Frame *self, GstBuffer *buffer) {
  Contribution list[TFCAP_MAX_INPUTS];
  size_t count = 0;
  for (guint i = 0; i < self->setup->num_inputs; i++)
    if (self->setup->inputs[i].is_required)
      list[count++] = contribution_of(self, &self->setup->inputs[i], NULL);
  attach_list(buffer, "inputs", list, count);
}

/* The one input whose metas an output gets, or NULL if it is a mix of several. */
static const SetupInput *find_origin(const Frame *self, const SetupOutput *output,
                                     const tfcap_results *results) {
  if (output->own_input) return output->own_input;
  const SetupInput *input = results->to_source ? source_of(self->setup, results) : NULL;
  return input && frame_input(self, input)->is_valid ? input : NULL;
}

static void complete(Frame *self, const SetupOutput *output, FrameOutput *own,
                     const tfcap_results *results, const tfcap_array *const *reports) {
  const SetupInput *origin = find_origin(self, output, results);
  const GstVideoInfo *source =
      origin && origin->config.format.info.width ? &origin->config.format.info : NULL;
  const double *to_source = origin ? results->to_source : NULL;
  if (!own->buffer)
    own->buffer = metas_make_writable(g_steal_pointer(&self->inputs->buffer));
  else if (origin)
    carry_metas_over(self, output, own, origin, to_source);
  if (self->follows_drop) GST_BUFFER_FLAG_SET(own->buffer, GST_BUFFER_FLAG_DISCONT);
  results_attach(own->buffer, &(Outcome){reports, to_source, &own->made, own->device_pointer,
                                         output->config.passes ? NULL : source});
  if (results->num_items) attach_items(self, own->buffer, results);
  if (self->setup->mixes) attach_required_inputs(self, own->buffer);
  find_way_back(own, source, to_source);
}

/* An output with fewer frames than the launches skips the later field. */
static bool is_pushed(const Frame *self, const SetupOutput *output) {
  if (!output->own_input) return true;
  const FieldLaunch *field = &frame_input(self, output->own_input)->field;
  return output->frames_out ? !field->is_silent : !field->is_repeat;
}

static const tfcap_results *results_of(const Setup *setup, const SetupOutput *output,
                                       const tfcap_results *all) {
  const OutputRole role = output_port_role(output->port);
  size_t named = 0;
  for (const SetupOutput *each = setup->outputs; each < output; each++)
    named += output_port_role(each->port).name != NULL;
  return role.name ? all->outputs[named] : role.is_item ? all->items[role.item] : all;
}

void frame_attach_metas(Frame *self, GstElement *element) {
  static const tfcap_array *const no_reports[] = {NULL};
  static const tfcap_results unchanged = {sizeof unchanged, no_reports, identity};
  const Setup *setup = self->setup;
  const tfcap_results *results = setup->filter ? tfcap_filter_results(setup->filter) : &unchanged;
  /* The main output comes last, because it may take the input's own buffer. */
  for (guint i = setup->num_outputs; i-- > 0;) {
    const SetupOutput *output = &setup->outputs[i];
    if (self->outputs[i].is_written && is_pushed(self, output))
      complete(self, output, &self->outputs[i],
               setup->filter ? results_of(setup, output, results) : results, results->reports);
    else
      gst_clear_buffer(&self->outputs[i].buffer);
  }
  if (self->posts_reports && *results->reports && !self->timing.is_silent)
    self->message = results_message(GST_OBJECT(element), &self->timing, results->reports);
}
