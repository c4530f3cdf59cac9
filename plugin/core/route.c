#include "route.h"

#include <string.h>

bool program_get_port(const tfcap_program *program, tfcap_port_kind kind, const char *name,
                      tfcap_port *out) {
  tfcap_port port = {sizeof port};
  for (size_t i = 0; tfcap_program_port(program, i, &port); i++) {
    if (port.kind != kind || g_strcmp0(port.name, name) != 0) continue;
    if (out) *out = port;
    return true;
  }
  return false;
}

const char *program_find_port(const tfcap_program *program, tfcap_port_kind kind) {
  tfcap_port port = {sizeof port};
  for (size_t i = 0; tfcap_program_port(program, i, &port); i++)
    if (port.kind == kind && port.name) return port.name;
  return NULL;
}

bool program_has_grid(const tfcap_program *program) {
  const char *label = NULL;
  for (size_t i = 0; (label = tfcap_program_label(program, i)); i++)
    if (g_str_equal(tfcap_program_stage(program, label)->name, "grid")) return true;
  return false;
}

bool program_check_pad(const tfcap_program *program, tfcap_port_kind kind, const char *name,
                       Error *error) {
  const char *word = kind == TFCAP_PORT_INPUT ? "input" : "output";
  return program_get_port(program, kind, name, NULL) ||
         FAIL(error, CORE, PAD, "there is a pad %s_%s, and the graph has no `%s %s`", word, name,
              word, name);
}

Route route_to(tfcap_program *program, const char *output, const tfcap_filter_config *config) {
  return (Route){program, output, config,
                 .frames = tfcap_program_deinterlaces_output(program, output)};
}

tfcap_status route_output(const Route *self, const tfcap_media *in, tfcap_media *out) {
  if (!self->config && !self->output) return tfcap_program_output(self->program, in, out);
  const tfcap_media wanted = *out;
  tfcap_named_media outputs[TFCAP_MAX_OUTPUTS];
  tfcap_item_kind kinds[TFCAP_MAX_INPUTS];
  tfcap_filter_config config =
      self->config ? *self->config : (tfcap_filter_config){sizeof config, .reports_only = true};
  if (!config.batch_size && !config.num_inputs) config.input = in;
  if (self->output) {
    for (size_t i = 0; i < config.num_outputs; i++) outputs[i] = config.outputs[i];
    outputs[config.num_outputs++] = (tfcap_named_media){sizeof *outputs, self->output, &wanted};
    config.outputs = outputs;
  } else if (self->is_item) {
    config.kinds = memcpy(kinds, config.kinds, config.num_kinds * sizeof *kinds);
    kinds[self->kind].output = &wanted;
  } else {
    config.output = &wanted;
  }
  config.reports_only = config.reports_only && self->output;
  return tfcap_program_describe(self->program, &config, self->output, self->kind, out);
}

tfcap_sizing route_sizing(const Route *self) {
  tfcap_sizing sizing = {sizeof sizing};
  (void)tfcap_program_sizing(self->program, self->output, &sizing);
  return sizing;
}

bool route_is_empty(const Route *self) {
  return !self->output && !tfcap_program_label(self->program, 0);
}

bool route_keeps_input(const Route *self) {
  return !self->output && tfcap_program_keeps_input(self->program);
}
