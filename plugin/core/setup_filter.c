#include "setup_filter.h"

#include <string.h>

static void describe_inputs(const Setup *self, FilterConfig *out) {
  tfcap_filter_config *config = &out->config;
  for (guint i = 0; i < self->num_inputs; i++) {
    const SetupInput *input = &self->inputs[i];
    const tfcap_media *media = &input->config.format.media;
    if (input->source.name)
      out->inputs[config->num_inputs++] =
          (tfcap_named_media){sizeof *out->inputs, input->source.name, media};
    else if (!input->is_item)
      config->input = media;
    else if (input->is_required)
      out->picked_kinds[input->source.item] = input->kind;
  }
  for (guint i = 0; self->batch_size && i < self->kinds->len; i++) {
    const Kind *kind = &g_array_index(self->kinds, Kind, i);
    out->kinds[config->num_kinds++] =
        (tfcap_item_kind){sizeof *out->kinds, &kind->input,
                          self->makes_items && kind->output.format ? &kind->output : NULL};
  }
}

void setup_describe(const Setup *self, FilterConfig *out) {
  tfcap_filter_config *config = &out->config;
  *config =
      (tfcap_filter_config){sizeof *config, .reports_only = !self->makes_items,
                            .inputs = out->inputs, out->outputs, .batch_size = self->batch_size};
  if (self->batch_size) {
    config->kinds = out->kinds;
    config->picked_kinds = memset(out->picked_kinds, 0, sizeof out->picked_kinds);
  }
  describe_inputs(self, out);
  for (guint i = 0; i < self->num_outputs; i++) {
    const PortConfig *port = &self->outputs[i].config;
    const OutputRole role = output_port_role(self->outputs[i].port);
    if (role.name) {
      out->outputs[config->num_outputs++] =
          (tfcap_named_media){sizeof *out->outputs, role.name, &port->format.media};
    } else if (!role.is_item) {
      config->output = &port->format.media;
      config->reports_only = port->passes;
    }
  }
}

static bool inputs_are_in_cuda(const Setup *self) {
  for (guint i = 0; i < self->num_inputs; i++)
    if (!self->inputs[i].config.format.in_cuda) return false;
  return true;
}

static bool outputs_are_in_cuda(const Setup *self) {
  for (guint i = 0; i < self->num_outputs; i++)
    if (!self->outputs[i].config.format.in_cuda) return false;
  return self->num_outputs > 0;
}

bool setup_make_filter(const Setup *self, const Settings *settings, tfcap_filter **out,
                       Error *error) {
  FilterConfig all;
  tfcap_filter_config *config = &all.config;
  *out = NULL;
  if (setup_is_idle(self)) return true;
  setup_describe(self, &all);
  config->frames_in_flight = settings->config.frames_in_flight;
  config->optimizer = settings->config.optimizer;
  config->streams = settings->config.streams;
  config->unfused = settings->config.unfused;
  if (inputs_are_in_cuda(self) && outputs_are_in_cuda(self))
    config->hints = TFCAP_HINT_DEVICE_FRAMES;
  return succeeded(tfcap_filter_new(self->target.device, self->program, config, out), error);
}

/* An output's pool gives pageable memory once pinned memory has run out, so an output in system
 * memory is checked as pageable. */
bool setup_check(const Setup *self, bool pageable, Error *error) {
  const tfcap_memory input = inputs_are_in_cuda(self) ? TFCAP_MEMORY_DEVICE
                             : pageable               ? TFCAP_MEMORY_PAGEABLE
                                                      : TFCAP_MEMORY_PINNED;
  const tfcap_memory output =
      outputs_are_in_cuda(self) ? TFCAP_MEMORY_DEVICE : TFCAP_MEMORY_PAGEABLE;
  return !self->filter || succeeded(tfcap_filter_check(self->filter, input, output), error);
}

static bool lists_are_equal(const tfcap_named_media *a, const tfcap_named_media *b, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (a[i].name != b[i].name || !media_are_equal(a[i].media, b[i].media)) return false;
  return true;
}

static const char *config_difference(const tfcap_filter_config *a, const tfcap_filter_config *b) {
  if (a->num_outputs != b->num_outputs || a->reports_only != b->reports_only ||
      a->batch_size != b->batch_size)
    return "other outputs are wanted";
  if (!media_are_equal(a->input, b->input) || a->num_inputs != b->num_inputs ||
      !lists_are_equal(a->inputs, b->inputs, a->num_inputs))
    return "an input's caps have changed";
  bool same_kinds = a->num_kinds == b->num_kinds;
  for (size_t i = 0; same_kinds && i < a->num_kinds; i++)
    same_kinds = media_are_equal(a->kinds[i].input, b->kinds[i].input) &&
                 media_are_equal(a->kinds[i].output, b->kinds[i].output);
  if (!same_kinds) return "an item is of a new kind";
  for (size_t i = 0; i < a->batch_size; i++)
    if (a->picked_kinds[i] != b->picked_kinds[i])
      return "an item that the graph picks has changed its kind";
  return media_are_equal(a->output, b->output) &&
                 lists_are_equal(a->outputs, b->outputs, a->num_outputs)
             ? NULL
             : "downstream wants other caps";
}

/* With one stream, any change of caps or orientation gets a new filter. */
static const char *caps_difference(const Setup *a, const Setup *b) {
  if (!gst_caps_is_equal(a->inputs->config.caps, b->inputs->config.caps))
    return "the input's caps have changed";
  if (a->inputs->source.orientation != b->inputs->source.orientation)
    return "the orientation has changed";
  for (guint i = 0; a->num_outputs == b->num_outputs && i < a->num_outputs; i++)
    if (!gst_caps_is_equal(a->outputs[i].config.caps, b->outputs[i].config.caps))
      return "downstream wants other caps";
  return NULL;
}

const char *setup_difference(const Setup *self, const Setup *next) {
  FilterConfig before, after;
  if (!self) return "these are its first caps";
  if (self->program != next->program) return "the graph or a structural parameter has changed";
  setup_describe(self, &before);
  setup_describe(next, &after);
  const char *cause = self->mixes ? NULL : caps_difference(self, next);
  if (!cause) cause = config_difference(&before.config, &after.config);
  if (!cause && self->target.device != next->target.device)
    cause = "buffers come from another CUDA context";
  return cause;
}

bool setup_has_wrong_pattern(const Setup *self) {
  for (guint i = 0; self->filter && i < self->num_outputs; i++) {
    const SetupOutput *output = &self->outputs[i];
    const tfcap_media *out = &output->config.format.media;
    if (output->config.format.is_raw || out->rank) continue;
    FilterConfig all;
    setup_describe(self, &all);
    all.config.num_outputs = 0;
    const OutputRole role = output_port_role(output->port);
    const Route route = {self->program, role.name, &all.config, role.is_item,
                         role.is_item ? output->own_input->kind : 0};
    tfcap_media made = {sizeof made, .width = out->width, out->height};
    if (route_output(&route, &self->inputs->config.format.media, &made) == TFCAP_OK &&
        format_is_bayer(made.format) && !g_str_equal(made.format, out->format))
      return true;
  }
  return false;
}

bool route_check_single(const Route *route, const Format *in, const GstPad *pad, bool mixes,
                        Error *error) {
  tfcap_media made = {sizeof made};
  if (route_output(route, &in->media, &made) != TFCAP_OK || made.rank || !made.batch) return true;
  return FAIL(error, CORE, NEGOTIATION,
              "the graph gives a batch of %zu pictures for the pad %s, which takes one; end it in "
              "`grid`, `tensor` or `x[i]`%s",
              made.batch, GST_PAD_NAME(pad),
              mixes ? ", or take the items of the main output from the pads src_%u" : "");
}
