#include "mix_caps.h"

#include "core/output_caps.h"
#include "core/setup_filter.h"
#include "core/tensor_groups.h"
#include "rate.h"

/* One try at a setup. */
typedef struct {
  const MixRequest *request;
  const GPtrArray *ports;
  const Setup *kept; /* The setup whose kinds and caps it may take over, or NULL. */
  Setup *setup;
} Attempt;

/* Inputs */

static bool add_source(Setup *setup, Source source, Error *error) {
  if (!setup->orients) source.orientation = TFCAP_ORIENTATION_UPRIGHT;
  bool good = setup_add_input(setup, &source, error);
  const tfcap_media *media =
      good ? &setup->inputs[setup->num_inputs - 1].config.format.media : NULL;
  if (media && (media->rank || media->alternate))
    good = FAIL(error, CORE, NEGOTIATION, "tfcapmix takes only whole pictures, and this is %s",
                media->rank ? "an array" : "video with interlace-mode=alternate");
  if (!good && error) g_prefix_error(&error->cause, "%s: ", source.pad_name);
  return good;
}

/* An input without caps keeps those that it had, so that the outputs keep theirs. If it has never had any,
 * it is a transparent picture of another input's size. */
static bool add_missing(const Attempt *self, const char *name, guint item, Error *error) {
  Setup *setup = self->setup;
  if (setup_find_input(setup, name, item)) return true;
  const SetupInput *before =
      self->request->previous ? setup_find_input(self->request->previous, name, item) : NULL;
  if (before && !before->source.is_stand_in) return add_source(setup, before->source, error);
  const tfcap_media *other = &setup->inputs->config.format.media;
  g_autoptr(GstCaps) caps =
      gst_caps_new_simple(CAPS_RAW, "format", G_TYPE_STRING, "RGBA", "width", G_TYPE_INT,
                          other->width, "height", G_TYPE_INT, other->height, NULL);
  return add_source(
      setup,
      (Source){g_intern_string(name), item, source_pad_name(name, item), caps, .is_stand_in = true},
      error);
}

static const Source *find_source(const MixRequest *request, const char *name, guint item) {
  for (const Source *each = request->sources; each < request->sources + request->num_sources;
       each++)
    if (g_strcmp0(each->name, name) == 0 && each->item == item) return each;
  return NULL;
}

/* The item that gives an empty batch its kind: the first item of the previous setup. */
static guint last_known_item(const Setup *previous) {
  for (guint i = 0; previous && i < previous->num_inputs; i++)
    if (!previous->inputs[i].source.name) return previous->inputs[i].source.item;
  return 0;
}

static bool add_inputs(const Attempt *self, Error *error) {
  const MixRequest *request = self->request;
  tfcap_port port = {sizeof port};
  for (guint item = 0; item < request->batch_size; item++) {
    const Source *source = find_source(request, NULL, item);
    if (source && !add_source(self->setup, *source, error)) return false;
  }
  const bool has_items = self->setup->num_inputs > 0;
  for (size_t i = 0; tfcap_program_port(request->program, i, &port); i++) {
    const Source *source =
        port.kind == TFCAP_PORT_INPUT && port.name ? find_source(request, port.name, 0) : NULL;
    if (source && !add_source(self->setup, *source, error)) return false;
  }
  if (!self->setup->num_inputs)
    return FAIL(error, CORE, PAD, "nothing feeds the inputs of the graph");
  if (request->batch_size && !has_items &&
      !add_missing(self, NULL, last_known_item(request->previous), error))
    return false;
  for (guint item = 0; item < request->batch_size; item++)
    if (tfcap_program_picks(request->program, item) && !add_missing(self, NULL, item, error))
      return false;
  for (size_t i = 0; tfcap_program_port(request->program, i, &port); i++)
    if (port.kind == TFCAP_PORT_INPUT && port.name && !add_missing(self, port.name, 0, error))
      return false;
  return true;
}

static void assign_kinds(const Attempt *self) {
  if (self->setup->batch_size)
    setup_assign_kinds(self->setup, self->kept ? self->kept->kinds : NULL);
}

/* Outputs */

static bool add_output(const Attempt *self, OutputPort *port, Route route, GstCaps *input,
                       const Format *in, const SetupInput *own_input, Error *error) {
  GstPad *pad = output_port_pad(port);
  CapsRules rules = engine_rules(self->request->engine, self->request->settings, route);
  rules.orientation = in->media.orientation;
  g_autoptr(GstCaps) caps = output_caps_choose(pad, &rules, input, in, error);
  if (caps && setup_add_output(self->setup, port, &rules, in, own_input, caps, error)) return true;
  if (error && !output_port_is_main(port)) g_prefix_error(&error->cause, "%s: ", GST_PAD_NAME(pad));
  return false;
}

static bool has_same_input(const Setup *setup, const SetupInput *input) {
  const SetupInput *own = setup_find_input(setup, input->source.name, input->source.item);
  return own && own->config.caps == input->config.caps &&
         own->source.orientation == input->source.orientation;
}

/* Asking every item's peer again would make each camera that joins cost time for all the others. */
static const SetupOutput *find_unchanged_item(const Attempt *self, const OutputPort *port,
                                              const SetupInput *input) {
  if (!self->kept || output_port_is_stale(port) || !has_same_input(self->kept, input)) return NULL;
  for (guint i = 0; i < self->setup->num_inputs; i++)
    if (self->setup->inputs[i].is_required && !has_same_input(self->kept, &self->setup->inputs[i]))
      return NULL;
  return setup_find_output(self->kept, port);
}

/* An item's pad gets its caps once its camera has some. */
static bool add_item_output(const Attempt *self, OutputPort *port, Error *error) {
  Setup *setup = self->setup;
  const SetupInput *input = setup_find_input(setup, NULL, output_port_role(port).item);
  if (input && input->source.is_stand_in) input = NULL;
  const SetupOutput *unchanged = input ? find_unchanged_item(self, port, input) : NULL;
  if (unchanged) setup_copy_output(setup, unchanged, input);
  if (unchanged || !input) return true;
  FilterConfig chosen;
  setup_describe(setup, &chosen);
  Route route = route_to(setup->program, NULL, &chosen.config);
  route.is_item = true, route.kind = input->kind;
  return add_output(self, port, route, input->config.caps, &input->config.format, input, error);
}

static bool check_items(const Attempt *self, const OutputPort *port, Error *error) {
  FilterConfig chosen;
  tfcap_media made = {sizeof made};
  setup_describe(self->setup, &chosen);
  const Route route = {self->setup->program, NULL, &chosen.config};
  return route_output(&route, &self->setup->inputs->config.format.media, &made) != TFCAP_OK ||
         (!made.rank && tfcap_program_keeps_items(self->setup->program)) ||
         FAIL(
             error, CORE, PAD,
             "the pad %s gives an item of the main output, and that is not a batch of the pictures "
             "of `in`; link src instead",
             GST_PAD_NAME(output_port_pad(port)));
}

/* Finds the input from which an output takes what its caps leave open, and returns a copy of that
 * input's caps. A whole batch counts as its first kind, which stays when cameras come and go. */
static GstCaps *find_followed(const Setup *setup, const char *output, Format *out) {
  tfcap_port port = {sizeof port};
  program_get_port(setup->program, TFCAP_PORT_OUTPUT, output, &port);
  const SetupInput *input = setup_find_input(setup, port.follows, (guint)port.follows_item);
  if (!setup->batch_size || (input && input->is_required)) {
    if (!input) input = setup->inputs;
    *out = input->config.format;
    return gst_caps_copy(input->config.caps);
  }
  const Kind *first = &g_array_index(setup->kinds, Kind, 0);
  format_of_input(out, setup->program, first->caps, NULL);
  out->media = first->input;
  return gst_caps_copy(first->caps);
}

/* The caps code is given the followed input as if that had the output's frame rate and interlace
 * mode already. */
static bool add_whole_output(const Attempt *self, OutputPort *port, Error *error) {
  const Rate rate = self->request->rate;
  FilterConfig chosen;
  Format in;
  tfcap_media made = {sizeof made};
  setup_describe(self->setup, &chosen);
  const Route route = {self->setup->program, output_port_role(port).name, &chosen.config};
  g_autoptr(GstCaps) input = find_followed(self->setup, route.output, &in);
  GstStructure *fields = gst_caps_get_structure(input, 0);
  if (!route_check_single(&route, &in, output_port_pad(port), true, error)) return false;
  gst_structure_set(fields, "framerate", GST_TYPE_FRACTION, rate.frames, rate.seconds, NULL);
  if (in.media.interlaced && route_output(&route, &in.media, &made) == TFCAP_OK &&
      !made.interlaced) {
    gst_structure_set(fields, "interlace-mode", G_TYPE_STRING, "progressive", NULL);
    gst_structure_remove_field(fields, "field-order");
  }
  return add_output(self, port, route, input, &in, NULL, error);
}

static bool has_item_pads(const GPtrArray *ports) {
  for (guint i = 0; i < ports->len; i++)
    if (output_port_role(ports->pdata[i]).is_item) return true;
  return false;
}

/* The filter goes on making items when their last pad has gone, so that they can come back. */
static bool add_outputs(const Attempt *self, Error *error) {
  Setup *setup = self->setup;
  const GPtrArray *ports = self->ports;
  const bool has_main = ports->len && output_port_is_main(*ports->pdata);
  assign_kinds(self);
  for (guint i = 0; i < ports->len; i++) {
    if (!output_port_role(ports->pdata[i]).is_item) continue;
    if (!setup->makes_items && !check_items(self, ports->pdata[i], error)) return false;
    setup->makes_items = true;
    if (!add_item_output(self, ports->pdata[i], error)) return false;
  }
  setup->makes_items |= !has_main && self->kept && self->kept->makes_items;
  assign_kinds(self);
  for (guint i = 0; i < ports->len; i++)
    if (!output_port_role(ports->pdata[i]).is_item &&
        !add_whole_output(self, ports->pdata[i], error))
      return false;
  return true;
}

/* Choosing caps ignores a graph that fails, so the failure is reported here, before anything is
 * compiled. */
static bool check_graph(const Setup *setup, Error *error) {
  FilterConfig all;
  tfcap_media made = {sizeof made};
  setup_describe(setup, &all);
  const char *output = all.config.reports_only && all.config.num_outputs ? all.outputs->name : NULL;
  return succeeded(tfcap_program_describe(setup->program, &all.config, output, 0, &made), error);
}

static Setup *attempt(const MixRequest *request, const GPtrArray *ports, guint batch_size,
                      const Setup *kept, Error *error) {
  g_auto(Target) target = device_copy_target(request->engine->device);
  g_autoptr(Setup) setup = setup_new(request->program, &target, TFCAP_MAX_INPUTS, ports->len);
  const Attempt self = {request, ports, kept, setup};
  setup->mixes = true;
  setup->batch_size = batch_size;
  setup->frames_out = rate_frames_out(request->engine->outputs, request->program);
  return add_inputs(&self, error) && add_outputs(&self, error) && check_graph(setup, error) &&
                 tensor_groups_announce(setup, error)
             ? g_steal_pointer(&setup)
             : NULL;
}

/* The first attempt keeps the previous kinds. A kind that no camera has any more can make a graph
 * fail, as when it needs equal sizes, so the second attempt drops those. The last attempt treats a
 * lone camera as a single picture instead of a batch. */
Setup *mix_caps_choose(const MixRequest *request, Error *error) {
  g_autoptr(GPtrArray) ports = outputs_ref_linked(request->engine->outputs, request->program);
  const Setup *previous = request->previous;
  const bool may_be_lone = request->batch_size == 1 && !has_item_pads(ports);
  Setup *setup = NULL;
  if (previous && previous->program == request->program && previous->batch_size)
    setup = attempt(request, ports, request->batch_size, previous, NULL);
  if (!setup)
    setup = attempt(request, ports, request->batch_size, NULL, may_be_lone ? NULL : error);
  return setup || !may_be_lone ? setup : attempt(request, ports, 0, NULL, error);
}
