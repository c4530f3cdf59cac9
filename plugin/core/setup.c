#include "setup.h"

const char *source_pad_name(const char *name, guint item) {
  g_autofree char *text =
      name ? g_strconcat("input_", name, NULL) : g_strdup_printf("sink_%u", item);
  return g_intern_string(text);
}

Setup *setup_new(tfcap_program *program, const Target *target, guint inputs, guint outputs) {
  Setup *self = g_atomic_rc_box_new(Setup);
  *self = (Setup){tfcap_program_ref(program),
                  target_copy(target),
                  g_new(SetupInput, inputs),
                  g_new(SetupOutput, outputs),
                  .takes_regions = program_find_port(program, TFCAP_PORT_REGIONS),
                  .has_reports = program_find_port(program, TFCAP_PORT_REPORT),
                  .has_grid = program_has_grid(program),
                  .attaches = program_find_port(program, TFCAP_PORT_ATTACHED_ARRAY) ||
                              program_find_port(program, TFCAP_PORT_ATTACHED_BOXES),
                  .orients = tfcap_program_orients(program)};
  return self;
}

static void clear(void *data) {
  Setup *self = data;
  for (guint i = 0; i < self->num_inputs; i++) gst_caps_unref(self->inputs[i].config.caps);
  for (guint i = 0; i < self->num_outputs; i++) {
    gst_caps_unref(self->outputs[i].config.caps);
    output_port_unref(self->outputs[i].port);
  }
  g_free(self->inputs);
  g_free(self->outputs);
  if (self->kinds) g_array_unref(self->kinds);
  if (self->batched_arrays) g_ptr_array_unref(self->batched_arrays);
  target_clear(&self->target);
  tfcap_program_unref(self->program);
}

Setup *setup_ref(Setup *self) { return g_atomic_rc_box_acquire(self); }
void setup_unref(Setup *self) { g_atomic_rc_box_release_full(self, clear); }

bool setup_add_input(Setup *self, const Source *source, Error *error) {
  const bool is_item = self->batch_size && !source->name;
  SetupInput added = {*source,
                      {source->caps, .target = &self->target},
                      is_item,
                      !is_item || tfcap_program_picks(self->program, source->item)};
  if (!format_of_input(&added.config.format, self->program, source->caps, error)) return false;
  added.config.format.media.orientation = source->orientation;
  gst_caps_ref(source->caps);
  self->inputs[self->num_inputs++] = added;
  return true;
}

static Kind kind_of(const Setup *self, const SetupInput *input) {
  Kind kind = {input->config.format.media, .caps = input->config.caps, input->source.is_stand_in};
  for (guint i = 0; i < self->num_outputs; i++)
    if (self->outputs[i].own_input == input) kind.output = self->outputs[i].config.format.media;
  return kind;
}

void setup_assign_kinds(Setup *self, const GArray *known) {
  g_autofree Kind *needed = g_new(Kind, self->num_inputs);
  guint indices[TFCAP_MAX_INPUTS], count = 0;
  for (guint i = 0; i < self->num_inputs; i++)
    if (self->inputs[i].is_item) needed[count++] = kind_of(self, &self->inputs[i]);
  if (self->kinds) g_array_unref(self->kinds);
  self->kinds = kinds_for(known, needed, count, indices);
  count = 0;
  for (guint i = 0; i < self->num_inputs; i++)
    if (self->inputs[i].is_item) self->inputs[i].kind = indices[count++];
}

/* Whether the program turns pictures upright. A half turn is tried, because it keeps the sides. A
 * program that fails on a half turn expects the sides swapped, so it turns pictures too. */
static bool turns_output(const Route *route, const Format *given, const Format *made) {
  tfcap_media in = given->media, out = made->media;
  in.orientation = TFCAP_ORIENTATION_TURN_180;
  return route_output(route, &in, &out) != TFCAP_OK || out.orientation == TFCAP_ORIENTATION_UPRIGHT;
}

void setup_copy_output(Setup *self, const SetupOutput *output, const SetupInput *own_input) {
  SetupOutput *added = &self->outputs[self->num_outputs++];
  *added = (SetupOutput){output_port_ref(output->port),
                         {gst_caps_ref(output->config.caps), output->config.format, &self->target},
                         own_input,
                         output->is_upright,
                         output->frames_out};
  self->frames_out = MAX(self->frames_out, added->frames_out);
}

bool setup_add_output(Setup *self, OutputPort *port, const CapsRules *rules, const Format *in,
                      const SetupInput *own_input, GstCaps *caps, Error *error) {
  const Route *route = &rules->route;
  SetupOutput added = {port, {caps}, .frames_out = in->media.interlaced ? route->frames : 0};
  Format *out = &added.config.format;
  if (!format_of_output(out, route, in, caps, rules->described, error)) return false;
  if (route_is_empty(route) && !rules->adds_borders) out->media.pixel_aspect = 0;
  added.is_upright = self->orients && turns_output(route, in, out);
  setup_copy_output(self, &added, own_input);
  return true;
}

static bool is_source(const SetupInput *input, const char *name, guint item) {
  const Source *own = &input->source;
  return name ? g_strcmp0(own->name, name) == 0 : !own->name && own->item == item;
}

/* An item most often lies at the index of its number. */
const SetupInput *setup_find_input(const Setup *self, const char *name, guint item) {
  if (item < self->num_inputs && is_source(&self->inputs[item], name, item))
    return &self->inputs[item];
  for (guint i = 0; i < self->num_inputs; i++)
    if (is_source(&self->inputs[i], name, item)) return &self->inputs[i];
  return NULL;
}

const SetupOutput *setup_find_output(const Setup *self, const OutputPort *port) {
  for (guint i = 0; i < self->num_outputs; i++)
    if (self->outputs[i].port == port) return &self->outputs[i];
  return NULL;
}

const SetupInput *setup_find_source(const Setup *self, const char *source, size_t item) {
  return self->mixes ? setup_find_input(self, source, (guint)item) : self->inputs;
}

bool setup_passes(const Setup *self) { return self->num_outputs && self->outputs->config.passes; }

bool setup_is_idle(const Setup *self) {
  const bool only_has_unwanted_outputs =
      !self->has_reports && !self->attaches && program_find_port(self->program, TFCAP_PORT_OUTPUT);
  return self->num_outputs == 1 && setup_passes(self) &&
         (only_has_unwanted_outputs || route_is_empty(&(Route){self->program}));
}

void setup_set_filter(Setup *self, tfcap_filter *filter) {
  tfcap_filter_stats stats = {sizeof stats};
  if (filter) tfcap_filter_get_stats(filter, &stats);
  self->filter = filter;
  for (guint i = 0; i < self->num_inputs; i++)
    self->inputs[i].config.depth = stats.frames_in_flight;
  for (guint i = 0; i < self->num_outputs; i++)
    self->outputs[i].config.depth = stats.frames_in_flight;
}
