/* What GStreamer expects of any filter. */
#include "element/support.h"

#define INVERT "tfcap graph=invert"

static void push(GstHarness *harness, int number) {
  g_assert_cmpint(gst_harness_push(harness, numbered_buffer(GREY_BYTES, number)), ==, GST_FLOW_OK);
}

static void latency_gains_only_room(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device, "appsrc name=in is-live=true format=time min-latency=1000 max-latency=2000 caps=" GREY
              " ! " INVERT " frames-in-flight=3 ! fakesink");
  g_autoptr(GstQuery) before = gst_query_new_latency(), after = gst_query_new_latency();
  GstElement *tfcap = tfcap_in(pipeline);
  GstClockTime least[2], most[2];
  gst_app_src_push_buffer(GST_APP_SRC(child(pipeline, "in")), numbered_buffer(GREY_BYTES, 0));
  gst_app_src_end_of_stream(GST_APP_SRC(child(pipeline, "in")));
  run_to_end(pipeline);
  g_assert_true(gst_pad_peer_query(tfcap->sinkpads->data, before) &&
                gst_pad_query(tfcap->srcpads->data, after));
  gst_query_parse_latency(before, NULL, &least[0], &most[0]);
  gst_query_parse_latency(after, NULL, &least[1], &most[1]);
  g_assert_cmpuint(least[1], ==, least[0]);
  g_assert_cmpuint(most[1], ==, 2000 + 3 * GST_MSECOND);
}

typedef struct {
  GThread *pusher; /* Of the latest buffer. */
  int dawdle_ms;
} Downstream;

static GstPadProbeReturn note_pusher(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info, void *data) {
  Downstream *self = data;
  if (!(info->type & GST_PAD_PROBE_TYPE_BUFFER)) return GST_PAD_PROBE_OK;
  self->pusher = g_thread_self();
  g_usleep((gulong)self->dawdle_ms * 1000);
  return GST_PAD_PROBE_OK;
}

static void pass_one(GstHarness *harness, int number) {
  GstBuffer *in = numbered_buffer(GREY_BYTES, number);
  GST_BUFFER_DURATION(in) = GST_SECOND;
  g_assert_cmpint(gst_harness_push(harness, in), ==, GST_FLOW_OK);
  g_autoptr(GstBuffer) out = gst_harness_pull(harness);
  g_assert_cmpint(first_byte(out), ==, 255 - number % 256);
  g_autoptr(GstQuery) drain = gst_query_new_drain();
  gst_pad_peer_query(harness->srcpad, drain);
}

/* Whether a frame is quick depends on the machine, so a busy one skips the end. */
static void quick_live_frames_stay_on_their_thread(tfcap_device *device) {
  Downstream seen = {0};
  g_autoptr(GstHarness) harness = harness_new(device, "tfcap name=it graph=invert", GREY);
  int number = 0;
  watch_pad(harness->element, "it", "src", note_pusher, &seen);
  for (; number < 30; number++) {
    pass_one(harness, number);
    g_assert_true(seen.pusher != g_thread_self());
  }
  gst_harness_query_latency(harness);
  while (number < 1000 && seen.pusher != g_thread_self()) pass_one(harness, number++);
  if (seen.pusher != g_thread_self()) return g_test_skip("no frames were quick");
  seen.dawdle_ms = 2;
  pass_one(harness, number++);
  pass_one(harness, number++);
  g_assert_true(seen.pusher != g_thread_self());
}

static void late_frames_are_dropped_and_the_next_is_marked(tfcap_device *device) {
  static const int numbers[] = {0, 1, 51, 52};
  g_autoptr(GstHarness) harness = harness_new(device, INVERT, GREY);
  push(harness, 0);
  push(harness, 1);
  gst_harness_push_upstream_event(
      harness, gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, 0, 50 * GST_MSECOND));
  for (int number = 2; number < 5; number++) push(harness, number);
  push(harness, 51);
  push(harness, 52);
  for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
    g_autoptr(GstBuffer) out = gst_harness_pull(harness);
    g_assert_cmpint(first_byte(out), ==, 255 - numbers[i]);
    g_assert_cmpint(GST_BUFFER_IS_DISCONT(out), ==, numbers[i] == 51);
  }
}

static GstPadProbeReturn log_order(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info, void *log) {
  if (info->type & GST_PAD_PROBE_TYPE_BUFFER)
    g_string_append_c(log, 'b');
  else if (GST_EVENT_TYPE(info->data) == GST_EVENT_GAP ||
           GST_EVENT_TYPE(info->data) == GST_EVENT_CUSTOM_DOWNSTREAM)
    g_string_append_c(log, GST_EVENT_TYPE(info->data) == GST_EVENT_GAP ? 'g' : 'e');
  return GST_PAD_PROBE_OK;
}

static void events_and_gaps_keep_their_place(tfcap_device *device) {
  const char *order = "bbbebgbbbbbbbeebbgb";
  g_autoptr(GString) log = g_string_new(NULL);
  g_autoptr(GstHarness) harness = harness_new(device, INVERT " name=t", GREY);
  watch_pad(harness->element, "t", "src", log_order, log);
  for (int i = 0; order[i]; i++) {
    GstBuffer *gap = order[i] == 'g' ? gst_buffer_new() : NULL;
    if (order[i] == 'b') push(harness, i);
    if (order[i] == 'e')
      gst_harness_push_event(
          harness, gst_event_new_custom(GST_EVENT_CUSTOM_DOWNSTREAM, gst_structure_new_empty("e")));
    if (!gap) continue;
    GST_BUFFER_PTS(gap) = 0;
    GST_BUFFER_FLAG_SET(gap, GST_BUFFER_FLAG_GAP);
    g_assert_cmpint(gst_harness_push(harness, gap), ==, GST_FLOW_OK);
  }
  g_autoptr(GstQuery) drain = gst_query_new_drain();
  gst_pad_peer_query(harness->srcpad, drain);
  g_assert_cmpstr(log->str, ==, order);
}

static GstBuffer *marked_through(tfcap_device *device, const char *description) {
  g_autoptr(GstHarness) harness = harness_new(device, description, GREY);
  g_autoptr(GstCaps) clock = gst_caps_new_empty_simple("timestamp/x-test");
  GstBuffer *in = numbered_buffer(GREY_BYTES, 3);
  GST_BUFFER_OFFSET(in) = 77;
  GST_BUFFER_FLAG_SET(in, GST_BUFFER_FLAG_MARKER | GST_BUFFER_FLAG_DISCONT);
  gst_buffer_add_reference_timestamp_meta(in, clock, 99, 1);
  gst_buffer_add_video_region_of_interest_meta(in, "face", 1, 2, 4, 4);
  GstBuffer *out = gst_harness_push_and_pull(harness, in);
  g_assert_true(out->pts == 3 * GST_MSECOND && out->duration == GST_MSECOND && out->offset == 77);
  g_assert_true(GST_BUFFER_FLAG_IS_SET(out, GST_BUFFER_FLAG_MARKER) && GST_BUFFER_IS_DISCONT(out));
  g_assert_cmpuint(gst_buffer_get_reference_timestamp_meta(out, clock)->timestamp, ==, 99);
  return out;
}

static void timestamps_flags_and_metas_are_kept(tfcap_device *device) {
  g_autoptr(GstBuffer) same = marked_through(device, INVERT),
                       moved = marked_through(device, "tfcap graph=flip");
  g_autoptr(GstBuffer) doubled = marked_through(device, "tfcap ! video/x-raw,width=16 ! identity");
  g_assert_cmpuint(gst_buffer_get_video_region_of_interest_meta(same)->w, ==, 4);
  g_assert_cmpuint(gst_buffer_get_video_region_of_interest_meta(doubled)->w, ==, 8);
  g_assert_cmpuint(gst_buffer_get_video_region_of_interest_meta(moved)->x, ==, 3);
}

static void nothing_to_do_is_passthrough(tfcap_device *device) {
  g_autoptr(GstHarness) harness = harness_new(device, "tfcap", GREY);
  static const char *const graphs[] = {NULL, "invert", "in", "invert", NULL};
  for (size_t i = 0; i < G_N_ELEMENTS(graphs); i++) {
    g_object_set(tfcap_in(harness->element), "graph", graphs[i], NULL);
    g_autoptr(GstBuffer) in = numbered_buffer(GREY_BYTES, 1);
    if (i == 1) GST_BUFFER_FLAG_SET(in, GST_BUFFER_FLAG_DISCONT);
    g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, gst_buffer_ref(in));
    g_assert_cmpint(gst_buffer_peek_memory(out, 0) == gst_buffer_peek_memory(in, 0), ==,
                    i % 2 == 0);
    g_assert_cmpint(GST_BUFFER_IS_DISCONT(out), ==, i == 1);
    g_assert_cmpint(first_byte(out), ==, i % 2 ? 254 : 1);
  }
}

static void downstream_can_ask_for_other_caps(tfcap_device *device) {
  g_autoptr(GstHarness) harness = harness_new(device, "tfcap ! capsfilter name=wish", GREY);
  for (int i = 0; i < 60; i++) {
    int width = 4 + i / 5 % 3 * 4;
    g_autoptr(GstCaps) caps = gst_caps_new_simple("video/x-raw", "width", G_TYPE_INT, width, NULL);
    if (i % 5 == 0) g_object_set(child(harness->element, "wish"), "caps", caps, NULL);
    g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, numbered_buffer(GREY_BYTES, i));
    g_assert_cmpint(first_byte(out), ==, i);
    g_assert_cmpuint(gst_buffer_get_size(out), ==, (gsize)width * width);
  }
}

/* The sink then blocks, with frames waiting behind it. */
static void prerolls_and_stops_while_blocked(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device, "videotestsrc ! " GREY " ! " INVERT " ! fakesink");
  gint64 position = -1;
  gst_element_set_state(pipeline, GST_STATE_PAUSED);
  g_assert_cmpint(gst_element_get_state(pipeline, NULL, NULL, PATIENCE), ==,
                  GST_STATE_CHANGE_SUCCESS);
  g_assert_true(
      gst_element_seek_simple(pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, GST_SECOND));
  g_assert_cmpint(gst_element_get_state(pipeline, NULL, NULL, PATIENCE), ==,
                  GST_STATE_CHANGE_SUCCESS);
  g_assert_true(
      gst_pad_query_position(tfcap_in(pipeline)->srcpads->data, GST_FORMAT_TIME, &position));
  g_assert_cmpint(position, ==, GST_SECOND + GST_MSECOND);
}

static void a_refusal_reaches_the_bus(tfcap_device *device) {
  static const char *const cases[][2] = {
      {"", "! identity error-after=5 ! fakesink"}, {"", ""}, {"num-buffers=1", ""}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Pipeline) pipeline = pipeline_new(
        device, "videotestsrc %s ! " GREY " ! " INVERT " %s", cases[i][0], cases[i][1]);
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    g_autoptr(GstMessage) error =
        gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), PATIENCE, GST_MESSAGE_ERROR);
    g_assert_nonnull(error);
  }
}

static GstPadProbeReturn answer_eos(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info,
                                    void *unused G_GNUC_UNUSED) {
  if (!(info->type & GST_PAD_PROBE_TYPE_BUFFER) || GST_BUFFER_PTS(info->data) != 0)
    return GST_PAD_PROBE_OK;
  gst_buffer_unref(info->data);
  GST_PAD_PROBE_INFO_FLOW_RETURN(info) = GST_FLOW_EOS;
  return GST_PAD_PROBE_HANDLED;
}

static void the_end_of_a_segment_does_not_end_the_next(tfcap_device *device) {
  g_autoptr(GstHarness) harness = harness_new(device, INVERT " name=t", GREY);
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  watch_pad(harness->element, "t", "src", answer_eos, NULL);
  gst_harness_push(harness, numbered_buffer(GREY_BYTES, 0));
  g_assert_true(gst_harness_push_event(harness, gst_event_new_segment(&segment)));
  push(harness, 1);
}

static void is_playbins_video_filter(tfcap_device *device) {
  const char *path = test_file("clip.avi", "");
  g_autoptr(Pipeline) writer =
      pipeline_new(device,
                   "videotestsrc num-buffers=20 pattern=black ! "
                   "video/x-raw,format=I420,width=64,height=48 ! avimux ! filesink location=\"%s\"",
                   path);
  run_to_end(writer);
  gst_element_set_state(writer, GST_STATE_NULL);
  g_autofree char *uri = gst_filename_to_uri(path, NULL);
  g_autoptr(Pipeline) player = pipeline_new(device, "playbin");
  GstElement *filter = gst_element_factory_make("tfcap", NULL),
             *sink = gst_element_factory_make("fakesink", NULL);
  g_autoptr(GstSample) last = NULL;
  g_object_set(filter, "backend", tfcap_device_backend(device), "graph", "invert", NULL);
  g_object_set(player, "uri", uri, "video-filter", filter, "video-sink", sink, NULL);
  run_to_end(player);
  g_object_get(sink, "last-sample", &last, NULL);
  g_assert_cmpint(first_byte(gst_sample_get_buffer(last)), ==, 235);
  g_assert_cmpuint(stat_of(filter, "frames"), ==, 20);
}

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_test("latency-gains-only-room", latency_gains_only_room);
  add_test("quick-live-frames-stay-on-their-thread", quick_live_frames_stay_on_their_thread);
  add_test("late-frames-are-dropped", late_frames_are_dropped_and_the_next_is_marked);
  add_test("events-and-gaps-keep-their-place", events_and_gaps_keep_their_place);
  add_test("timestamps-flags-and-metas-are-kept", timestamps_flags_and_metas_are_kept);
  add_test("nothing-to-do-is-passthrough", nothing_to_do_is_passthrough);
  add_test("downstream-can-ask-for-other-caps", downstream_can_ask_for_other_caps);
  add_test("prerolls-and-stops-while-blocked", prerolls_and_stops_while_blocked);
  add_test("a-refusal-reaches-the-bus", a_refusal_reaches_the_bus);
  add_test("the-end-of-a-segment-does-not-end-the-next",
           the_end_of_a_segment_does_not_end_the_next);
  add_test("is-playbins-video-filter", is_playbins_video_filter);
  return g_test_run();
}
