#include "frame.h"

#include "host_copy.h"
#include "metas.h"
#include "overlays.h"
#include "regions.h"
#include "results.h"

#include <string.h>

static const double identity[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};

static tfcap_frame describe(const Frame *self) {
  tfcap_frame frame = {sizeof frame, .number = self->number, .flags = self->field.flags};
  if (GST_CLOCK_TIME_IS_VALID(self->field.times.stream_time))
    frame.time = (double)self->field.times.stream_time / GST_SECOND;
  if (self->is_profiled) frame.flags |= TFCAP_FRAME_PROFILE;
  if (self->starts_afresh) frame.flags |= TFCAP_FRAME_DISCONT;
  return frame;
}

static bool submit(Frame *self, InputPort *input, Error *error) {
  const Setup *setup = self->setup;
  const bool passes = setup->out.passes;
  tfcap_frame frame = describe(self);
  g_autoptr(GArray) regions =
      setup->takes_regions ? regions_of(self->in, &setup->in.format, error) : NULL;
  if ((setup->takes_regions && !regions) ||
      !input_port_map(input, &setup->in, self->in, &self->in_map, frame.in, error) ||
      (!passes && !mapping_open(&self->out_map, self->out, GST_MAP_WRITE, &setup->out.format,
                                &setup->target, frame.out, error)))
    return false;
  frame.arrays = regions ? (const tfcap_array *)regions->data : NULL;
  frame.num_arrays = regions ? regions->len : 0;
  g_auto(Overlays) overlays = {0};
  if (setup->in.format.media.has_overlays) {
    if (!overlays_open(&overlays, self->in, &setup->in.format, error)) return false;
    frame.overlays = (const tfcap_overlay *)overlays.list->data;
    frame.num_overlays = overlays.list->len;
  }
  const tfcap_plane *result = passes ? frame.in : frame.out;
  self->device_pointer = result->memory == TFCAP_MEMORY_DEVICE ? result->data : NULL;

  tfcap_stream streams[2];
  frame.wait_for = streams;
  if (self->in_map.on_device) streams[frame.num_wait_for++] = cuda_buffer_stream(self->in);
  /* Whoever reads an array keeps its buffer until then, so only pictures can have readers left. */
  if (self->out_map.on_device && !self->made.rank)
    streams[frame.num_wait_for++] = cuda_buffer_stream(self->out);
  return succeeded(tfcap_filter_submit(setup->filter, &frame), error);
}

static GstFlowReturn make_output(Frame *self, OutputPort *output, Error *error) {
  const PortConfig *config = &self->setup->out;
  if (config->passes && output_port_can_pass(output, config, self->in)) return GST_FLOW_OK;
  const GstFlowReturn flow =
      output_port_acquire(output, config, tfcap_media_bytes(&self->made), &self->out, error);
  if (flow != GST_FLOW_OK) return flow;
  gst_buffer_copy_into(self->out, self->in, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0,
                       G_MAXSIZE);
  fields_stamp(&self->field, self->setup, self->out);
  if (!config->passes) GST_BUFFER_FLAG_UNSET(self->out, (guint)GST_BUFFER_FLAG_GAP);
  return !config->passes || host_copy_picture(self->out, self->in, &config->format, error)
             ? GST_FLOW_OK
             : GST_FLOW_ERROR;
}

GstFlowReturn frame_launch(Frame *self, InputPort *input, OutputPort *output, Error *error) {
  const Setup *setup = self->setup;
  self->made = setup->out.format.media;
  if (setup->filter &&
      !succeeded(tfcap_filter_output(setup->filter, gst_buffer_get_size(self->in), &self->made),
                 error))
    return GST_FLOW_ERROR;
  if (!format_check_size(&setup->out.format, &self->made, error)) return GST_FLOW_ERROR;
  const GstFlowReturn flow = make_output(self, output, error);
  if (flow != GST_FLOW_OK) return flow;
  return !setup->filter || submit(self, input, error) ? GST_FLOW_OK : GST_FLOW_ERROR;
}

static tfcap_status wait_for(tfcap_filter *filter, gint64 spin_until) {
  tfcap_status status = TFCAP_AGAIN;
  while (status == TFCAP_AGAIN && spin_until && g_get_monotonic_time() < spin_until)
    status = tfcap_filter_receive(filter, false, NULL);
  return status == TFCAP_AGAIN ? tfcap_filter_receive(filter, true, NULL) : status;
}

static void carry_metas_over(Frame *self, const double *to_source) {
  const Setup *setup = self->setup;
  const bool same_audio = setup->in.format.media.rate &&
                          gst_buffer_get_size(self->in) == gst_buffer_get_size(self->out) &&
                          gst_caps_is_equal(setup->in.caps, setup->out.caps);
  /* Those of audio count samples. */
  if (setup->in.format.media.rate && self->made.rank != setup->in.format.media.rank)
    self->out->offset = self->out->offset_end = GST_BUFFER_OFFSET_NONE;
  metas_carry_over(&(Derivation){self->in, self->out, &setup->in.format, self->made.width,
                                 self->made.height, to_source, setup->out.passes, same_audio,
                                 self->field.is_repeat});
  self->lost_regions = !to_source && !self->made.rank && metas_have_regions(self->in);
}

static void find_way_back(Frame *self, const double *to_source) {
  const GstVideoInfo *in = &self->setup->in.format.info;
  memcpy(self->to_input, to_source ? to_source : identity, sizeof self->to_input);
  if (to_source || !in->width || !self->made.width) return;
  self->to_input[0] = (double)in->width / self->made.width;
  self->to_input[4] = (double)in->height / self->made.height;
}

bool frame_receive(Frame *self, GstElement *element, gint64 spin_until, Error *error) {
  static const tfcap_array *const no_reports[] = {NULL};
  static const tfcap_results unchanged = {sizeof unchanged, no_reports, identity};
  const Setup *setup = self->setup;
  if (setup->filter && !succeeded(wait_for(setup->filter, spin_until), error)) return false;
  const tfcap_results *results = setup->filter ? tfcap_filter_results(setup->filter) : &unchanged;
  if (self->out_map.on_device) cuda_buffer_mark_done(self->out);
  mapping_close(&self->in_map);
  mapping_close(&self->out_map);

  if (self->field.is_silent) {
    gst_clear_buffer(&self->out);
    return true;
  }
  if (self->out)
    carry_metas_over(self, results->to_source);
  else
    self->out = metas_make_writable(g_steal_pointer(&self->in));
  gst_clear_buffer(&self->in);
  if (self->follows_drop) GST_BUFFER_FLAG_SET(self->out, GST_BUFFER_FLAG_DISCONT);
  const GstVideoInfo *source = &setup->in.format.info;
  results_attach(self->out, &(Outcome){results, &self->made, self->device_pointer,
                                       !setup->out.passes && source->width ? source : NULL});
  find_way_back(self, results->to_source);
  if (self->posts_reports && *results->reports)
    self->message = results_message(GST_OBJECT(element), self->out, self->field.times.stream_time,
                                    self->field.times.running_time, results);
  return true;
}

void frame_clear(Frame *self) {
  mapping_close(&self->in_map);
  mapping_close(&self->out_map);
  gst_clear_buffer(&self->in);
  gst_clear_buffer(&self->out);
  gst_clear_message(&self->message);
}
