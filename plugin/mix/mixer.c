#include "mixer.h"

#include "blank.h"
#include "core/log.h"
#include "core/sticky.h"
#include "mix_caps.h"
#include "rate.h"

#define GST_CAT_DEFAULT log_element

struct Mixer {
  Engine engine;
  Roster roster;
  GstAggregator *element;

  /* The rest is the aggregator thread's. */
  Ticks ticks;
  Rate fastest;                        /* Of the inputs so far. */
  Rate rate;                           /* In the caps. */
  GPtrArray *sticky;                   /* The events of the outputs other than items. */
  guint32 seqnum;                      /* Of the inputs' latest segment. */
  GstBuffer *blanks[TFCAP_MAX_INPUTS]; /* For the setup's inputs, as they are needed. */
  bool must_negotiate, has_had_output;
  bool discont, dropped; /* As in Frame, for the next one. */
};

static const Setup *current_setup(const Mixer *self) { return setups_current(self->engine.setups); }

static GstFlowReturn drain(Mixer *self) {
  return flight_drain(self->engine.flight) == DRAIN_DONE ? flight_state(self->engine.flight)
                                                         : GST_FLOW_FLUSHING;
}

static Feed *find_item_feed(const GPtrArray *feeds, guint item) {
  for (guint i = 0; i < feeds->len; i++) {
    const Source each = feed_identity(feeds->pdata[i]);
    if (!each.name && each.item == item) return feeds->pdata[i];
  }
  return NULL;
}

/* Negotiation */

static Rate wanted_rate(Rate fastest) { return fastest.frames ? fastest : USUAL_RATE; }

static Rate fastest_of(const GPtrArray *feeds, tfcap_program *program, Rate fastest) {
  const unsigned frames_out = tfcap_program_deinterlaces(program);
  for (guint i = 0; i < feeds->len; i++) {
    g_autoptr(GstCaps) caps = input_port_ref_caps(feed_port(feeds->pdata[i]));
    if (caps) rate_follow_input(&fastest, caps, frames_out);
  }
  return fastest;
}

/* A frame waits for pictures that start as late as its own end. */
static void set_tick_rate(Mixer *self, Rate rate) {
  if (rate.frames == self->ticks.rate.frames && rate.seconds == self->ticks.rate.seconds) return;
  GST_INFO_OBJECT(self->element, "making %d/%d frames a second", rate.frames, rate.seconds);
  ticks_set_rate(&self->ticks, rate);
  gst_aggregator_set_latency(self->element, rate_period(rate), rate_period(rate));
}

static void choose_rate(Mixer *self) {
  g_autoptr(GPtrArray) feeds = roster_ref_feeds(&self->roster);
  g_autoptr(tfcap_program) program = graph_ref_program(self->engine.graph);
  const Rate before = self->rate;
  self->fastest = fastest_of(feeds, program, self->fastest);
  self->rate = rate_choose(self->engine.outputs, wanted_rate(self->fastest));
  self->must_negotiate |=
      before.frames != self->rate.frames || before.seconds != self->rate.seconds;
  set_tick_rate(self, self->rate.frames ? self->rate : wanted_rate(self->fastest));
}

static void clear_source(void *data) { gst_caps_unref(((Source *)data)->caps); }

static void warn_of_new_inputs(Mixer *self, const Setup *setup, const Setup *previous) {
  for (guint i = 0; i < setup->num_inputs; i++) {
    const Source *each = &setup->inputs[i].source;
    if (each->name && each->is_stand_in && !setup_find_input(previous, each->name, 0))
      GST_ELEMENT_WARNING(self->element, CORE, PAD,
                          ("The graph has `input %s`, which is blank until the pad %s is fed",
                           each->name, each->pad_name),
                          (NULL));
  }
}

/* Before the first frame, pads may yet come, so there is nothing to try a graph on. */
static bool try_program(void *data, tfcap_program *program, Error *error) {
  Mixer *self = data;
  g_autoptr(Setup) previous = setups_ref_current(self->engine.setups);
  if (!previous) return true;
  g_auto(Settings) settings = engine_copy_settings(&self->engine);
  g_autoptr(GPtrArray) feeds = roster_ref_feeds(&self->roster);
  g_autoptr(GArray) sources = g_array_new(FALSE, FALSE, sizeof(Source));
  g_array_set_clear_func(sources, clear_source);
  for (guint i = 0; i < feeds->len; i++) {
    const Source source = feed_ref_latest_source(feeds->pdata[i]);
    if (source.caps) g_array_append_val(sources, source);
  }
  const Rate rate =
      rate_choose(self->engine.outputs, wanted_rate(fastest_of(feeds, program, (Rate){0, 1})));
  MixRequest request = {&self->engine,           &settings,    program, 0, rate,
                        (Source *)sources->data, sources->len, previous};
  if (!roster_check(&self->roster, program, &request.batch_size, error)) return false;
  if (!sources->len) return true;
  g_autoptr(Setup) setup = mix_caps_choose(&request, error);
  if (!setup ||
      (setup->num_outputs && !setups_prepare(self->engine.setups, setup, &settings, error)))
    return false;
  warn_of_new_inputs(self, setup, previous);
  return true;
}

/* NULL for an item whose camera has left. */
static GPtrArray *sticky_of(Mixer *self, const GPtrArray *feeds, const SetupOutput *output) {
  if (!output->own_input) return self->sticky;
  const Feed *feed = find_item_feed(feeds, output->own_input->source.item);
  return feed ? feed_sticky(feed) : NULL;
}

/* An output that stays as it was keeps its pool. */
static bool configure_output(Mixer *self, const GPtrArray *feeds, const SetupOutput *output,
                             const Setup *previous, Error *error) {
  const SetupOutput *before = previous ? setup_find_output(previous, output->port) : NULL;
  const GPtrArray *sticky = sticky_of(self, feeds, output);
  if (before && !output_port_is_stale(output->port) &&
      gst_caps_is_equal(before->config.caps, output->config.caps) &&
      before->config.format.info.size == output->config.format.info.size)
    return true;
  output_port_start_stream(output->port, sticky ? sticky : self->sticky);
  return output_port_configure(output->port, &output->config, error);
}

static void drop_blanks(Mixer *self) {
  for (size_t i = 0; i < G_N_ELEMENTS(self->blanks); i++) gst_clear_buffer(&self->blanks[i]);
}

/* No frame may be in flight. Without a linked output, it has to be done again. */
static bool negotiate(Mixer *self, const GPtrArray *feeds, Error *error) {
  Engine *engine = &self->engine;
  g_auto(Settings) settings = engine_copy_settings(engine);
  g_autoptr(tfcap_program) program = graph_ref_program(engine->graph);
  g_autoptr(Setup) previous = setups_ref_current(engine->setups);
  g_autofree Source *sources = g_new(Source, feeds->len);
  MixRequest request = {engine, &settings, program, 0, self->rate, sources, 0, previous};
  for (guint i = 0; i < feeds->len; i++) {
    const Source source = sources[request.num_sources] = feed_source(feeds->pdata[i]);
    if (!source.caps && feed_has_picture(feeds->pdata[i]))
      return FAIL(error, CORE, NEGOTIATION,
                  "%s: the graph takes pictures, and the buffers have no caps", source.pad_name);
    request.num_sources += source.caps != NULL;
  }
  if (!roster_check(&self->roster, program, &request.batch_size, error)) return false;
  g_autoptr(Setup) setup = mix_caps_choose(&request, error);
  if (!setup) return false;
  if (!setup->num_outputs) return true;
  if (!setups_switch(engine->setups, setup, &settings, error)) return false;
  drop_blanks(self);
  self->must_negotiate = false;
  engine->has_new_setup = true;
  for (guint i = 0; i < setup->num_outputs; i++)
    if (!configure_output(self, feeds, &setup->outputs[i], previous, error)) return false;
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

/* GST_FLOW_NOT_LINKED if there is no output to make. */
static GstFlowReturn negotiate_if_needed(Mixer *self, const GPtrArray *feeds) {
  g_auto(Error) error = {0};
  self->must_negotiate = self->must_negotiate || has_new_input(current_setup(self), feeds);
  if (!self->must_negotiate) return GST_FLOW_OK;
  const GstFlowReturn flow = drain(self);
  if (flow != GST_FLOW_OK) return flow;
  if (!negotiate(self, feeds, &error)) return flight_fail(self->engine.flight, &error);
  return self->must_negotiate ? GST_FLOW_NOT_LINKED : GST_FLOW_OK;
}

static void follow_changes(Mixer *self) {
  const Setup *setup = current_setup(self);
  const bool has_new_graph = setup && !graph_has_program(self->engine.graph, setup->program);
  if (!has_new_graph && !outputs_have_changed(self->engine.outputs)) return;
  if (has_new_graph) self->fastest = (Rate){0, 1};
  outputs_refresh(self->engine.outputs, false);
  self->must_negotiate = true;
  choose_rate(self);
}

/* Events */

static void add_sticky(Mixer *self, GstEvent *taken) {
  g_autoptr(GstEvent) event = taken;
  self->sticky = sticky_with(self->sticky, event);
}

static GstEvent *with_seqnum(const Mixer *self, GstEvent *event) {
  if (self->seqnum != GST_SEQNUM_INVALID) gst_event_set_seqnum(event, self->seqnum);
  return event;
}

/* The base class keeps the segment of the latest seek, with the first frame's time as its position. */
static void start_segment(Mixer *self) {
  GST_OBJECT_LOCK(self->element);
  const GstSegment segment = GST_AGGREGATOR_PAD(self->element->srcpad)->segment;
  GST_OBJECT_UNLOCK(self->element);
  const bool has_position =
      GST_CLOCK_TIME_IS_VALID(segment.position) && segment.position > segment.start;
  ticks_start(&self->ticks, &segment, has_position ? segment.position : segment.start);
  add_sticky(self, with_seqnum(self, gst_event_new_segment(&segment)));
}

/* A camera that starts later gets a gap, so that a sink on its pad does not hold up the preroll. */
static void send_gap(OutputPort *port, const Feed *feed, const Tick *tick) {
  const GstSegment *segment = input_port_segment(feed_port(feed));
  if (segment->format != GST_FORMAT_TIME) return;
  const GstClockTime now = gst_segment_position_from_running_time(segment, GST_FORMAT_TIME,
                                                                  tick->timing.times.running_time);
  gst_pad_push_event(output_port_pad(port),
                     gst_event_new_gap(GST_CLOCK_TIME_IS_VALID(now) ? now : segment->start, 0));
}

static GstFlowReturn send_sticky_events(Mixer *self, const GPtrArray *feeds, const Tick *tick) {
  const Setup *setup = current_setup(self);
  for (const SetupOutput *each = setup->outputs; each < setup->outputs + setup->num_outputs;
       each++) {
    Feed *feed = each->own_input ? find_item_feed(feeds, each->own_input->source.item) : NULL;
    GPtrArray *sticky = feed ? feed_sticky(feed) : self->sticky;
    if ((each->own_input && !feed) || !output_port_lags(each->port, sticky, each->is_upright) ||
        (feed && (!feed_source(feed).caps || feed_is_over(feed))))
      continue;
    const GstFlowReturn flow = drain(self);
    if (flow != GST_FLOW_OK) return flow;
    output_port_catch_up(each->port, sticky, each->is_upright);
    if (feed && !feed_has_picture(feed)) send_gap(each->port, feed, tick);
  }
  return GST_FLOW_OK;
}

static void end_output(Mixer *self, OutputPort *port, const Feed *feed) {
  if (output_port_has_ended(port) || flight_drain(self->engine.flight) != DRAIN_DONE) return;
  g_autoptr(GstEvent) eos = with_seqnum(self, gst_event_new_eos());
  output_port_end_stream(port, feed && feed_sticky(feed)->len ? feed_sticky(feed) : self->sticky,
                         eos);
}

/* True if all streams are over. */
static bool end_finished_items(Mixer *self, const GPtrArray *feeds) {
  guint over = 0;
  for (guint i = 0; i < feeds->len; i++) {
    const Source each = feed_identity(feeds->pdata[i]);
    if (!feed_is_over(feeds->pdata[i])) continue;
    g_autoptr(OutputPort) port =
        each.name ? NULL : outputs_find_item(self->engine.outputs, each.item);
    if (port) end_output(self, port, feeds->pdata[i]);
    over++;
  }
  return over && over == feeds->len;
}

/* The base class then ends `src`. */
static void end_request_pads(Mixer *self) {
  g_autoptr(GPtrArray) ports = outputs_ref_all(self->engine.outputs);
  if (flight_drain(self->engine.flight) == DRAIN_DONE) flight_report_last_flow(self->engine.flight);
  for (guint i = 1; i < ports->len; i++) end_output(self, ports->pdata[i], NULL);
}

/* It goes out behind the frames so far, from the outputs that its stream is a part of. */
static void forward_event(Mixer *self, const Feed *feed, GstEvent *event) {
  const Source from = feed_identity(feed);
  g_autoptr(GPtrArray) ports = outputs_ref_all(self->engine.outputs);
  if (drain(self) != GST_FLOW_OK) return;
  for (guint i = 0; i < ports->len; i++) {
    const OutputRole role = output_port_role(ports->pdata[i]);
    GstPad *pad = output_port_pad(ports->pdata[i]);
    if (gst_pad_has_current_caps(pad) && (!role.is_item || (!from.name && role.item == from.item)))
      gst_pad_push_event(pad, gst_event_ref(event));
  }
}

bool mixer_follow_event(Mixer *self, Feed *feed, GstEvent *event) {
  feed_follow_event(feed, event);
  switch (GST_EVENT_TYPE(event)) {
  case GST_EVENT_CAPS: choose_rate(self); return false;
  case GST_EVENT_SEGMENT: self->seqnum = gst_event_get_seqnum(event); return true;
  case GST_EVENT_STREAM_START:
  case GST_EVENT_GAP:
  case GST_EVENT_EOS: return true;
  default:
    if (!GST_EVENT_IS_STICKY(event)) forward_event(self, feed, event);
    return false;
  }
}

/* The base class gathers the inputs' flushes into one on `src`, and its thread is stopped before that ends. */
static GstPadProbeReturn follow_flush(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info,
                                      void *data) {
  Mixer *self = data;
  const GstEventType type = GST_EVENT_TYPE(info->data);
  if (type == GST_EVENT_FLUSH_START) flight_flush(self->engine.flight);
  if (type == GST_EVENT_FLUSH_STOP) {
    g_autoptr(GPtrArray) feeds = roster_ref_feeds(&self->roster);
    flight_drain(self->engine.flight);
    engine_resume(&self->engine);
    for (guint i = 0; i < feeds->len; i++) feed_reset(feeds->pdata[i], false);
    self->ticks.has_started = self->dropped = false;
    self->discont = true;
  }
  if (type == GST_EVENT_FLUSH_START || type == GST_EVENT_FLUSH_STOP)
    outputs_forward(self->engine.outputs, info->data);
  return GST_PAD_PROBE_OK;
}

/* Frames */

/* If only items go out, a picture that has been shown is of use only where the graph requires it. */
static bool needs_repeats(const Setup *setup) {
  return !setup->outputs[setup->num_outputs - 1].own_input || setup->has_reports;
}

static bool fill_inputs(Mixer *self, const GPtrArray *feeds, const Tick *tick, Frame *frame,
                        Error *error) {
  const Setup *setup = frame->setup;
  for (guint i = 0; i < feeds->len; i++) {
    if (!feed_has_picture(feeds->pdata[i])) continue;
    const Source source = feed_identity(feeds->pdata[i]);
    const SetupInput *input = setup_find_input(setup, source.name, source.item);
    FrameInput *own = frame_input(frame, input);
    feed_show(feeds->pdata[i], &input->config.format, setup->frames_out, tick, own);
    if (own->is_fresh || input->is_required || needs_repeats(setup)) continue;
    gst_buffer_unref(own->buffer);
    *own = (FrameInput){0};
  }
  for (guint i = 0; i < setup->num_inputs; i++) {
    const SetupInput *input = &setup->inputs[i];
    if (frame->inputs[i].buffer || !input->is_required) continue;
    if (!self->blanks[i] && !(self->blanks[i] = blank_new(&input->config)))
      return FAIL(error, RESOURCE, NO_SPACE_LEFT, "%s: there is no memory for a blank picture",
                  input->source.pad_name);
    frame->inputs[i] = (FrameInput){gst_buffer_ref(self->blanks[i]), .field = tick->timing};
  }
  return true;
}

static bool makes_anything(const Frame *frame) {
  for (guint i = 0; !needs_repeats(frame->setup) && i < frame->setup->num_outputs; i++)
    if (frame_input(frame, frame->setup->outputs[i].own_input)->is_fresh) return true;
  return needs_repeats(frame->setup);
}

static GstFlowReturn launch(Mixer *self, const GPtrArray *feeds, const Tick *tick) {
  g_auto(Error) error = {0};
  Frame *frame = engine_begin_frame(&self->engine, &tick->timing);
  frame->starts_afresh = self->discont;
  frame->follows_drop = self->dropped;
  if (!fill_inputs(self, feeds, tick, frame, &error) || !makes_anything(frame)) {
    frame_clear(frame);
    return error.cause ? flight_fail(self->engine.flight, &error) : GST_FLOW_OK;
  }
  self->discont = self->dropped = false;
  self->has_had_output = true;
  return engine_launch(&self->engine, frame);
}

static GstFlowReturn make_frame(Mixer *self, const GPtrArray *feeds, const Tick *tick) {
  Engine *engine = &self->engine;
  GstFlowReturn flow = negotiate_if_needed(self, feeds);
  if (flow == GST_FLOW_OK && !engine_follow_values(engine, tick->timing.times.stream_time)) {
    outputs_refresh(engine->outputs, true);
    self->must_negotiate = true;
    flow = negotiate_if_needed(self, feeds);
  }
  if (flow == GST_FLOW_OK) flow = send_sticky_events(self, feeds, tick);
  if (flow == GST_FLOW_OK)
    flow = flight_wait_for_room(engine->flight, setups_depth(engine->setups));
  if (flow != GST_FLOW_OK) return flow;
  if (!g_atomic_int_get(&engine->settings.drops_late_frames) ||
      !engine_drops(engine, &tick->timing))
    return launch(self, feeds, tick);
  self->discont = self->dropped = true;
  return GST_FLOW_OK;
}

/* A linked pad may only be waiting for its camera. Live cameras also outlast a time without outputs, as
 * when the application swaps one. */
static bool outlasts_unlinked_outputs(Mixer *self) {
  return outputs_have_linked_request(self->engine.outputs) ||
         (self->has_had_output &&
          GST_CLOCK_TIME_IS_VALID(gst_aggregator_get_latency(self->element)));
}

/* While no input has a picture there are no frames. The time moves on to the first that is to come. */
static GstFlowReturn step(Mixer *self, bool is_timeout) {
  g_autoptr(GPtrArray) feeds = roster_ref_feeds(&self->roster);
  bool must_wait = false, has_picture = false;
  Tick tick;
  follow_changes(self);
  if (!self->ticks.has_started) start_segment(self);
  if (!ticks_peek(&self->ticks, &tick)) return GST_FLOW_EOS;
  for (guint i = 0; i < feeds->len; i++) must_wait |= feed_skip_old(feeds->pdata[i], &tick);
  if (must_wait && !is_timeout) return GST_AGGREGATOR_FLOW_NEED_DATA;
  for (guint i = 0; i < feeds->len; i++) {
    feed_take_due(feeds->pdata[i], &tick);
    has_picture |= feed_has_picture(feeds->pdata[i]);
  }
  if (end_finished_items(self, feeds)) return GST_FLOW_EOS;
  GstClockTime next = GST_CLOCK_TIME_NONE;
  for (guint i = 0; !has_picture && !is_timeout && i < feeds->len; i++) {
    const GstClockTime own = feed_next_start(feeds->pdata[i]);
    next = MIN(next, own);
  }
  const GstFlowReturn flow = has_picture ? make_frame(self, feeds, &tick) : GST_FLOW_OK;
  ticks_advance(&self->ticks, next);
  return flow == GST_FLOW_NOT_LINKED && outlasts_unlinked_outputs(self) ? GST_FLOW_OK : flow;
}

GstFlowReturn mixer_aggregate(Mixer *self, bool is_timeout) {
  GstFlowReturn flow = flight_state(self->engine.flight);
  if (flow == GST_FLOW_OK) flow = step(self, is_timeout);
  if (flow == GST_FLOW_EOS || flow == GST_FLOW_ERROR) end_request_pads(self);
  return flow;
}

GstClockTime mixer_next_time(Mixer *self) {
  Tick tick;
  return self->ticks.has_started && ticks_peek(&self->ticks, &tick)
             ? tick.timing.times.running_time
             : gst_aggregator_simple_get_next_time(self->element);
}

/* Life */

static void send_caps(GstPad *pad, GstCaps *caps) {
  gst_aggregator_set_src_caps(GST_AGGREGATOR(GST_PAD_PARENT(pad)), caps);
}

static GstFlowReturn push(GstPad *pad, GstBuffer *buffer) {
  return gst_aggregator_finish_buffer(GST_AGGREGATOR(GST_PAD_PARENT(pad)), buffer);
}

/* The task of `src` is the aggregator's, so the one that pushes belongs to a pad outside the element. */
Mixer *mixer_new(GstAggregator *element) {
  static const PadDriver driver = {send_caps, push};
  g_autoptr(GstPad) task_pad = gst_object_ref_sink(gst_pad_new("push", GST_PAD_SRC));
  Mixer *self = g_new(Mixer, 1);
  *self = (Mixer){.roster = {&self->engine, -1}, element};
  engine_init(&self->engine,
              &(EngineHost){GST_ELEMENT(element),
                            output_port_new(element->srcpad, (OutputRole){0}, &driver), NULL,
                            task_pad, try_program, self});
  gst_pad_add_probe(element->srcpad,
                    GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM | GST_PAD_PROBE_TYPE_EVENT_FLUSH,
                    follow_flush, self, NULL);
  return self;
}

void mixer_free(Mixer *self) {
  if (self->sticky) g_ptr_array_unref(self->sticky);
  engine_clear(&self->engine);
  g_free(self);
}

Roster *mixer_roster(Mixer *self) { return &self->roster; }

bool mixer_start(Mixer *self) {
  g_autofree char *id = g_strdup_printf("tfcapmix-%08x", g_random_int());
  if (!engine_start(&self->engine)) return false;
  if (self->sticky) g_ptr_array_unref(self->sticky);
  self->sticky = sticky_new();
  add_sticky(self, gst_event_new_stream_start(id));
  self->ticks = (Ticks){self->rate = USUAL_RATE};
  self->fastest = (Rate){0, 1};
  self->seqnum = GST_SEQNUM_INVALID;
  self->must_negotiate = self->discont = true;
  self->has_had_output = self->dropped = false;
  gst_aggregator_set_latency(self->element, rate_period(USUAL_RATE), rate_period(USUAL_RATE));
  return true;
}

void mixer_stop(Mixer *self) {
  g_autoptr(GPtrArray) feeds = roster_ref_feeds(&self->roster);
  flight_stop(self->engine.flight);
  engine_stop(&self->engine);
  drop_blanks(self);
  for (guint i = 0; i < feeds->len; i++) feed_reset(feeds->pdata[i], true);
  roster_unsettle(&self->roster);
}
