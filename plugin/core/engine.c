#include "engine.h"

#include "device.h"
#include "flight.h"
#include "log.h"
#include "orientation.h"
#include "output_caps.h"
#include "qos.h"
#include "setups.h"

#define GST_CAT_DEFAULT log_element

struct Engine {
  GstElement *element;
  const Settings *settings;
  GstPad *sink, *source;
  Graph *graph;
  Device *device;
  Setups *setups;
  InputPort *input;
  OutputPort *output;
  Flight *flight;
  Qos *qos;
  bool started, has_task;

  /* The stream lock guards these. */
  bool must_negotiate;
  guint frame_number;
  bool clears_orientation; /* In the tags that have gone out. */
  bool
      holds_events; /* The caps wait for the orientation, and the sticky events after them wait too. */
  bool new_setup; /* No frame has run on it yet. */
  bool discont;   /* The next frame does not follow the last. */
  bool dropped;   /* The next output has to say so. */
};

/* Negotiation */

static Settings copy_settings(const Engine *self) {
  return settings_copy(self->element, self->settings);
}

/* Takes `program`. */
static CapsRules rules_for(Engine *self, const Settings *settings, tfcap_program *program) {
  CapsRules rules = {program, settings->output_caps ? gst_caps_ref(settings->output_caps) : NULL,
                     device_may_use_cuda(self->device, settings)};
  if (tfcap_program_orients(program))
    rules.may_turn = !input_port_orientation(self->input, &rules.orientation);
  return rules;
}

typedef bool (*SetupUser)(Setups *, const SetupKey *, const Settings *, Error *);

static bool use_key(Engine *self, const CapsRules *rules, const Settings *settings, SetupUser use,
                    Error *error) {
  g_auto(Target) target = device_copy_target(self->device);
  g_autoptr(GstCaps) input = input_port_ref_caps(self->input);
  Format in;
  if (!input || !target.device) return true;
  if (!format_of_input(&in, rules->program, input, error)) return false;
  in.media.orientation = rules->orientation;
  g_autoptr(GstCaps) output = output_caps_choose(self->source, rules, input, &in, error);
  const SetupKey key = {rules->program, &target, input, output, rules->orientation};
  return output && use(self->setups, &key, settings, error);
}

/* Chooses the output's caps for this program, and hands the result on. Without an input yet, there is
 * nothing to choose. An orientation tag comes after the caps, so until then either way up will do. */
static bool with_key(Engine *self, tfcap_program *program, SetupUser use, Error *error) {
  g_auto(Settings) settings = copy_settings(self);
  g_auto(CapsRules) rules = rules_for(self, &settings, tfcap_program_ref(program));
  const bool may_turn = rules.may_turn;
  rules.may_turn = false;
  if (may_turn && use_key(self, &rules, &settings, use, NULL)) return true;
  if (may_turn) rules.orientation = TFCAP_ORIENTATION_TURN_90;
  return use_key(self, &rules, &settings, use, error);
}

static bool try_program(void *data, tfcap_program *program, Error *error) {
  return with_key(data, program, setups_prepare, error);
}

/* No frame may be in flight. */
static GstFlowReturn negotiate(Engine *self) {
  g_auto(Error) error = {0};
  gst_pad_check_reconfigure(self->source);
  g_autoptr(tfcap_program) program = graph_ref_program(self->graph);
  self->must_negotiate = false;
  self->new_setup = true;
  if (!with_key(self, program, setups_switch, &error)) return flight_fail(self->flight, &error);
  const Setup *setup = setups_current(self->setups);
  if (!setup)
    (void)FAIL(&error, CORE, NEGOTIATION, "the graph takes %s, and the buffers have no caps",
               array_input_type(program) ? "an array" : "pictures");
  if (!setup) return flight_fail(self->flight, &error);
  input_port_configure(self->input, &setup->in);
  if (setup->is_upright && !input_port_orientation(self->input, &(tfcap_orientation){0})) {
    self->must_negotiate = self->holds_events = true;
    return GST_FLOW_OK;
  }
  if (!output_port_configure(self->output, &setup->out, &error))
    return flight_fail(self->flight, &error);
  if (self->holds_events || self->clears_orientation != setup->is_upright)
    orientation_send_events(self->sink, self->source, setup->is_upright, !self->holds_events);
  self->clears_orientation = setup->is_upright;
  self->holds_events = false;
  return GST_FLOW_OK;
}

/* CUDA memory that the device cannot follow goes through the host. */
static bool follows_context(Engine *self, const Setup *setup, GstBuffer *buffer) {
  if (!setup->in.format.in_cuda || !setup->filter || !setup->target.context ||
      cuda_buffer_is_ours(buffer, setup->target.device))
    return false;
  g_auto(Settings) settings = copy_settings(self);
  return device_follow_buffer(self->device, &settings, buffer);
}

static bool has_turned(Engine *self, const Setup *setup) {
  tfcap_orientation now = TFCAP_ORIENTATION_UPRIGHT;
  if (!setup->orients) return false;
  input_port_orientation(self->input, &now);
  return now != setup->in.format.media.orientation;
}

static GstFlowReturn negotiate_for(Engine *self, GstBuffer *buffer) {
  const Setup *setup = setups_current(self->setups);
  input_port_settle_orientation(self->input);
  self->must_negotiate = self->must_negotiate || !setup || follows_context(self, setup, buffer) ||
                         has_turned(self, setup) ||
                         !graph_has_program(self->graph, setup->program) ||
                         gst_pad_needs_reconfigure(self->source);
  if (!self->must_negotiate) return GST_FLOW_OK;
  if (flight_drain(self->flight) != DRAIN_DONE) return GST_FLOW_FLUSHING;
  const GstFlowReturn flow = flight_state(self->flight);
  return flow == GST_FLOW_OK ? negotiate(self) : flow;
}

/* Life */

Engine *engine_new(GstElement *element, const Settings *settings, GstPad *sink, GstPad *source) {
  Engine *self = g_new(Engine, 1);
  *self = (Engine){element,
                   settings,
                   sink,
                   source,
                   graph_new(element, try_program, self),
                   device_new(element),
                   setups_new(element),
                   input_port_new(sink),
                   output_port_new(source),
                   .qos = qos_new(element)};
  self->flight = flight_new(element, GST_PAD_GET_STREAM_LOCK(sink), self->output);
  return self;
}

void engine_free(Engine *self) {
  qos_free(self->qos);
  flight_free(self->flight);
  output_port_free(self->output);
  input_port_free(self->input);
  setups_free(self->setups);
  device_free(self->device);
  graph_free(self->graph);
  g_free(self);
}

Graph *engine_graph(const Engine *self) { return self->graph; }
GstStructure *engine_stats(Engine *self) { return setups_stats(self->setups); }

void engine_set_context(Engine *self, GstContext *context) {
  g_auto(Settings) settings = copy_settings(self);
  device_offer_context(self->device, &settings, context);
}

/* Decoders upstream look for a context already on their way to READY. */
void engine_change_state(Engine *self, GstStateChange change) {
  g_auto(Settings) settings = copy_settings(self);
  if (change == GST_STATE_CHANGE_NULL_TO_READY) device_find_context(self->device, &settings);
  if (change == GST_STATE_CHANGE_READY_TO_NULL) device_forget_context(self->device);
}

bool engine_start(Engine *self) {
  g_auto(Settings) settings = copy_settings(self);
  g_auto(Error) error = {0};
  if (!graph_start(self->graph, &error) || !device_open(self->device, &settings, &error)) {
    graph_stop(self->graph);
    error_post(&error, self->element, GST_MESSAGE_ERROR, "");
    return false;
  }
  g_auto(Target) target = device_copy_target(self->device);
  setups_start(self->setups, target.device);
  qos_reset(self->qos);
  self->started = true;
  self->has_task = settings.config.frames_in_flight != 1;
  self->frame_number = 0;
  self->dropped = self->holds_events = false;
  GST_INFO_OBJECT(self->element, "starting on %s, %s a thread that pushes",
                  tfcap_device_name(target.device), self->has_task ? "with" : "without");
  return flight_start(self->flight, self->has_task);
}

void engine_stop(Engine *self) {
  self->started = false;
  flight_stop(self->flight);
  /* An allocation query can still reach a deactivated pad, and it reads the setup that is freed here. */
  G_GNUC_UNUSED g_autoptr(GRecMutexLocker) streaming =
      g_rec_mutex_locker_new(GST_PAD_GET_STREAM_LOCK(self->sink));
  flight_discard(self->flight);
  input_port_reset(self->input);
  output_port_reset(self->output);
  setups_stop(self->setups);
  device_close(self->device);
  graph_stop(self->graph);
}

bool engine_activate_source(Engine *self, bool active) {
  if (!active) return flight_stop(self->flight);
  return !self->started || flight_start(self->flight, self->has_task);
}

/* Buffers */

static GstFlowReturn launch(Engine *self, GstBuffer *buffer, const FieldLaunch *field) {
  g_auto(Error) error = {0};
  Frame *frame = flight_next(self->flight);
  *frame = (Frame){setups_current(self->setups),
                   buffer,
                   *field,
                   (int)(self->frame_number & G_MAXINT),
                   self->discont,
                   self->dropped,
                   g_atomic_int_get(&self->settings->posts_messages)};
  frame->is_profiled = setups_profile_next_frame(self->setups);
  const GstFlowReturn flow = frame_launch(frame, self->input, self->output, &error);
  if (flow != GST_FLOW_OK) {
    frame_clear(frame);
    return error.cause ? flight_fail(self->flight, &error) : flow;
  }
  setups_count_frame(self->setups);
  self->frame_number += frame->setup->filter != NULL;
  self->discont = self->dropped = false;
  return flight_add(self->flight);
}

/* Reads the controlled parameters, which may call for other caps. */
static GstFlowReturn follow_values(Engine *self, GstBuffer *buffer, GstClockTime stream_time) {
  if (GST_CLOCK_TIME_IS_VALID(stream_time)) {
    graph_sync(self->graph, stream_time, self->new_setup);
    self->new_setup = false;
  }
  if (!setup_has_wrong_pattern(setups_current(self->setups))) return GST_FLOW_OK;
  self->must_negotiate = true;
  return negotiate_for(self, buffer);
}

/* Takes the buffer, for which there is room. */
static GstFlowReturn launch_fields(Engine *self, GstBuffer *given, Times times) {
  g_autoptr(GstBuffer) buffer = given;
  g_auto(Error) error = {0};
  FieldLaunch fields[2];
  const guint count = fields_plan(setups_current(self->setups), buffer, times, fields, &error);
  GstFlowReturn flow = count ? GST_FLOW_OK : flight_fail(self->flight, &error);
  for (guint i = 0; flow == GST_FLOW_OK && i < count; i++) {
    if (i > 0) flow = flight_wait_for_room(self->flight, setups_depth(self->setups));
    if (flow == GST_FLOW_OK) flow = follow_values(self, buffer, fields[i].times.stream_time);
    if (flow == GST_FLOW_OK)
      flow = launch(self, i + 1 < count ? gst_buffer_ref(buffer) : g_steal_pointer(&buffer),
                    &fields[i]);
  }
  return flow;
}

/* An empty buffer that only marks time has no picture to filter. */
static GstFlowReturn pass_gap(Engine *self, GstBuffer *buffer) {
  if (GST_BUFFER_PTS_IS_VALID(buffer) && flight_drain(self->flight) == DRAIN_DONE)
    gst_pad_push_event(self->source, gst_event_new_gap(buffer->pts, buffer->duration));
  return flight_state(self->flight);
}

GstFlowReturn engine_push(Engine *self, GstBuffer *given, bool drops_late_frames) {
  g_autoptr(GstBuffer) buffer = given;
  if (GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_GAP) && gst_buffer_get_size(buffer) == 0)
    return pass_gap(self, buffer);
  GstFlowReturn flow = negotiate_for(self, buffer);
  if (flow == GST_FLOW_OK) flow = flight_wait_for_room(self->flight, setups_depth(self->setups));
  if (flow != GST_FLOW_OK) return flow;

  const Times times = input_port_times(self->input, buffer);
  const bool late = drops_late_frames && qos_drops(self->qos, buffer, times);
  self->dropped = self->dropped || late;
  self->discont = self->discont || late || GST_BUFFER_IS_DISCONT(buffer);
  if (late) return GST_FLOW_OK;
  return launch_fields(self, g_steal_pointer(&buffer), times);
}

bool engine_passes_buffers(const Engine *self) {
  const Setup *setup = setups_current(self->setups);
  return setup && setup->out.passes;
}

/* Events */

/* A source such as filesrc sends no caps, and a graph that takes an array needs none. */
static void assume_bytes(Engine *self) {
  g_autoptr(tfcap_program) program = graph_ref_program(self->graph);
  if (gst_pad_has_current_caps(self->sink) || !array_input_type(program)) return;
  g_autoptr(GstCaps) bytes = gst_caps_new_empty_simple(CAPS_BYTES);
  gst_pad_send_event(self->sink, gst_event_new_caps(bytes));
}

/* Caps are taken even if they will not do, because a refusal would bring a second, vaguer error from
 * upstream. If frames are still in flight, the next buffer negotiates. */
static void follow_caps(Engine *self, Drain drained) {
  self->must_negotiate = true;
  if (drained == DRAIN_DONE && flight_state(self->flight) == GST_FLOW_OK) negotiate(self);
}

/* True for an event that is to wait on the sink pad. Any other has to come after the caps. */
static bool holds_back(Engine *self, GstEvent *event, Drain drained) {
  const GstEventType type = GST_EVENT_TYPE(event);
  if (!self->holds_events || type == GST_EVENT_STREAM_START) return false;
  if (GST_EVENT_IS_STICKY(event) && type != GST_EVENT_EOS) return true;
  input_port_settle_orientation(self->input);
  follow_caps(self, drained);
  return false;
}

static void end_flush(Engine *self) {
  flight_resume(self->flight);
  output_port_flush(self->output);
  qos_reset(self->qos);
  self->discont = true;
  self->dropped = false;
}

bool engine_take_event(Engine *self, GstEvent **taken) {
  GstEvent *event = *taken;
  const GstEventType type = GST_EVENT_TYPE(event);
  if (type == GST_EVENT_FLUSH_START) flight_flush(self->flight);
  if (!GST_EVENT_IS_SERIALIZED(event)) return false;
  const Drain drained = flight_drain(self->flight);
  input_port_follow_event(self->input, event);
  switch (type) {
  case GST_EVENT_FLUSH_STOP: end_flush(self); return false;
  case GST_EVENT_STREAM_START: flight_forget_eos(self->flight); break;
  case GST_EVENT_SEGMENT:
    flight_forget_eos(self->flight);
    assume_bytes(self);
    break;
  case GST_EVENT_TAG:
    if (self->clears_orientation) *taken = event = orientation_clear(event);
    break;
  case GST_EVENT_EOS: flight_report_last_flow(self->flight); break;
  case GST_EVENT_CAPS:
    follow_caps(self, drained);
    gst_event_unref(event);
    return true;
  default: break;
  }
  if (holds_back(self, event, drained)) {
    gst_event_unref(event);
    return true;
  }
  if (drained == DRAIN_IMPOSSIBLE) flight_defer(self->flight, event);
  return drained == DRAIN_IMPOSSIBLE;
}

GstEvent *engine_map_upstream_event(Engine *self, GstEvent *event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_QOS) qos_update(self->qos, event);
  if (GST_EVENT_TYPE(event) != GST_EVENT_NAVIGATION) return event;
  return output_port_map_navigation(self->output, event);
}

/* Queries */

static bool answer_caps(Engine *self, GstPadDirection direction, GstQuery *query) {
  g_auto(Settings) settings = copy_settings(self);
  g_auto(CapsRules) rules = rules_for(self, &settings, graph_ref_program(self->graph));
  const bool lists = GST_QUERY_TYPE(query) == GST_QUERY_CAPS;
  GstCaps *filter = NULL;
  if (direction == GST_PAD_SINK && lists) {
    input_port_answer_caps(self->input, &rules, self->source, query);
  } else if (direction == GST_PAD_SINK) {
    input_port_answer_accept(&rules, query);
  } else if (lists) {
    gst_query_parse_caps(query, &filter);
    g_autoptr(GstCaps) answer = caps_across(&rules, self->sink, filter);
    GST_CAT_LEVEL_LOG(log_caps, gst_caps_is_empty(answer) ? GST_LEVEL_DEBUG : GST_LEVEL_LOG,
                      self->source, "of %" GST_PTR_FORMAT " it gives %" GST_PTR_FORMAT,
                      (void *)filter, (void *)answer);
    gst_query_set_caps_result(query, answer);
  } else {
    gst_query_set_accept_caps_result(query, TRUE);
  }
  return true;
}

/* A frame goes out as soon as it is done, so the least latency stays. The element can hold some. */
static bool answer_latency(Engine *self, GstQuery *query) {
  if (!gst_pad_peer_query(self->sink, query)) return false;
  g_autoptr(GstCaps) caps = input_port_ref_caps(self->input);
  const GstClockTime held = self->has_task ? setups_depth(self->setups) * GST_SECOND : 0;
  GstClockTime least = 0, most = 0;
  gboolean live = FALSE;
  int frames = 0, seconds = 1;
  gst_query_parse_latency(query, &live, &least, &most);
  flight_set_live(self->flight, live);
  if (caps)
    gst_structure_get_fraction(gst_caps_get_structure(caps, 0), "framerate", &frames, &seconds);
  g_autoptr(tfcap_program) program = graph_ref_program(self->graph);
  /* It may hold each frame twice. */
  const GstClockTime span = tfcap_program_deinterlaces(program) ? held / 2 : held;
  if (frames > 0 && GST_CLOCK_TIME_IS_VALID(most))
    gst_query_set_latency(query, live, least,
                          most + gst_util_uint64_scale_int(span, seconds, frames));
  return true;
}

static bool answer_allocation(Engine *self, GstQuery *query) {
  const Setup *setup = setups_current(self->setups);
  return setup && input_port_propose_allocation(self->input, &setup->in, setup->program,
                                                self->source, query);
}

QueryResult engine_answer_query(Engine *self, GstPadDirection direction, GstQuery *query) {
  const bool from_upstream = direction == GST_PAD_SINK;
  bool answered = true;
  if (from_upstream && GST_QUERY_IS_SERIALIZED(query)) flight_drain(self->flight);
  switch (GST_QUERY_TYPE(query)) {
  case GST_QUERY_CAPS:
  case GST_QUERY_ACCEPT_CAPS: answered = answer_caps(self, direction, query); break;
  case GST_QUERY_ALLOCATION: answered = from_upstream && answer_allocation(self, query); break;
  case GST_QUERY_POSITION:
    answered = output_port_answer_position(self->output, query) ||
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
    if (!device_answer_context(self->device, query)) return QUERY_NOT_OURS;
    break;
  default: return QUERY_NOT_OURS;
  }
  return answered ? QUERY_ANSWERED : QUERY_FAILED;
}
