/* Frames in flight, events, and statistics. */
#include "element/support.h"

#define COPY "tfcap graph=pixel{}"

static void pull_numbered(GstHarness *harness, int number) {
  g_autoptr(GstBuffer) out = gst_harness_pull(harness);
  g_assert_cmpint(first_byte(out), ==, number % 256);
  g_assert_cmpuint(GST_BUFFER_PTS(out), ==, (guint64)number * GST_MSECOND);
}

static void push_numbered(GstHarness *harness, int first, int count) {
  for (int i = first; i < first + count; i++)
    g_assert_cmpint(gst_harness_push(harness, numbered_buffer(GREY_BYTES, i)), ==, GST_FLOW_OK);
}

static void a_frame_never_waits_for_the_next(tfcap_device *device) {
  g_autoptr(GstHarness) harness = harness_new(device, COPY " frames-in-flight=16", GREY);
  for (int i = 0; i < 100; i++) {
    push_numbered(harness, i, 1);
    pull_numbered(harness, i);
  }
}

static void end_of_stream_comes_after_every_frame(tfcap_device *device) {
  for (int depth = 1; depth <= 16; depth += 5) {
    g_autofree char *description = g_strdup_printf(COPY " frames-in-flight=%d", depth);
    g_autoptr(GstHarness) harness = harness_new(device, description, GREY);
    push_numbered(harness, 0, 300);
    g_assert_true(gst_harness_push_event(harness, gst_event_new_eos()));
    g_assert_cmpuint(gst_harness_buffers_in_queue(harness), ==, 300);
    for (int i = 0; i < 300; i++) pull_numbered(harness, i);
  }
}

static void a_flush_drops_what_is_in_flight(tfcap_device *device) {
  g_autoptr(GstHarness) harness = harness_new(device, COPY, GREY);
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  for (int round = 0; round < 50; round++) {
    push_numbered(harness, 0, round % 7);
    g_assert_true(gst_harness_push_event(harness, gst_event_new_flush_start()));
    g_assert_cmpint(gst_harness_push(harness, numbered_buffer(GREY_BYTES, 0)), ==,
                    GST_FLOW_FLUSHING);
    g_assert_true(gst_harness_push_event(harness, gst_event_new_flush_stop(TRUE)));
    while (gst_harness_buffers_in_queue(harness)) gst_buffer_unref(gst_harness_pull(harness));
    g_assert_true(gst_harness_push_event(harness, gst_event_new_segment(&segment)));
    push_numbered(harness, 100, 1);
    pull_numbered(harness, 100);
  }
}

static void each_frame_is_one_launch(tfcap_device *device) {
  const int frames = rounds(device, 1000, 10000);
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device,
                   "videotestsrc num-buffers=%d ! video/x-raw,format=NV12,width=64,height=48 ! "
                   "tfcap frames-in-flight=3 "
                   "graph=\"blur(2) | pixel{ c.r = 1 - c.r; } | scale(32, 24)\" ! "
                   "video/x-raw,format=RGBA ! fakesink",
                   frames);
  run_to_end(pipeline);
  gst_element_set_state(pipeline, GST_STATE_NULL);
  GstElement *tfcap = tfcap_in(pipeline);
  g_assert_cmpuint(stat_of(tfcap, "frames"), ==, frames);
  g_assert_cmpuint(stat_of(tfcap, "launches"), ==, frames);
  g_assert_cmpuint(stat_of(tfcap, "instantiations"), ==, 3);
  /* Each frame in flight also switches off the three kernels that only its first frame needs. */
  g_assert_cmpuint(stat_of(tfcap, "node-updates"), ==, 2 * (guint64)(frames - 3) + (guint64)3 * 3);
  g_assert_cmpuint(stat_of(tfcap, "staged-copies"), ==, 0);
  g_assert_cmpuint(stat_of(tfcap, "kernels"), ==, 2);
  g_assert_cmpuint(stat_of(tfcap, "gpu-time"), >, 0);
}

static void reads_a_graph_file(tfcap_device *device) {
  const char *path =
      test_file("graph", "\xef\xbb\xbf# Brighter.\r\npixel{ c = c + 1 / 255.0f; }\r\n");
  g_autofree char *description = g_strdup_printf("tfcap graph-file=\"%s\"", path);
  g_autoptr(GstHarness) harness = harness_new(device, description, GREY);
  g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, numbered_buffer(GREY_BYTES, 7));
  g_assert_cmpint(first_byte(out), ==, 8);
}

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_test("a-frame-never-waits-for-the-next", a_frame_never_waits_for_the_next);
  add_test("end-of-stream-comes-after-every-frame", end_of_stream_comes_after_every_frame);
  add_test("a-flush-drops-what-is-in-flight", a_flush_drops_what_is_in_flight);
  add_test("each-frame-is-one-launch", each_frame_is_one_launch);
  add_test("reads-a-graph-file", reads_a_graph_file);
  return g_test_run();
}
