#include "frame_run.h"

#include "frame_metas.h"
#include "frame_submit.h"
#include "host_copy.h"

static void stamp_like_input(const Frame *self, const SetupOutput *output, GstBuffer *out) {
  const FrameInput *input = frame_input(self, output->own_input);
  gst_buffer_copy_into(out, input->buffer, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0,
                       G_MAXSIZE);
  fields_stamp(&input->field, &output->own_input->config.format, output->frames_out, out);
  if (!output->config.passes) GST_BUFFER_FLAG_UNSET(out, (guint)GST_BUFFER_FLAG_GAP);
}

/* An output that is still interlaced has not been mixed with other inputs, so it takes the field
 * flags of the input that it follows. */
static void stamp_like_frame(const Frame *self, const SetupOutput *output, GstBuffer *out) {
  const guint scan = GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF;
  out->pts = self->timing.pts;
  out->duration = self->timing.duration;
  if (self->starts_afresh) GST_BUFFER_FLAG_SET(out, GST_BUFFER_FLAG_DISCONT);
  if (!output->config.format.media.interlaced) return;
  tfcap_port port = {sizeof port};
  program_get_port(self->setup->program, TFCAP_PORT_OUTPUT, output_port_role(output->port).name,
                   &port);
  const SetupInput *followed =
      setup_find_input(self->setup, port.follows, (guint)port.follows_item);
  GstBuffer *in = followed ? frame_input(self, followed)->buffer : NULL;
  if (in) GST_BUFFER_FLAG_SET(out, GST_BUFFER_FLAGS(in) & scan);
}

/* Only the main output of a lone input can have a size of its own in each frame. */
static bool find_media(const Frame *self, const SetupOutput *output, tfcap_media *made,
                       Error *error) {
  const Setup *setup = self->setup;
  *made = output->config.format.media;
  if (setup->filter && !setup->mixes && output_port_is_main(output->port) &&
      !succeeded(
          tfcap_filter_output(setup->filter, gst_buffer_get_size(self->inputs->buffer), made),
          error))
    return false;
  return format_check_size(&output->config.format, made, error);
}

static GstFlowReturn make_output(Frame *self, const SetupOutput *output, FrameOutput *own,
                                 Error *error) {
  const PortConfig *config = &output->config;
  own->is_written =
      !output_port_role(output->port).is_item ||
      (frame_input(self, output->own_input)->is_fresh && !output_port_has_ended(output->port));
  if (!own->is_written) return GST_FLOW_OK;
  if (!find_media(self, output, &own->made, error)) return GST_FLOW_ERROR;
  if (config->passes && output_port_can_pass(output->port, config, self->inputs->buffer))
    return GST_FLOW_OK;
  const GstFlowReturn flow =
      output_port_acquire(output->port, config, tfcap_media_bytes(&own->made), &own->buffer, error);
  if (flow != GST_FLOW_OK) return flow;
  (output->own_input ? stamp_like_input : stamp_like_frame)(self, output, own->buffer);
  return !config->passes ||
                 host_copy_picture(own->buffer, self->inputs->buffer, &config->format, error)
             ? GST_FLOW_OK
             : GST_FLOW_ERROR;
}

GstFlowReturn frame_launch(Frame *self, Error *error) {
  const Setup *setup = self->setup;
  for (guint i = 0; i < setup->num_inputs; i++) self->inputs[i].is_valid = self->inputs[i].port;
  for (guint i = 0; i < setup->num_outputs; i++) {
    const GstFlowReturn flow = make_output(self, &setup->outputs[i], &self->outputs[i], error);
    if (flow != GST_FLOW_OK) return flow;
  }
  return !setup->filter || frame_submit(self, error) ? GST_FLOW_OK : GST_FLOW_ERROR;
}

static tfcap_status wait_for(tfcap_filter *filter, gint64 spin_until) {
  tfcap_status status = TFCAP_AGAIN;
  while (status == TFCAP_AGAIN && spin_until && g_get_monotonic_time() < spin_until)
    status = tfcap_filter_receive(filter, false, NULL);
  return status == TFCAP_AGAIN ? tfcap_filter_receive(filter, true, NULL) : status;
}

bool frame_receive(Frame *self, GstElement *element, gint64 spin_until, Error *error) {
  const Setup *setup = self->setup;
  if (setup->filter && !succeeded(wait_for(setup->filter, spin_until), error)) return false;
  for (guint i = 0; i < setup->num_outputs; i++)
    if (self->outputs[i].map.on_device) cuda_buffer_mark_done(self->outputs[i].buffer);
  frame_unmap(self);
  frame_attach_metas(self, element);
  return true;
}
