#include "mixer.h"

#include "blank.h"
#include "core/log.h"
#include "negotiation.h"

#define GST_CAT_DEFAULT log_element

struct Mixer {
  GstAggregator *element;
  Engine engine;
  Roster roster;
  Negotiation negotiation;

  /* Only the aggregator's thread uses the rest. */
  Events events;
  Ticks ticks;
  GstBuffer *blanks[TFCAP_MAX_INPUTS]; /* One for each input, made when needed. */
  Setup *blanks_setup;                 /* The setup that the blanks are for. */
  bool has_launched;
  bool discont, dropped; /* `starts_afresh` and `follows_drop` of the next Frame. */
};

/* Time */

/* A frame waits for pictures that start as late as its own end, which is the element's latency. */
static void follow_rate(Mixer *self) {
  const Rate rate = negotiation_frame_rate(&self->negotiation);
  if (rates_are_equal(rate, self->ticks.rate)) return;
  GST_INFO_OBJECT(self->element, "making %d/%d frames a second", rate.frames, rate.seconds);
  ticks_set_rate(&self->ticks, rate);
  gst_aggregator_set_latency(self->element, rate_period(rate), rate_period(rate));
}

/* The base class keeps the segment of the latest seek, with the first frame's time as its position. */
static void start_segment(Mixer *self) {
  GST_OBJECT_LOCK(self->element);
  const GstSegment segment = GST_AGGREGATOR_PAD(self->element->srcpad)->segment;
  GST_OBJECT_UNLOCK(self->element);
  const bool has_position =
      GST_CLOCK_TIME_IS_VALID(segment.position) && segment.position > segment.start;
  ticks_start(&self->ticks, &segment, has_position ? segment.position : segment.start);
  events_set_segment(&self->events, &segment);
}

GstClockTime mixer_next_time(Mixer *self) {
  Tick tick;
  return self->ticks.has_started && ticks_peek(&self->ticks, &tick)
             ? tick.timing.times.running_time
             : gst_aggregator_simple_get_next_time(self->element);
}

/* Events */

/* A camera that joins may be the first that is live, or the slowest. The base class may just have stored
 * an answer from before the camera could give one, and would then wait without a deadline. */
static void renew_latency(const Mixer *self) {
  g_autoptr(GstQuery) query = gst_query_new_latency();
  gst_pad_query(self->element->srcpad, query);
  gst_element_post_message(GST_ELEMENT(self->element),
                           gst_message_new_latency(GST_OBJECT(self->element)));
}

bool mixer_follow_event(Mixer *self, Feed *feed, GstEvent *event) {
  const bool is_new = !feed_source(feed).caps;
  feed_follow_event(feed, event);
  switch (GST_EVENT_TYPE(event)) {
  case GST_EVENT_CAPS:
    negotiation_choose_rate(&self->negotiation);
    follow_rate(self);
    if (is_new) renew_latency(self);
    return false;
  case GST_EVENT_SEGMENT: self->events.seqnum = gst_event_get_seqnum(event); return true;
  case GST_EVENT_STREAM_START:
  case GST_EVENT_GAP:
  case GST_EVENT_EOS: return true;
  default:
    if (!GST_EVENT_IS_STICKY(event)) events_forward(&self->events, feed, event);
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
    self->discont = self->negotiation.is_needed = true;
  }
  if (type == GST_EVENT_FLUSH_START || type == GST_EVENT_FLUSH_STOP)
    outputs_forward(self->engine.outputs, info->data);
  return GST_PAD_PROBE_OK;
}

/* Frames */

static void drop_blanks(Mixer *self) {
  for (size_t i = 0; i < G_N_ELEMENTS(self->blanks); i++) gst_clear_buffer(&self->blanks[i]);
  g_clear_pointer(&self->blanks_setup, setup_unref);
}

static bool fill_blanks(Mixer *self, Frame *frame, Error *error) {
  const Setup *setup = frame->setup;
  if (self->blanks_setup != setup) {
    drop_blanks(self);
    self->blanks_setup = setups_ref_current(self->engine.setups);
  }
  for (guint i = 0; i < setup->num_inputs; i++) {
    const SetupInput *input = &setup->inputs[i];
    if (frame->inputs[i].buffer || !input->is_required) continue;
    if (!self->blanks[i]) self->blanks[i] = blank_new(&input->config);
    if (!self->blanks[i])
      return FAIL(error, RESOURCE, NO_SPACE_LEFT, "%s: there is no memory for a blank picture",
                  input->source.pad_name);
    frame->inputs[i] = (FrameInput){gst_buffer_ref(self->blanks[i]), .field = frame->timing};
  }
  return true;
}

/* Whether any result needs a picture that has been shown before. The items' own pads do not,
 * unless a grid lets them show other items. */
static bool needs_repeats(const Setup *setup) {
  return !setup->outputs[setup->num_outputs - 1].own_input || setup->has_reports || setup->has_grid;
}

/* The mixer's rate follows the fastest camera, but it cannot follow one that states no rate. */
static void warn_if_outrun(const Mixer *self, Feed *feed, const Setup *setup,
                           const SetupInput *input) {
  if (input->config.format.info.fps_n > 0 || !feed_report_loss(feed)) return;
  for (guint i = 0; i < setup->num_outputs; i++)
    if (setup->outputs[i].own_input == input)
      GST_ELEMENT_WARNING(self->element, CORE, NEGOTIATION,
                          ("%s states no frame rate, and src_%u loses those of its pictures that "
                           "come faster than the mixer's %d/%d a second; give it a rate with "
                           "capssetter",
                           input->source.pad_name, input->source.item, self->ticks.rate.frames,
                           self->ticks.rate.seconds),
                          (NULL));
}

/* A feed has no input in the setup if its pad has just been released. */
static void fill_pictures(const Mixer *self, const GPtrArray *feeds, const Tick *tick,
                          Frame *frame) {
  const Setup *setup = frame->setup;
  for (guint i = 0; i < feeds->len; i++) {
    const Source source = feed_identity(feeds->pdata[i]);
    const SetupInput *input = setup_find_input(setup, source.name, source.item);
    if (!input || !feed_has_picture(feeds->pdata[i])) continue;
    warn_if_outrun(self, feeds->pdata[i], setup, input);
    const FrameInput shown =
        feed_show(feeds->pdata[i], &input->config.format, setup->frames_out, tick);
    if (shown.is_fresh || input->is_required || needs_repeats(setup))
      *frame_input(frame, input) = shown;
    else
      gst_buffer_unref(shown.buffer);
  }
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
  fill_pictures(self, feeds, tick, frame);
  if (!makes_anything(frame) || !fill_blanks(self, frame, &error)) {
    frame_clear(frame);
    return error.cause ? flight_fail(self->engine.flight, &error) : GST_FLOW_OK;
  }
  self->discont = self->dropped = false;
  self->has_launched = true;
  return engine_launch(&self->engine, frame);
}

static GstFlowReturn make_frame(Mixer *self, const GPtrArray *feeds, const Tick *tick) {
  Engine *engine = &self->engine;
  Negotiation *negotiation = &self->negotiation;
  GstFlowReturn flow = negotiation_update(negotiation, feeds, &self->events);
  if (flow == GST_FLOW_OK && !negotiation->is_needed &&
      !engine_follow_values(engine, tick->timing.times.stream_time)) {
    negotiation_follow_changes(negotiation, true);
    flow = negotiation_update(negotiation, feeds, &self->events);
  }
  /* There is no output to make. A pad that is linked nevertheless is waiting for its camera. */
  if (flow == GST_FLOW_OK && negotiation->is_needed)
    return outputs_have_linked_request(engine->outputs) ? GST_FLOW_OK : GST_FLOW_NOT_LINKED;
  if (flow == GST_FLOW_OK) flow = events_catch_up(&self->events, feeds, tick);
  if (flow == GST_FLOW_OK)
    flow = flight_wait_for_room(engine->flight, setups_depth(engine->setups));
  if (flow != GST_FLOW_OK) return flow;
  if (!g_atomic_int_get(&engine->settings.drops_late_frames) ||
      !engine_drops(engine, &tick->timing))
    return launch(self, feeds, tick);
  self->discont = self->dropped = true;
  return GST_FLOW_OK;
}

static GstClockTime earliest_start(const GPtrArray *feeds) {
  GstClockTime earliest = GST_CLOCK_TIME_NONE;
  for (guint i = 0; i < feeds->len; i++) {
    const GstClockTime own = feed_next_start(feeds->pdata[i]);
    earliest = MIN(earliest, own);
  }
  return earliest;
}

/* While no input has a picture there are no frames, and the time moves on to the first picture that
 * is to come. */
static GstFlowReturn step(Mixer *self, bool is_timeout) {
  g_autoptr(GPtrArray) feeds = roster_ref_feeds(&self->roster);
  bool must_wait = false, has_picture = false;
  Tick tick;
  negotiation_follow_changes(&self->negotiation, false);
  follow_rate(self);
  if (!self->ticks.has_started) start_segment(self);
  if (!ticks_peek(&self->ticks, &tick)) return GST_FLOW_EOS;
  for (guint i = 0; i < feeds->len; i++) must_wait |= feed_skip_old(feeds->pdata[i], &tick);
  if (must_wait && !is_timeout) return GST_AGGREGATOR_FLOW_NEED_DATA;
  for (guint i = 0; i < feeds->len; i++) {
    feed_take_due(feeds->pdata[i], &tick);
    has_picture |= feed_has_picture(feeds->pdata[i]);
  }
  if (events_end_finished_items(&self->events, feeds)) return GST_FLOW_EOS;
  const GstFlowReturn flow = has_picture ? make_frame(self, feeds, &tick) : GST_FLOW_OK;
  ticks_advance(&self->ticks,
                has_picture || is_timeout ? GST_CLOCK_TIME_NONE : earliest_start(feeds));
  return flow;
}

/* With live cameras the mixer keeps running while no output is linked, as when the application
 * swaps one. */
GstFlowReturn mixer_aggregate(Mixer *self, bool is_timeout) {
  GstFlowReturn flow = flight_state(self->engine.flight);
  if (flow == GST_FLOW_OK) flow = step(self, is_timeout);
  if (flow == GST_FLOW_EOS || flow == GST_FLOW_ERROR) events_end_request_pads(&self->events);
  if (flow == GST_FLOW_NOT_LINKED && self->has_launched &&
      GST_CLOCK_TIME_IS_VALID(gst_aggregator_get_latency(self->element)))
    return GST_FLOW_OK;
  return flow;
}

/* Life */

static void send_caps(GstPad *pad, GstCaps *caps) {
  gst_aggregator_set_src_caps(GST_AGGREGATOR(GST_PAD_PARENT(pad)), caps);
}

static GstFlowReturn push(GstPad *pad, GstBuffer *buffer) {
  return gst_aggregator_finish_buffer(GST_AGGREGATOR(GST_PAD_PARENT(pad)), buffer);
}

/* The task of `src` is the aggregator's, so the task that pushes frames belongs to a pad outside
 * the element. */
Mixer *mixer_new(GstAggregator *element) {
  static const PadDriver driver = {send_caps, push};
  g_autoptr(GstPad) task_pad = gst_object_ref_sink(gst_pad_new("push", GST_PAD_SRC));
  Mixer *self = g_new(Mixer, 1);
  *self = (Mixer){element, .negotiation = {&self->roster}, .events = {&self->engine}};
  engine_init(&self->engine,
              &(EngineHost){GST_ELEMENT(element),
                            output_port_new(element->srcpad, (OutputRole){0}, &driver), NULL,
                            task_pad, negotiation_try_program, &self->negotiation});
  roster_init(&self->roster, &self->engine);
  gst_pad_add_probe(element->srcpad,
                    GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM | GST_PAD_PROBE_TYPE_EVENT_FLUSH,
                    follow_flush, self, NULL);
  return self;
}

void mixer_free(Mixer *self) {
  events_stop(&self->events);
  roster_clear(&self->roster);
  engine_clear(&self->engine);
  g_free(self);
}

Roster *mixer_roster(Mixer *self) { return &self->roster; }

bool mixer_start(Mixer *self) {
  if (!engine_start(&self->engine)) return false;
  negotiation_start(&self->negotiation);
  events_start(&self->events);
  self->ticks = (Ticks){0};
  self->discont = true;
  self->has_launched = self->dropped = false;
  follow_rate(self);
  return true;
}

void mixer_stop(Mixer *self) {
  g_autoptr(GPtrArray) feeds = roster_ref_feeds(&self->roster);
  flight_stop(self->engine.flight);
  drop_blanks(self);
  engine_stop(&self->engine);
  for (guint i = 0; i < feeds->len; i++) feed_reset(feeds->pdata[i], true);
  roster_unsettle(&self->roster);
}
