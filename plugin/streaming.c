/* Buffers, events and queries. GstBaseTransform negotiates and prepares each output; the frame is
 * launched here, and flight.c pushes it when it is done. */
#include "array_caps.h"
#include "element.h"
#include "regions.h"

gboolean activate_source(GstPad *pad G_GNUC_UNUSED, GstObject *parent, GstPadMode mode,
                         gboolean active) {
  return mode == GST_PAD_MODE_PUSH && flight_set_active(&GST_TFCAP(parent)->flight, active);
}

/* An empty buffer that only marks time has no picture to filter. */
static GstFlowReturn pass_gap(GstTfcap *self, GstBuffer *buffer) {
  if (GST_BUFFER_PTS_IS_VALID(buffer) && flight_drain(&self->flight))
    gst_pad_push_event(GST_BASE_TRANSFORM_SRC_PAD(self),
                       gst_event_new_gap(GST_BUFFER_PTS(buffer), GST_BUFFER_DURATION(buffer)));
  gst_buffer_unref(buffer);
  return GST_FLOW_OK;
}

static GstFlowReturn submit_input_buffer(GstBaseTransform *transform, gboolean unused G_GNUC_UNUSED,
                                         GstBuffer *buffer) {
  GstTfcap *self = GST_TFCAP(transform);
  gst_tfcap_follow_program(self);
  gst_tfcap_follow_context(self, buffer);
  if (gst_pad_needs_reconfigure(transform->srcpad)) flight_drain(&self->flight);
  GstFlowReturn flow = flight_state(&self->flight);
  if (flow != GST_FLOW_OK) {
    gst_buffer_unref(buffer);
    return flow;
  }
  if (GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_GAP) && gst_buffer_get_size(buffer) == 0)
    return pass_gap(self, buffer);
  /* The base class would report a discontinuity for ever, because it never sees a push. */
  bool discont = GST_BUFFER_IS_DISCONT(buffer);
  flow = gst_tfcap_base_class->submit_input_buffer(transform, discont, buffer);
  if (flow == GST_FLOW_NOT_NEGOTIATED && !gst_pad_has_current_caps(transform->sinkpad)) {
    g_autoptr(GError) error =
        g_error_new_literal(GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
                            "the graph takes pictures, and the buffers have no caps");
    flight_fail(&self->flight, error);
  }
  if (flow == GST_FLOW_NOT_NEGOTIATED && flight_state(&self->flight) != GST_FLOW_OK)
    flow = flight_state(&self->flight);
  self->dropped = self->dropped || flow == GST_BASE_TRANSFORM_FLOW_DROPPED;
  self->discont = self->discont || self->dropped || discont;
  return flow;
}

static tfcap_frame describe_frame(GstTfcap *self, GstBuffer *in, Frame *flying) {
  const GstSegment *segment = &GST_BASE_TRANSFORM(self)->segment;
  bool timed = segment->format == GST_FORMAT_TIME;
  GstClockTime time = timed
                          ? gst_segment_to_stream_time(segment, GST_FORMAT_TIME, GST_BUFFER_PTS(in))
                          : GST_BUFFER_PTS(in);
  flying->stream_time = time;
  flying->running_time =
      timed ? gst_segment_to_running_time(segment, GST_FORMAT_TIME, GST_BUFFER_PTS(in))
            : GST_CLOCK_TIME_NONE;
  tfcap_frame frame = {sizeof frame, .number = (int)(self->frame_number & G_MAXINT)};
  if (GST_CLOCK_TIME_IS_VALID(time)) {
    frame.time = (double)time / GST_SECOND;
    gst_tfcap_sync_children(self, time, self->new_program);
    self->new_program = false;
  }
  if (self->discont) frame.flags |= TFCAP_FRAME_DISCONT;
  if (self->in.info.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
      !GST_BUFFER_FLAG_IS_SET(in, GST_VIDEO_BUFFER_FLAG_INTERLACED))
    frame.flags |= TFCAP_FRAME_PROGRESSIVE;
  return frame;
}

/* `out` is NULL if the input itself goes out. */
static bool launch(GstTfcap *self, Frame *flying, GstBuffer *in, GstBuffer *out, GError **error) {
  tfcap_frame frame = describe_frame(self, in, flying);
  g_autoptr(GArray) regions = self->takes_regions ? regions_of(in, &self->in, error) : NULL;
  if ((self->takes_regions && !regions) ||
      !mapping_open(&flying->in_map, in, GST_MAP_READ, &self->in, self->device, frame.in, error) ||
      (out && !mapping_open(&flying->out_map, out, GST_MAP_WRITE, &self->out, self->device,
                            frame.out, error)))
    return false;
  frame.arrays = regions ? (const tfcap_array *)regions->data : NULL;
  frame.num_arrays = regions ? regions->len : 0;
  const tfcap_plane *result = out ? frame.out : frame.in;
  flying->device_pointer = result->memory == TFCAP_MEMORY_DEVICE ? result->data : NULL;
  flying->made = self->out.media;
  tfcap_stream streams[2];
  frame.wait_for = streams;
  if (flying->in_map.on_device) frame.num_wait_for += cuda_buffer_pending(in, &streams[0]);
  if (flying->out_map.on_device)
    frame.num_wait_for += cuda_buffer_pending(out, &streams[frame.num_wait_for]);
  tfcap_status status = tfcap_filter_output(self->filter, frame.in[0].bytes, &flying->made);
  if (status == TFCAP_OK) status = tfcap_filter_submit(self->filter, &frame);
  return status == TFCAP_OK || set_library_error(error, status);
}

static GstFlowReturn transform_frame(GstBaseTransform *transform, GstBuffer *in, GstBuffer *out) {
  GstTfcap *self = GST_TFCAP(transform);
  g_autoptr(GError) error = NULL;
  Frame *flying = NULL;
  GstFlowReturn flow = flight_reserve(&self->flight, self->depth, &flying);
  if (flow != GST_FLOW_OK) return flow;
  flying->follows_drop = self->dropped;
  if (!launch(self, flying, in, out, &error)) {
    mapping_close(&flying->in_map);
    mapping_close(&flying->out_map);
    return flight_fail(&self->flight, error);
  }
  flying->filter = self->filter;
  flying->in = out ? gst_buffer_ref(in) : NULL;
  self->frame_number++;
  self->discont = self->dropped = false;
  return GST_FLOW_OK;
}

/* Not left to the base class, which would add a discontinuity that has long been pushed. */
static GstFlowReturn pass_through(GstTfcap *self, GstBuffer *buffer) {
  Frame idle = {.out = buffer, .follows_drop = self->dropped};
  self->dropped = false;
  gst_tfcap_finish_frame(GST_ELEMENT(self), &idle);
  return gst_pad_push(GST_BASE_TRANSFORM_SRC_PAD(self), idle.out);
}

static GstFlowReturn generate_output(GstBaseTransform *transform, GstBuffer **out) {
  GstTfcap *self = GST_TFCAP(transform);
  /* A failure while caps were renegotiated for this very buffer leaves nothing to run it. */
  GstFlowReturn flow = flight_state(&self->flight);
  if (flow != GST_FLOW_OK) gst_clear_buffer(&transform->queued_buf);
  if (flow == GST_FLOW_OK) flow = gst_tfcap_base_class->generate_output(transform, out);
  if (*out && gst_base_transform_is_passthrough(transform)) {
    if (!self->filter) return pass_through(self, g_steal_pointer(out));
    flow = transform_frame(transform, *out, NULL);
  }
  if (flow != GST_FLOW_OK) {
    gst_clear_buffer(out);
    return flow;
  }
  if (*out) flight_add(&self->flight, g_steal_pointer(out));
  flow = flight_take_flow(&self->flight);
  self->flow_passed = self->flow_passed || flow != GST_FLOW_OK;
  return flow;
}

/* A refusal of the last frames has no later buffer to carry it upstream. */
static void report_last_flow(GstTfcap *self) {
  GstFlowReturn flow = flight_take_flow(&self->flight);
  if (!self->flow_passed && (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED))
    GST_ELEMENT_FLOW_ERROR(self, flow);
}

static bool downstream_takes(GstTfcap *self, GstEvent *event) {
  g_autoptr(GstCaps) current = gst_pad_get_current_caps(GST_BASE_TRANSFORM_SINK_PAD(self));
  g_autoptr(GError) error = NULL;
  GstCaps *caps = NULL;
  gst_event_parse_caps(event, &caps);
  /* Caps that are the same again do not reach set_caps, so a new program waits for the buffer. */
  if (!current || !gst_caps_is_equal(current, caps)) gst_tfcap_adopt_program(self);
  g_autoptr(tfcap_program) program = gst_tfcap_ref_program(self);
  if (!gst_tfcap_choose_output(self, program, caps, NULL, &error))
    flight_fail(&self->flight, error);
  return !error;
}

/* A source such as filesrc sends no caps, and a graph that takes an array needs none. */
static void assume_bytes(GstTfcap *self) {
  GstPad *pad = GST_BASE_TRANSFORM_SINK_PAD(self);
  g_autoptr(tfcap_program) program = gst_tfcap_ref_program(self);
  if (gst_pad_has_current_caps(pad) || !array_input_type(program)) return;
  g_autoptr(GstCaps) bytes = gst_caps_new_empty_simple(CAPS_BYTES);
  gst_pad_send_event(pad, gst_event_new_caps(bytes));
}

static gboolean sink_event(GstBaseTransform *transform, GstEvent *event) {
  GstTfcap *self = GST_TFCAP(transform);
  if (GST_EVENT_IS_SERIALIZED(event)) flight_drain(&self->flight);
  switch (GST_EVENT_TYPE(event)) {
  case GST_EVENT_FLUSH_START: flight_flush(&self->flight); break;
  case GST_EVENT_FLUSH_STOP:
    flight_resume(&self->flight);
    self->discont = true;
    self->dropped = self->flow_passed = false;
    break;
  case GST_EVENT_STREAM_START: flight_forget_eos(&self->flight); break;
  case GST_EVENT_SEGMENT:
    flight_forget_eos(&self->flight);
    assume_bytes(self);
    break;
  case GST_EVENT_EOS: report_last_flow(self); break;
  case GST_EVENT_CAPS:
    if (downstream_takes(self, event)) break;
    gst_event_unref(event);
    return TRUE;
  default: break;
  }
  /* While the element stops, upstream would turn a refusal into an error. */
  return gst_tfcap_base_class->sink_event(transform, event) ||
         !gst_pad_is_active(transform->srcpad);
}

static bool answer_position(GstTfcap *self, GstQuery *query) {
  GstFormat format = GST_FORMAT_UNDEFINED;
  GstClockTime position = flight_position(&self->flight);
  g_autoptr(GstEvent) event =
      gst_pad_get_sticky_event(GST_BASE_TRANSFORM_SRC_PAD(self), GST_EVENT_SEGMENT, 0);
  const GstSegment *segment = NULL;
  gst_query_parse_position(query, &format, NULL);
  if (event) gst_event_parse_segment(event, &segment);
  GST_OBJECT_LOCK(self);
  bool filters = self->filter;
  GST_OBJECT_UNLOCK(self);
  if (!filters || format != GST_FORMAT_TIME || !segment || segment->format != format) return false;
  if (GST_CLOCK_TIME_IS_VALID(position))
    position = gst_segment_to_stream_time(segment, format, MIN(position, segment->stop));
  if (!GST_CLOCK_TIME_IS_VALID(position)) return false;
  gst_query_set_position(query, format, (gint64)position);
  return true;
}

/* A frame goes out as soon as it is done, so the least latency stays. The element can hold some. */
static void add_buffering(GstTfcap *self, GstQuery *query) {
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(GST_BASE_TRANSFORM_SINK_PAD(self));
  GstClockTime least = 0, most = 0;
  gboolean live = FALSE;
  int frames = 0, seconds = 1;
  GST_OBJECT_LOCK(self);
  guint depth = self->filter ? self->depth : 0;
  GST_OBJECT_UNLOCK(self);
  gst_query_parse_latency(query, &live, &least, &most);
  flight_set_live(&self->flight, live);
  if (caps)
    gst_structure_get_fraction(gst_caps_get_structure(caps, 0), "framerate", &frames, &seconds);
  if (frames > 0 && GST_CLOCK_TIME_IS_VALID(most))
    gst_query_set_latency(query, live, least,
                          most + gst_util_uint64_scale_int(depth * GST_SECOND, seconds, frames));
}

static gboolean query(GstBaseTransform *transform, GstPadDirection direction, GstQuery *asked) {
  GstTfcap *self = GST_TFCAP(transform);
  if (direction == GST_PAD_SINK && GST_QUERY_IS_SERIALIZED(asked)) flight_drain(&self->flight);
  if (direction == GST_PAD_SRC && GST_QUERY_TYPE(asked) == GST_QUERY_SCHEDULING) {
    gst_query_add_scheduling_mode(asked, GST_PAD_MODE_PUSH);
    return TRUE;
  }
  if (GST_QUERY_TYPE(asked) == GST_QUERY_POSITION)
    return answer_position(self, asked) ||
           gst_pad_peer_query(direction == GST_PAD_SRC ? transform->sinkpad : transform->srcpad,
                              asked);
  if (GST_QUERY_TYPE(asked) == GST_QUERY_CONTEXT && gst_tfcap_answer_context(self, asked))
    return TRUE;
  if (!gst_tfcap_base_class->query(transform, direction, asked)) return FALSE;
  if (direction == GST_PAD_SRC && GST_QUERY_TYPE(asked) == GST_QUERY_LATENCY)
    add_buffering(self, asked);
  return TRUE;
}

void install_streaming(GstBaseTransformClass *klass) {
  klass->submit_input_buffer = submit_input_buffer;
  klass->generate_output = generate_output;
  klass->transform = transform_frame;
  klass->sink_event = sink_event;
  klass->query = query;
}
