#include "setup.h"

const char *program_find_port(const tfcap_program *program, tfcap_port_kind kind) {
  tfcap_port port = {sizeof port};
  for (size_t i = 0; tfcap_program_port(program, i, &port); i++)
    if (port.kind == kind) return port.name;
  return NULL;
}

static bool make_filter(Setup *self, tfcap_filter_config config, Error *error) {
  tfcap_filter_stats stats = {sizeof stats};
  config.input = &self->in.format.media;
  config.output = &self->out.format.media;
  config.reports_only = self->out.passes;
  if (self->in.format.in_cuda && self->out.format.in_cuda) config.hints |= TFCAP_HINT_DEVICE_FRAMES;
  if (!succeeded(tfcap_filter_new(self->target.device, self->program, &config, &self->filter),
                 error))
    return false;
  tfcap_filter_get_stats(self->filter, &stats);
  self->in.depth = self->out.depth = stats.frames_in_flight;
  return true;
}

/* Half a turn stands for any. Only a program that is made for turned sides can fail on it. */
static bool turns_output(const Setup *self) {
  tfcap_media in = self->in.format.media, out = self->out.format.media;
  in.orientation = TFCAP_ORIENTATION_TURN_180;
  return self->orients && (tfcap_program_output(self->program, &in, &out) != TFCAP_OK ||
                           out.orientation == TFCAP_ORIENTATION_UPRIGHT);
}

Setup *setup_new(const SetupKey *key, const Settings *settings, Error *error) {
  tfcap_program *program = key->program;
  g_autoptr(Setup) self = g_new(Setup, 1);
  *self = (Setup){tfcap_program_ref(program),
                  target_copy(key->target),
                  {gst_caps_ref(key->input), .target = &self->target},
                  {gst_caps_ref(key->output), .target = &self->target},
                  .takes_regions = program_find_port(program, TFCAP_PORT_REGIONS),
                  .orients = tfcap_program_orients(program)};
  const Format *in = &self->in.format, *out = &self->out.format;
  if (!format_of_input(&self->in.format, program, key->input, error)) return NULL;
  self->in.format.media.orientation = key->orientation;
  if (!format_of_output(&self->out.format, program, in, key->output, settings->output_caps, error))
    return NULL;
  if (program_is_empty(program) && !settings->adds_borders) self->out.format.media.pixel_aspect = 0;
  self->is_upright = turns_output(self);
  if (in->media.interlaced) self->frames_out = tfcap_program_deinterlaces(program);
  self->in.format.media.has_overlays = in->has_overlay && !out->has_overlay;
  self->in.passes = self->out.passes = !in->media.has_overlays && format_is_kept(program, in, out);
  const bool idle = self->in.passes && program_is_empty(program);
  return idle || make_filter(self, settings->config, error) ? g_steal_pointer(&self) : NULL;
}

void setup_free(Setup *self) {
  if (!self) return;
  tfcap_filter_free(self->filter);
  gst_caps_unref(self->in.caps);
  gst_caps_unref(self->out.caps);
  target_clear(&self->target);
  tfcap_program_unref(self->program);
  g_free(self);
}

/* An output's pool gives pageable memory once the pinned kind has run out, so it counts as that. */
bool setup_check(const Setup *self, bool pageable, Error *error) {
  const tfcap_memory input = self->in.format.in_cuda ? TFCAP_MEMORY_DEVICE
                             : pageable              ? TFCAP_MEMORY_PAGEABLE
                                                     : TFCAP_MEMORY_PINNED;
  const tfcap_memory output =
      self->out.format.in_cuda ? TFCAP_MEMORY_DEVICE : TFCAP_MEMORY_PAGEABLE;
  return !self->filter || succeeded(tfcap_filter_check(self->filter, input, output), error);
}

bool setup_has_wrong_pattern(const Setup *self) {
  const tfcap_media *in = &self->in.format.media, *out = &self->out.format.media;
  if (!self->filter || self->out.format.is_raw || out->rank) return false;
  tfcap_media made = {sizeof made, .width = out->width, out->height};
  return tfcap_program_output(self->program, in, &made) == TFCAP_OK &&
         format_is_bayer(made.format) && !g_str_equal(made.format, out->format);
}

const char *setup_difference(const Setup *self, const SetupKey *key) {
  if (!self) return "these are its first caps";
  if (self->program != key->program) return "the graph or a structural parameter has changed";
  if (!gst_caps_is_equal(self->in.caps, key->input)) return "the input's caps have changed";
  if (self->in.format.media.orientation != key->orientation) return "the orientation has changed";
  if (!gst_caps_is_equal(self->out.caps, key->output)) return "downstream wants other caps";
  return self->target.device != key->target->device ? "buffers come from another CUDA context"
                                                    : NULL;
}
