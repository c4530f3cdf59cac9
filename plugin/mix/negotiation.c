#include "negotiation.h"

#include "mix_caps.h"
#include "rate.h"

static Rate wanted_rate(Rate fastest) { return fastest.frames ? fastest : (Rate){30, 1}; }

static Rate fastest_of(const GPtrArray *feeds, Outputs *outputs, tfcap_program *program,
                       Rate fastest) {
  const unsigned frames_out = rate_frames_out(outputs, program);
  for (guint i = 0; i < feeds->len; i++) {
    g_autoptr(GstCaps) caps = input_port_ref_caps(feed_port(feeds->pdata[i]));
    if (caps) rate_follow_input(&fastest, caps, frames_out);
  }
  return fastest;
}

static void clear_source(void *data) { gst_caps_unref(((Source *)data)->caps); }

static void warn_of_new_inputs(GstElement *element, const Setup *setup, const Setup *previous) {
  for (guint i = 0; i < setup->num_inputs; i++) {
    const Source *each = &setup->inputs[i].source;
    if (each->name && each->is_stand_in && !setup_find_input(previous, each->name, 0))
      GST_ELEMENT_WARNING(element, CORE, PAD,
                          ("The graph has `input %s`, which is blank until the pad %s is fed",
                           each->name, each->pad_name),
                          (NULL));
  }
}

static void warn_of_lost_pictures(Negotiation *self, const Setup *setup) {
  const Rate own = self->rate, fastest = self->fastest;
  const bool loses =
      setup->makes_items && own.frames &&
      gst_util_fraction_compare(own.frames, own.seconds, fastest.frames, fastest.seconds) < 0;
  if (loses && !self->loses_pictures)
    GST_ELEMENT_WARNING(
        self->roster->engine->element, CORE, NEGOTIATION,
        ("An output holds the mixer to %d/%d frames a second, so the pads src_%%u of faster "
         "cameras lose pictures too; put a videorate after that output",
         own.frames, own.seconds),
        (NULL));
  self->loses_pictures = loses;
}

/* Warns of each linked `src_N` that has no `sink_N`. Unless `batch-size` makes room for a later
 * camera, that is most likely a wrong number. */
static void warn_of_unfed_items(const Roster *roster, tfcap_program *program) {
  g_autoptr(GPtrArray) ports = outputs_ref_linked(roster->engine->outputs, program);
  for (guint i = 0; i < ports->len; i++) {
    const OutputRole role = output_port_role(ports->pdata[i]);
    if (role.is_item && !roster_has_pad(roster, "sink", role.item))
      GST_ELEMENT_WARNING(roster->engine->element, CORE, PAD,
                          ("src_%u is linked and there is no sink_%u, so a sink after it keeps the "
                           "pipeline from starting, unless it has async=false",
                           role.item, role.item),
                          (NULL));
  }
}

/* Before the first frame, pads may yet come, so there is nothing to try a graph on. */
bool negotiation_try_program(void *negotiation, tfcap_program *program, Error *error) {
  const Roster *roster = ((Negotiation *)negotiation)->roster;
  Engine *engine = roster->engine;
  g_autoptr(Setup) previous = setups_ref_current(engine->setups);
  if (!previous) return true;
  g_auto(Settings) settings = engine_copy_settings(engine);
  g_autoptr(GPtrArray) feeds = roster_ref_feeds(roster);
  g_autoptr(GArray) sources = g_array_new(FALSE, FALSE, sizeof(Source));
  g_array_set_clear_func(sources, clear_source);
  for (guint i = 0; i < feeds->len; i++) {
    const Source source = feed_ref_latest_source(feeds->pdata[i]);
    if (source.caps) g_array_append_val(sources, source);
  }
  const Rate rate = rate_choose(
      engine->outputs, wanted_rate(fastest_of(feeds, engine->outputs, program, (Rate){0, 1})));
  MixRequest request = {engine,       &settings, program, 0, rate, (Source *)sources->data,
                        sources->len, previous};
  if (!roster_check(roster, program, &request.batch_size, error)) return false;
  if (!sources->len) return true;
  g_autoptr(Setup) setup = mix_caps_choose(&request, error);
  if (!setup || (setup->num_outputs && !setups_prepare(engine->setups, setup, &settings, error)))
    return false;
  warn_of_new_inputs(engine->element, setup, previous);
  return true;
}

void negotiation_start(Negotiation *self) {
  self->fastest = self->rate = (Rate){0, 1};
  self->is_needed = true;
  self->loses_pictures = false;
}

void negotiation_choose_rate(Negotiation *self) {
  const Engine *engine = self->roster->engine;
  g_autoptr(GPtrArray) feeds = roster_ref_feeds(self->roster);
  g_autoptr(tfcap_program) program = graph_ref_program(engine->graph);
  const Rate before = self->rate;
  self->fastest = fastest_of(feeds, engine->outputs, program, self->fastest);
  self->rate = rate_choose(engine->outputs, wanted_rate(self->fastest));
  self->is_needed |= !rates_are_equal(before, self->rate);
}

void negotiation_follow_changes(Negotiation *self, bool anyway) {
  const Engine *engine = self->roster->engine;
  const Setup *setup = setups_current(engine->setups);
  const bool has_new_graph = setup && !graph_has_program(engine->graph, setup->program);
  if (!anyway && !has_new_graph && !outputs_have_changed(engine->outputs)) return;
  if (has_new_graph) self->fastest = (Rate){0, 1};
  outputs_refresh(engine->outputs, anyway);
  self->is_needed = true;
  negotiation_choose_rate(self);
}

Rate negotiation_frame_rate(const Negotiation *self) {
  return self->rate.frames ? self->rate : wanted_rate(self->fastest);
}

/* An unchanged output keeps its pool. */
static bool is_unchanged(const SetupOutput *output, const Setup *previous) {
  const SetupOutput *before = previous ? setup_find_output(previous, output->port) : NULL;
  return before && !output_port_is_stale(output->port) &&
         gst_caps_is_equal(before->config.caps, output->config.caps) &&
         before->config.format.info.size == output->config.format.info.size;
}

/* No frame may be in flight. */
static bool negotiate(Negotiation *self, const GPtrArray *feeds, Events *events, Error *error) {
  Engine *engine = self->roster->engine;
  g_auto(Settings) settings = engine_copy_settings(engine);
  g_autoptr(tfcap_program) program = graph_ref_program(engine->graph);
  g_autoptr(Setup) previous = setups_ref_current(engine->setups);
  g_autofree Source *sources = g_new(Source, feeds->len);
  MixRequest request = {engine, &settings, program, 0, self->rate, sources, 0, previous};
  for (guint i = 0; i < feeds->len; i++) {
    const Source source = feed_source(feeds->pdata[i]);
    if (source.caps)
      sources[request.num_sources++] = source;
    else if (feed_has_picture(feeds->pdata[i]))
      return FAIL(error, CORE, NEGOTIATION,
                  "%s: the graph takes pictures, and the buffers have no caps", source.pad_name);
  }
  if (!roster_check(self->roster, program, &request.batch_size, error)) return false;
  g_autoptr(Setup) setup = mix_caps_choose(&request, error);
  if (!setup) return false;
  if (!setup->num_outputs) return true;
  if (!setups_switch(engine->setups, setup, &settings, error)) return false;
  warn_of_lost_pictures(self, setup);
  if (!previous && !settings.batch_size) warn_of_unfed_items(self->roster, program);
  self->is_needed = false;
  engine->has_new_setup = true;
  for (const SetupOutput *each = setup->outputs; each < setup->outputs + setup->num_outputs;
       each++) {
    if (is_unchanged(each, previous)) continue;
    /* An output that has ended gets its caps if a flush opens it again. */
    if (output_port_has_ended(each->port)) {
      output_port_refresh(each->port, true);
      continue;
    }
    events_start_stream(events, feeds, each);
    if (!output_port_configure(each->port, &each->config, error)) return false;
  }
  return true;
}

/* A camera that leaves changes nothing: its item is missing from then on. */
static bool has_new_input(const Setup *setup, const GPtrArray *feeds) {
  for (guint i = 0; i < feeds->len; i++) {
    const Source source = feed_source(feeds->pdata[i]);
    if (!source.caps && !feed_has_picture(feeds->pdata[i])) continue;
    const SetupInput *input = setup_find_input(setup, source.name, source.item);
    if (!input || input->config.caps != source.caps ||
        (setup->orients && input->source.orientation != source.orientation))
      return true;
  }
  return false;
}

GstFlowReturn negotiation_update(Negotiation *self, const GPtrArray *feeds, Events *events) {
  Engine *engine = self->roster->engine;
  g_auto(Error) error = {0};
  self->is_needed = self->is_needed || has_new_input(setups_current(engine->setups), feeds);
  const GstFlowReturn flow = self->is_needed ? engine_drain(engine) : GST_FLOW_OK;
  if (!self->is_needed || flow != GST_FLOW_OK) return flow;
  return negotiate(self, feeds, events, &error) ? GST_FLOW_OK : flight_fail(engine->flight, &error);
}
