#include "frame_metas.h"

#include "contributions.h"
#include "metas.h"
#include "results.h"
#include "tensor_meta.h"

#include <string.h>

static const double identity[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};

static bool has_objects(const tfcap_results *results) {
  for (size_t i = 0; i < results->num_items; i++)
    if (results->items[i]->object) return true;
  return false;
}

/* An array that shows no picture keeps the input's objects as they are, if its crops or what is attached may
 * refer to them. */
static bool keeps_places(const Frame *self, const FrameOutput *own, const tfcap_results *results) {
  return views_are_unmoved(&own->made, results) && (self->setup->attaches || has_objects(results));
}

static void carry_metas_over(Frame *self, const SetupOutput *output, FrameOutput *own,
                             const SetupInput *input, const tfcap_results *results) {
  const double *to_source = results->to_source;
  const FrameInput *in = frame_input(self, input);
  const tfcap_media *media = &input->config.format.media;
  const bool same_audio = media->rate &&
                          gst_buffer_get_size(in->buffer) == gst_buffer_get_size(own->buffer) &&
                          gst_caps_is_equal(input->config.caps, output->config.caps);
  /* The offsets of audio count samples, which an array of another rank does not have. */
  if (media->rate && own->made.rank != media->rank)
    own->buffer->offset = own->buffer->offset_end = GST_BUFFER_OFFSET_NONE;
  Derivation how = {in->buffer,
                    own->buffer,
                    &input->config.format,
                    own->made.width,
                    own->made.height,
                    to_source,
                    output->config.passes,
                    same_audio,
                    in->field.is_repeat || !in->is_fresh};
  if (keeps_places(self, own, results))
    how.width = how.from->info.width, how.height = how.from->info.height, how.to_source = identity;
  metas_carry_over(&how);
  self->lost_regions |=
      !to_source && !own->made.rank && !results->is_missing && metas_have_regions(in->buffer);
}

static void set_to_input(FrameOutput *own, const GstVideoInfo *in, const double *to_source) {
  memcpy(own->to_input, to_source ? to_source : identity, sizeof own->to_input);
  if (to_source || !in || !own->made.width) return;
  own->to_input[0] = (double)in->width / own->made.width;
  own->to_input[4] = (double)in->height / own->made.height;
}

/* The one input whose metas an output gets, or NULL if it is a mix of several. */
static const SetupInput *find_origin(const Frame *self, const SetupOutput *output,
                                     const tfcap_results *results) {
  if (output->own_input) return output->own_input;
  const SetupInput *input =
      results->to_source ? setup_find_source(self->setup, results->source, results->source_item)
                         : NULL;
  return input && frame_input(self, input)->is_valid ? input : NULL;
}

/* Gives the output what the graph attaches. */
static Analytics *attach(Frame *self, const SetupOutput *output, FrameOutput *own,
                         const tfcap_results *results, const tfcap_results *all) {
  g_autoptr(GArray) views = views_of_output(self, output, own, results);
  const bool is_unplaced =
      !views->len && !own->made.rank && !results->num_items && !results->is_missing;
  for (size_t i = 0; i < all->num_attachments; i++) {
    const tfcap_attachment *each = all->attachments[i];
    const bool is_left_out =
        attachment_is_array(each)
            ? !tensor_meta_attach(own->buffer, self->setup, output, each, views)
            : each->num_boxes > 0;
    self->lost_regions |= is_left_out && is_unplaced;
  }
  return analytics_attach(own->buffer, self, all, views, find_origin(self, output, results));
}

static void complete(Frame *self, const SetupOutput *output, FrameOutput *own,
                     const tfcap_results *results, const tfcap_results *all,
                     Contributions *contributions) {
  const SetupInput *origin = find_origin(self, output, results);
  const GstVideoInfo *source =
      origin && origin->config.format.info.width ? &origin->config.format.info : NULL;
  const double *to_source = origin ? results->to_source : NULL;
  if (!own->buffer)
    own->buffer = metas_make_writable(g_steal_pointer(&self->inputs->buffer));
  else if (origin)
    carry_metas_over(self, output, own, origin, results);
  if (self->follows_drop) GST_BUFFER_FLAG_SET(own->buffer, GST_BUFFER_FLAG_DISCONT);
  results_attach(own->buffer, &(Outcome){all->reports, to_source, &own->made, own->device_pointer,
                                         output->config.passes ? NULL : source});
  g_autoptr(Analytics) objects =
      self->setup->attaches || results->num_items ? attach(self, output, own, results, all) : NULL;
  contributions_attach(contributions, own->buffer, output, results, objects);
  set_to_input(own, source, to_source);
}

static bool is_pushed(const Frame *self, const SetupOutput *output) {
  return !output->own_input ||
         fields_are_pushed(&frame_input(self, output->own_input)->field, output->frames_out);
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
  g_autoptr(Contributions) contributions = contributions_new(self, results);
  /* The main output comes last, because it may take the input's own buffer. */
  for (guint i = setup->num_outputs; i-- > 0;) {
    const SetupOutput *output = &setup->outputs[i];
    if (self->outputs[i].is_written && is_pushed(self, output))
      complete(self, output, &self->outputs[i],
               setup->filter ? results_of(setup, output, results) : results, results,
               contributions);
    else
      gst_clear_buffer(&self->outputs[i].buffer);
  }
  if (self->posts_reports && *results->reports && !self->timing.is_silent)
    self->message = results_message(GST_OBJECT(element), &self->timing, results->reports);
}
