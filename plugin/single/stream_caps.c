#include "stream_caps.h"

#include "core/log.h"
#include "core/output_caps.h"
#include "core/setup_filter.h"
#include "core/tensor_groups.h"

/* With nothing linked, `src` stands in, so that upstream gets GST_FLOW_NOT_LINKED for its first
 * buffer. */
static GPtrArray *ref_active_ports(Engine *engine, const tfcap_program *program) {
  GPtrArray *ports = outputs_ref_linked(engine->outputs, program);
  if (ports->len == 0) g_ptr_array_add(ports, output_port_ref(outputs_main(engine->outputs)));
  return ports;
}

static bool add_output(Engine *engine, const Settings *settings, Setup *setup, OutputPort *port,
                       Error *error) {
  const SetupInput *input = setup->inputs;
  const Format *in = &input->config.format;
  const char *name = output_port_role(port).name;
  FilterConfig chosen;
  setup_describe(setup, &chosen);
  CapsRules rules =
      engine_rules(engine, settings, route_to(setup->program, name, name ? &chosen.config : NULL));
  rules.orientation = input->source.orientation;
  if (!route_check_single(&rules.route, in, output_port_pad(port), false, error)) return false;
  g_autoptr(GstCaps) caps =
      output_caps_choose(output_port_pad(port), &rules, input->config.caps, in, error);
  if (caps && setup_add_output(setup, port, &rules, in, input, caps, error)) return true;
  if (name && error) g_prefix_error(&error->cause, "output_%s: ", name);
  return false;
}

/* Overlays are drawn unless every output takes them as metadata. */
static void decide_passing(Setup *setup) {
  PortConfig *in = &setup->inputs->config, *first = &setup->outputs->config;
  for (guint i = 0; i < setup->num_outputs; i++)
    in->format.media.has_overlays |=
        in->format.has_overlay && !setup->outputs[i].config.format.has_overlay;
  in->passes = first->passes =
      output_port_is_main(setup->outputs->port) && !in->format.media.has_overlays &&
      format_is_kept(&(Route){setup->program}, &in->format, &first->format);
}

static Setup *choose_for(Engine *engine, const Settings *settings, tfcap_program *program,
                         const Target *target, const Source *source, Error *error) {
  g_autoptr(GPtrArray) ports = ref_active_ports(engine, program);
  g_autoptr(Setup) setup = setup_new(program, target, 1, ports->len);
  if (!setup_add_input(setup, source, error)) return NULL;
  for (guint i = 0; i < ports->len; i++)
    if (!add_output(engine, settings, setup, ports->pdata[i], error)) return NULL;
  decide_passing(setup);
  return tensor_groups_announce(setup, error) ? g_steal_pointer(&setup) : NULL;
}

/* An orientation tag comes after the caps, so until then either way up will do. */
bool stream_caps_choose(Engine *engine, InputPort *input, tfcap_program *program,
                        const Settings *settings, Setup **out, Error *error) {
  g_auto(Target) target = device_copy_target(engine->device);
  g_autoptr(GstCaps) caps = input_port_ref_caps(input);
  Source source = {.pad_name = "sink", caps};
  *out = NULL;
  if (!caps || !target.device) return true;
  if (!outputs_check_names(engine->outputs, program, error)) return false;
  const bool may_turn =
      tfcap_program_orients(program) && !input_port_orientation(input, &source.orientation);
  if (may_turn && (*out = choose_for(engine, settings, program, &target, &source, NULL)))
    return true;
  if (may_turn) source.orientation = TFCAP_ORIENTATION_TURN_90;
  *out = choose_for(engine, settings, program, &target, &source, error);
  return *out;
}

/* A pad that the graph does not name links with anything, and gets its error with the caps. */
static CapsRules rules_for(Engine *engine, InputPort *input, const Settings *settings,
                           tfcap_program *program, const OutputPort *port) {
  const char *name = output_port_role(port).name;
  if (name && !program_get_port(program, TFCAP_PORT_OUTPUT, name, NULL)) program = NULL;
  CapsRules rules = engine_rules(engine, settings, route_to(program, name, NULL));
  if (tfcap_program_orients(program))
    rules.may_turn = !input_port_orientation(input, &rules.orientation);
  return rules;
}

static void answer_for_sink(Engine *engine, InputPort *input, const Settings *settings,
                            tfcap_program *program, GstQuery *query) {
  g_autoptr(GPtrArray) ports = ref_active_ports(engine, program);
  CapsRules rules[TFCAP_MAX_OUTPUTS];
  GstPad *sources[TFCAP_MAX_OUTPUTS];
  for (guint i = 0; i < ports->len; i++) {
    rules[i] = rules_for(engine, input, settings, program, ports->pdata[i]);
    sources[i] = output_port_pad(ports->pdata[i]);
  }
  input_port_answer_caps(input, rules, sources, ports->len, query);
}

static void answer_for_source(const CapsRules *rules, GstPad *sink, GstPad *pad, GstQuery *query) {
  GstCaps *filter = NULL;
  gst_query_parse_caps(query, &filter);
  g_autoptr(GstCaps) answer = caps_across(rules, sink, filter);
  GST_CAT_LEVEL_LOG(log_caps, gst_caps_is_empty(answer) ? GST_LEVEL_DEBUG : GST_LEVEL_LOG, pad,
                    "of %" GST_PTR_FORMAT " it gives %" GST_PTR_FORMAT, (void *)filter,
                    (void *)answer);
  gst_query_set_caps_result(query, answer);
}

void stream_caps_answer(Engine *engine, InputPort *input, GstPad *sink, GstPad *pad,
                        GstQuery *query) {
  g_auto(Settings) settings = engine_copy_settings(engine);
  g_autoptr(tfcap_program) program = graph_ref_program(engine->graph);
  g_autoptr(OutputPort) port = outputs_find_pad(engine->outputs, pad);
  const bool lists = GST_QUERY_TYPE(query) == GST_QUERY_CAPS;
  if (pad == sink && lists) {
    answer_for_sink(engine, input, &settings, program, query);
  } else if (pad == sink) {
    input_port_answer_accept(program, query);
  } else if (lists) {
    const CapsRules rules =
        port ? rules_for(engine, input, &settings, program, port) : (CapsRules){0};
    answer_for_source(&rules, sink, pad, query);
  } else {
    gst_query_set_accept_caps_result(query, TRUE);
  }
}
