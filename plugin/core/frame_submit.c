#include "frame_submit.h"

#include "outputs.h"
#include "overlays.h"
#include "regions.h"

/* The library's description of a frame, together with the arrays that it points to. */
typedef struct {
  tfcap_frame main;
  tfcap_frame *ports; /* Room for one for each input and output. */
  guint num_ports;
  const tfcap_frame *inputs[TFCAP_MAX_INPUTS], *outputs[TFCAP_MAX_OUTPUTS];
  tfcap_frame *items[TFCAP_MAX_INPUTS];
  guint num_inputs, num_outputs;
  tfcap_stream streams[TFCAP_MAX_INPUTS + MOST_OUTPUT_PADS];
  GPtrArray *regions; /* Of GArray, or NULL. */
  Overlays overlays;
} Submission;

static tfcap_frame *new_port(Submission *self) {
  tfcap_frame *port = &self->ports[self->num_ports++];
  *port = (tfcap_frame){sizeof *port};
  return port;
}

static double seconds_of(const FieldLaunch *timing) {
  const GstClockTime time = timing->times.stream_time;
  return GST_CLOCK_TIME_IS_VALID(time) ? (double)time / GST_SECOND : 0;
}

static void wait_for_stream_of(Submission *self, GstBuffer *buffer) {
  tfcap_stream stream = cuda_buffer_stream(buffer);
  for (size_t i = 0; i < self->main.num_wait_for; i++)
    if (self->streams[i] == stream) return;
  self->streams[self->main.num_wait_for++] = stream;
}

static void unref_array(void *array) { g_array_unref(array); }

static bool add_regions(Submission *self, FrameInput *own, const Format *format, tfcap_frame *port,
                        Error *error) {
  own->regions = regions_of(own->buffer, format, error);
  if (!own->regions) return false;
  GArray *regions = regions_as_arrays(own->regions);
  if (!self->regions) self->regions = g_ptr_array_new_with_free_func(unref_array);
  g_ptr_array_add(self->regions, regions);
  port->arrays = (const tfcap_array *)regions->data;
  port->num_arrays = regions->len;
  return true;
}

static bool add_input(Submission *self, const Setup *setup, const SetupInput *input,
                      FrameInput *own, Error *error) {
  const PortConfig *config = &input->config;
  tfcap_frame *port = input->is_item || input->source.name ? new_port(self) : &self->main;
  if (input->source.name) self->inputs[self->num_inputs++] = port;
  if (input->is_item) self->items[input->source.item] = port;
  if (port != &self->main)
    *port = (tfcap_frame){sizeof *port, .number = own->number, seconds_of(&own->field),
                          .kind = input->kind};
  port->flags |= own->field.flags | (own->starts_afresh ? TFCAP_FRAME_DISCONT : 0);
  if (setup->takes_regions && !add_regions(self, own, &config->format, port, error)) return false;
  if (!(own->port ? input_port_map(own->port, config, own->buffer, &own->map, port->in, error)
                  : mapping_open(&own->map, own->buffer, GST_MAP_READ, &config->format,
                                 config->target, port->in, error)))
    return false;
  if (own->map.on_device) wait_for_stream_of(self, own->buffer);
  if (!config->format.media.has_overlays) return true;
  if (!overlays_open(&self->overlays, own->buffer, &config->format, error)) return false;
  port->overlays = (const tfcap_overlay *)self->overlays.list->data;
  port->num_overlays = self->overlays.list->len;
  return true;
}

static bool add_output(Submission *self, const SetupOutput *output, FrameOutput *own,
                       Error *error) {
  const PortConfig *config = &output->config;
  const OutputRole role = output_port_role(output->port);
  tfcap_frame *port = role.name      ? new_port(self)
                      : role.is_item ? self->items[role.item]
                                     : &self->main;
  if (role.name) self->outputs[self->num_outputs++] = port;
  if (!config->passes && !mapping_open(&own->map, own->buffer, GST_MAP_WRITE, &config->format,
                                       config->target, port->out, error))
    return false;
  const tfcap_plane *result = config->passes ? port->in : port->out;
  own->device_pointer = result->memory == TFCAP_MEMORY_DEVICE ? result->data : NULL;
  /* A reader of an array holds the buffer until its work is done. So only a picture's buffer can
   * come back from the pool with reads still queued. */
  if (own->map.on_device && !own->made.rank) wait_for_stream_of(self, own->buffer);
  return true;
}

static bool add_ports(Submission *self, Frame *frame, Error *error) {
  const Setup *setup = frame->setup;
  for (guint i = 0; i < setup->num_inputs; i++) {
    if (!frame->inputs[i].buffer ||
        add_input(self, setup, &setup->inputs[i], &frame->inputs[i], error))
      continue;
    if (setup->mixes && error)
      g_prefix_error(&error->cause, "%s: ", setup->inputs[i].source.pad_name);
    return false;
  }
  for (guint i = 0; i < setup->num_outputs; i++)
    if (frame->outputs[i].is_written &&
        !add_output(self, &setup->outputs[i], &frame->outputs[i], error))
      return false;
  return true;
}

bool frame_submit(Frame *self, Error *error) {
  const Setup *setup = self->setup;
  Submission all; /* The arrays are long, so only the parts in use are written. */
  all.main = (tfcap_frame){sizeof all.main,
                           .number = self->number,
                           seconds_of(&self->timing),
                           .wait_for = all.streams,
                           .inputs = all.inputs,
                           all.outputs,
                           (const tfcap_frame *const *)all.items,
                           setup->batch_size};
  all.ports = g_newa(tfcap_frame, setup->num_inputs + setup->num_outputs);
  all.num_ports = all.num_inputs = all.num_outputs = 0;
  all.regions = NULL;
  all.overlays = (Overlays){0};
  for (guint i = 0; i < setup->batch_size; i++) all.items[i] = NULL;
  if (self->is_profiled) all.main.flags |= TFCAP_FRAME_PROFILE;
  if (self->starts_afresh) all.main.flags |= TFCAP_FRAME_DISCONT;
  const bool good = add_ports(&all, self, error) &&
                    succeeded(tfcap_filter_submit(setup->filter, &all.main), error);
  if (all.regions) g_ptr_array_unref(all.regions);
  overlays_close(&all.overlays);
  return good;
}
