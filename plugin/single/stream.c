#include "stream.h"

#include "core/orientation.h"
#include "stream_caps.h"

struct Stream {
  Engine engine;
  GstPad *sink, *source;
  InputPort *input;

  /* The stream lock guards these. */
  bool must_negotiate;
  /* The tags that have gone out of `src` say that the pictures are upright. */
  bool clears_orientation;
  bool
      holds_events; /* The caps wait for the orientation, and the sticky events after them wait too. */
  bool source_lags; /* Sticky events have been kept from `src`. */
  bool discont;     /* The next frame does not follow the last. */
  bool dropped;     /* A frame was dropped, so the next output gets the DISCONT flag. */
};

static const Setup *current_setup(const Stream *self) {
  return setups_current(self->engine.setups);
}

/* Negotiation */

static bool try_program(void *data, tfcap_program *program, Error *error) {
  Stream *self = data;
  const char *named = program_find_port(program, TFCAP_PORT_INPUT);
  if (named)
    return FAIL(error, CORE, PAD,
                "the graph has `input %s`, and nothing feeds it: tfcap has one input, so use "
                "tfcapmix and its pad input_%s",
                named, named);
  g_auto(Settings) settings = engine_copy_settings(&self->engine);
  g_autoptr(Setup) setup = NULL;
  return stream_caps_choose(&self->engine, self->input, program, &settings, &setup, error) &&
         (!setup || setups_prepare(self->engine.setups, setup, &settings, error));
}

static bool awaits_orientation(Stream *self, const Setup *setup) {
  bool is_upright = false;
  for (guint i = 0; i < setup->num_outputs; i++) is_upright |= setup->outputs[i].is_upright;
  return is_upright && !input_port_orientation(self->input, &(tfcap_orientation){0});
}

static bool configure_output(Stream *self, const SetupOutput *output, Error *error) {
  const bool is_main = output_port_is_main(output->port);
  if (!is_main) output_port_start_stream(output->port, input_port_sticky(self->input));
  if (!output_port_configure(output->port, &output->config, error)) return false;
  if (!is_main) {
    output_port_catch_up(output->port, input_port_sticky(self->input), output->is_upright);
    return true;
  }
  if (self->source_lags || self->clears_orientation != output->is_upright)
    orientation_send_events(self->sink, self->source, output->is_upright, !self->source_lags);
  self->clears_orientation = output->is_upright;
  self->source_lags = false;
  return true;
}

static bool switch_setup(Stream *self, Error *error) {
  Engine *engine = &self->engine;
  g_auto(Settings) settings = engine_copy_settings(engine);
  g_autoptr(tfcap_program) program = graph_ref_program(engine->graph);
  g_autoptr(Setup) setup = NULL;
  if (!stream_caps_choose(engine, self->input, program, &settings, &setup, error)) return false;
  if (!setup)
    return FAIL(error, CORE, NEGOTIATION, "the graph takes %s, and the buffers have no caps",
                array_input_type(program) ? "an array" : "pictures");
  if (!setups_switch(engine->setups, setup, &settings, error)) return false;
  input_port_configure(self->input, &setup->inputs->config);
  if (awaits_orientation(self, setup)) {
    self->must_negotiate = self->holds_events = self->source_lags = true;
    return true;
  }
  for (guint i = 0; i < setup->num_outputs; i++)
    if (!configure_output(self, &setup->outputs[i], error)) return false;
  self->holds_events = false;
  return true;
}

/* No frame may be in flight. */
static GstFlowReturn negotiate(Stream *self) {
  g_auto(Error) error = {0};
  outputs_refresh(self->engine.outputs, true);
  self->must_negotiate = false;
  self->engine.has_new_setup = true;
  return switch_setup(self, &error) ? GST_FLOW_OK : flight_fail(self->engine.flight, &error);
}

/* CUDA memory that the device cannot follow goes through the host. */
static bool follows_context(Stream *self, const Setup *setup, GstBuffer *buffer) {
  if (!setup->inputs->config.format.in_cuda || !setup->filter || !setup->target.context ||
      cuda_buffer_is_ours(buffer, setup->target.device))
    return false;
  g_auto(Settings) settings = engine_copy_settings(&self->engine);
  return device_follow_buffer(self->engine.device, &settings, buffer);
}

static bool has_turned(Stream *self, const Setup *setup) {
  tfcap_orientation now = TFCAP_ORIENTATION_UPRIGHT;
  if (!setup->orients) return false;
  input_port_orientation(self->input, &now);
  return now != setup->inputs->source.orientation;
}

static GstFlowReturn negotiate_for(Stream *self, GstBuffer *buffer) {
  const Engine *engine = &self->engine;
  const Setup *setup = current_setup(self);
  input_port_settle_orientation(self->input);
  self->must_negotiate = self->must_negotiate || !setup || follows_context(self, setup, buffer) ||
                         has_turned(self, setup) ||
                         !graph_has_program(engine->graph, setup->program) ||
                         outputs_have_changed(engine->outputs);
  if (!self->must_negotiate) return GST_FLOW_OK;
  const GstFlowReturn flow = engine_drain(&self->engine);
  return flow == GST_FLOW_OK ? negotiate(self) : flow;
}

/* Life */

Stream *stream_new(GstElement *element, GstPad *sink, GstPad *source) {
  Stream *self = g_new(Stream, 1);
  *self = (Stream){.sink = sink, source, input_port_new(sink)};
  engine_init(&self->engine,
              &(EngineHost){element, output_port_new(source, (OutputRole){0}, NULL),
                            GST_PAD_GET_STREAM_LOCK(sink), source, try_program, self});
  return self;
}

void stream_free(Stream *self) {
  engine_clear(&self->engine);
  input_port_free(self->input);
  g_free(self);
}

bool stream_start(Stream *self) {
  self->dropped = self->holds_events = self->source_lags = false;
  return engine_start(&self->engine);
}

void stream_stop(Stream *self) {
  flight_stop(self->engine.flight);
  /* An allocation query can still reach a deactivated pad, and it reads the setup that is freed here. */
  G_GNUC_UNUSED g_autoptr(GRecMutexLocker) streaming =
      g_rec_mutex_locker_new(GST_PAD_GET_STREAM_LOCK(self->sink));
  engine_stop(&self->engine);
  input_port_reset(self->input);
}

/* Buffers */

static GstFlowReturn wait_for_room(Stream *self) {
  return flight_wait_for_room(self->engine.flight, setups_depth(self->engine.setups));
}

static GstFlowReturn launch(Stream *self, GstBuffer *buffer, const FieldLaunch *field) {
  Frame *frame = engine_begin_frame(&self->engine, field);
  frame->starts_afresh = self->discont;
  frame->follows_drop = self->dropped;
  *frame->inputs = (FrameInput){buffer, self->input, *field, .is_fresh = true};
  self->discont = self->dropped = false;
  return engine_launch(&self->engine, frame);
}

/* Reads the controlled parameters, which may call for other caps. */
static GstFlowReturn follow_values(Stream *self, GstBuffer *buffer, GstClockTime stream_time) {
  if (engine_follow_values(&self->engine, stream_time)) return GST_FLOW_OK;
  self->must_negotiate = true;
  return negotiate_for(self, buffer);
}

/* Takes the buffer, for which there is room. */
static GstFlowReturn launch_fields(Stream *self, GstBuffer *given, Times times) {
  g_autoptr(GstBuffer) buffer = given;
  g_auto(Error) error = {0};
  const Setup *setup = current_setup(self);
  FieldLaunch fields[2];
  const guint count =
      fields_plan(&setup->inputs->config.format, setup->frames_out, buffer, times, fields, &error);
  GstFlowReturn flow = count ? GST_FLOW_OK : flight_fail(self->engine.flight, &error);
  for (guint i = 0; flow == GST_FLOW_OK && i < count; i++) {
    if (i > 0) flow = wait_for_room(self);
    if (flow == GST_FLOW_OK) flow = follow_values(self, buffer, fields[i].times.stream_time);
    if (flow == GST_FLOW_OK)
      flow = launch(self, i + 1 < count ? gst_buffer_ref(buffer) : g_steal_pointer(&buffer),
                    &fields[i]);
  }
  return flow;
}

/* An empty buffer that only marks time has no picture to filter. */
static GstFlowReturn pass_gap(Stream *self, GstBuffer *buffer) {
  if (GST_BUFFER_PTS_IS_VALID(buffer) && flight_drain(self->engine.flight) == DRAIN_DONE)
    outputs_push_event(self->engine.outputs, gst_event_new_gap(buffer->pts, buffer->duration));
  return flight_state(self->engine.flight);
}

GstFlowReturn stream_push(Stream *self, GstBuffer *given, bool drops_late_frames) {
  g_autoptr(GstBuffer) buffer = given;
  if (buffer_is_gap(buffer)) return pass_gap(self, buffer);
  GstFlowReturn flow = negotiate_for(self, buffer);
  if (flow == GST_FLOW_OK) flow = wait_for_room(self);
  if (flow != GST_FLOW_OK) return flow;

  const Times times = input_port_times(self->input, buffer);
  const bool late =
      drops_late_frames &&
      engine_drops(&self->engine, &(FieldLaunch){0, buffer->pts, buffer->duration, times});
  self->dropped = self->dropped || late;
  self->discont = self->discont || late || GST_BUFFER_IS_DISCONT(buffer);
  if (late) return GST_FLOW_OK;
  return launch_fields(self, g_steal_pointer(&buffer), times);
}

bool stream_passes_buffers(const Stream *self) {
  const Setup *setup = current_setup(self);
  return setup && setup_passes(setup);
}

/* Events */

/* A source such as filesrc sends no caps, and a graph that takes an array needs none. */
static void assume_bytes(Stream *self) {
  g_autoptr(tfcap_program) program = graph_ref_program(self->engine.graph);
  if (gst_pad_has_current_caps(self->sink) || !array_input_type(program)) return;
  g_autoptr(GstCaps) bytes = gst_caps_new_empty_simple(CAPS_BYTES);
  gst_pad_send_event(self->sink, gst_event_new_caps(bytes));
}

/* Caps are taken even if they will not do, because a refusal would bring a second, vaguer error from
 * upstream. If frames are still in flight, the next buffer negotiates. */
static void follow_caps(Stream *self, Drain drained) {
  self->must_negotiate = true;
  if (drained == DRAIN_DONE && flight_state(self->engine.flight) == GST_FLOW_OK) negotiate(self);
}

static bool follows_caps(GstEvent *event) {
  const GstEventType type = GST_EVENT_TYPE(event);
  return GST_EVENT_IS_STICKY(event) && type != GST_EVENT_STREAM_START && type != GST_EVENT_EOS;
}

/* Returns true for a sticky event that has to wait on the sink pad for the output's caps. An event
 * that cannot wait makes the element negotiate now, because it has to come after the caps. */
static bool holds_back(Stream *self, GstEvent *event, Drain drained) {
  if (!self->holds_events || GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START) return false;
  if (follows_caps(event)) return true;
  input_port_settle_orientation(self->input);
  follow_caps(self, drained);
  return false;
}

/* An unlinked `src` gets no caps, so it must not get what follows them. */
static bool skips_source(Stream *self, GstEvent *event) {
  const Setup *setup = current_setup(self);
  const bool skips = setup && !output_port_is_main(setup->outputs->port) && follows_caps(event);
  self->source_lags |= skips;
  return skips;
}

static void send_from_request_pads(Stream *self, GstEvent *event) {
  g_autoptr(Setup) setup = setups_ref_current(self->engine.setups);
  g_autoptr(GPtrArray) ports = outputs_ref_all(self->engine.outputs);
  for (guint i = 1; i < ports->len; i++) {
    const SetupOutput *output = setup ? setup_find_output(setup, ports->pdata[i]) : NULL;
    if (output && gst_pad_has_current_caps(output_port_pad(output->port)))
      output_port_catch_up(output->port, input_port_sticky(self->input), output->is_upright);
    if (GST_EVENT_TYPE(event) == GST_EVENT_EOS)
      output_port_end_stream(ports->pdata[i], input_port_sticky(self->input), event);
  }
  if (!GST_EVENT_IS_STICKY(event)) outputs_forward(self->engine.outputs, event);
}

static bool send_on(Stream *self, GstEvent *event, Drain drained) {
  const bool is_held = holds_back(self, event, drained);
  if (!is_held && drained == DRAIN_DONE) send_from_request_pads(self, event);
  /* With frames still in flight, the request pads get a sticky event later, with their caps. */
  if (drained != DRAIN_DONE && GST_EVENT_IS_STICKY(event) &&
      outputs_have_requests(self->engine.outputs))
    self->must_negotiate = true;
  if (is_held || skips_source(self, event)) {
    gst_event_unref(event);
    return true;
  }
  if (drained == DRAIN_IMPOSSIBLE) flight_defer(self->engine.flight, event);
  return drained == DRAIN_IMPOSSIBLE;
}

bool stream_take_event(Stream *self, GstEvent **taken) {
  Engine *engine = &self->engine;
  GstEvent *event = *taken;
  const GstEventType type = GST_EVENT_TYPE(event);
  if (type == GST_EVENT_FLUSH_START) flight_flush(engine->flight);
  if (!GST_EVENT_IS_SERIALIZED(event)) {
    outputs_forward(engine->outputs, event);
    return false;
  }
  const Drain drained = flight_drain(engine->flight);
  input_port_follow_event(self->input, event);
  switch (type) {
  case GST_EVENT_FLUSH_STOP:
    engine_resume(engine);
    self->discont = true;
    self->dropped = false;
    outputs_forward(engine->outputs, event);
    return false;
  case GST_EVENT_STREAM_START: flight_forget_eos(engine->flight); break;
  case GST_EVENT_SEGMENT:
    flight_forget_eos(engine->flight);
    assume_bytes(self);
    break;
  case GST_EVENT_TAG:
    if (self->clears_orientation) *taken = event = orientation_clear(event);
    break;
  case GST_EVENT_EOS: flight_report_last_flow(engine->flight); break;
  case GST_EVENT_CAPS:
    follow_caps(self, drained);
    gst_event_unref(event);
    return true;
  default: break;
  }
  return send_on(self, event, drained);
}

/* Queries */

/* A frame goes out as soon as it is done, so the minimum latency is unchanged. The maximum grows by
 * the frames that the element can hold. */
static bool answer_latency(Stream *self, GstQuery *query) {
  const Engine *engine = &self->engine;
  if (!gst_pad_peer_query(self->sink, query)) return false;
  g_autoptr(GstCaps) caps = input_port_ref_caps(self->input);
  const GstClockTime held = engine->has_task ? setups_depth(engine->setups) * GST_SECOND : 0;
  GstClockTime least = 0, most = 0;
  gboolean live = FALSE;
  int frames = 0, seconds = 1;
  gst_query_parse_latency(query, &live, &least, &most);
  flight_set_live(engine->flight, live);
  if (caps)
    gst_structure_get_fraction(gst_caps_get_structure(caps, 0), "framerate", &frames, &seconds);
  g_autoptr(tfcap_program) program = graph_ref_program(engine->graph);
  /* When deinterlacing, each input frame may take two of the frames in flight. */
  const GstClockTime span = tfcap_program_deinterlaces(program) ? held / 2 : held;
  if (frames > 0 && GST_CLOCK_TIME_IS_VALID(most))
    gst_query_set_latency(query, live, least,
                          most + gst_util_uint64_scale_int(span, seconds, frames));
  return true;
}

static bool answer_allocation(Stream *self, GstQuery *query) {
  const Setup *setup = current_setup(self);
  return setup && input_port_propose_allocation(self->input, &setup->inputs->config, setup->program,
                                                self->source, query);
}

QueryResult stream_answer_query(Stream *self, GstPad *pad, GstQuery *query) {
  Engine *engine = &self->engine;
  const bool from_upstream = pad == self->sink;
  bool answered = true;
  if (from_upstream && GST_QUERY_IS_SERIALIZED(query)) flight_drain(engine->flight);
  switch (GST_QUERY_TYPE(query)) {
  case GST_QUERY_CAPS:
  case GST_QUERY_ACCEPT_CAPS:
    stream_caps_answer(engine, self->input, self->sink, pad, query);
    break;
  case GST_QUERY_ALLOCATION: answered = from_upstream && answer_allocation(self, query); break;
  case GST_QUERY_POSITION:
    answered = engine_answer_position(engine, from_upstream ? self->source : pad, query) ||
               gst_pad_peer_query(from_upstream ? self->source : self->sink, query);
    break;
  case GST_QUERY_LATENCY:
    if (from_upstream) return QUERY_NOT_OURS;
    answered = answer_latency(self, query);
    break;
  case GST_QUERY_SCHEDULING:
    if (from_upstream) return QUERY_NOT_OURS;
    gst_query_add_scheduling_mode(query, GST_PAD_MODE_PUSH);
    break;
  case GST_QUERY_CONTEXT:
    if (!device_answer_context(engine->device, query)) return QUERY_NOT_OURS;
    break;
  default: return QUERY_NOT_OURS;
  }
  return answered ? QUERY_ANSWERED : QUERY_FAILED;
}
