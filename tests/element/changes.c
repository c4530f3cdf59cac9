/* Changes while playing that must neither spoil frames nor stop the stream. */
#include "element/support.h"

#include <gst/controller/controller.h>

#define RGBA "video/x-raw,format=RGBA,width=20,height=10,framerate=30/1"

static void assert_level(GstHarness *harness, int number, int expected) {
  g_autoptr(GstBuffer) out =
      gst_harness_push_and_pull(harness, numbered_buffer(GREY_BYTES, number));
  g_assert_cmpint(first_byte(out), ==, expected);
}

/* Upstream still pads and crops, as it was told that it could. */
static void passthrough_keeps_the_standard_layout(tfcap_device *device) {
  static const char *const graphs[] = {"", "mean | report; in", "in"};
  for (guint i = 0; i < 2 * G_N_ELEMENTS(graphs); i++) {
    const bool crops = i % 2;
    g_autoptr(GstHarness) harness = harness_new(device, "tfcap graph=invert", RGBA);
    const frame *whole = frame_new(media_of("RGBA", crops ? 30 : 20, crops ? 14 : 10), 12, i);
    frame seen = *whole;
    seen.media = media_of("RGBA", 20, 10);
    seen.planes->data = whole->data + (crops ? 3 * whole->planes->stride + 20 : 0);
    for (int n = 0; n < 3; n++) {
      GstBuffer *in = buffer_of(whole, NULL, 0);
      if (crops) add_crop(in, 5, 3, 20, 10);
      if (n == 1) g_object_set(tfcap_in(harness->element), "graph", graphs[i / 2], NULL);
      g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, in);
      g_autoptr(GstCaps) caps = gst_pad_get_current_caps(harness->sinkpad);
      const frame result = frame_of(out, caps);
      g_assert_cmpuint(gst_buffer_get_size(out), ==, result.bytes);
      g_assert_null(gst_buffer_get_video_crop_meta(out));
      if (n > 0) assert_picture(&result, frame_decode(&seen), 0.01);
    }
  }
}

static void padding_passes_to_those_who_read_it(tfcap_device *device) {
  g_autoptr(GstHarness) harness = harness_new(device, "tfcap", RGBA);
  gst_harness_add_propose_allocation_meta(harness, GST_VIDEO_META_API_TYPE, NULL);
  g_autoptr(GstBuffer) in = buffer_of(frame_new(media_of("RGBA", 20, 10), 12, 1), NULL, 0),
                       out = gst_harness_push_and_pull(harness, gst_buffer_ref(in));
  g_assert_true(gst_buffer_peek_memory(out, 0) == gst_buffer_peek_memory(in, 0));
  g_assert_cmpint(gst_buffer_get_video_meta(out)->stride[0], ==, 92);
}

static GstPadProbeReturn pass_from_third_frame(GstPad *pad, GstPadProbeInfo *info, void *seen) {
  if (info->type & GST_PAD_PROBE_TYPE_BUFFER && ++*(int *)seen == 3)
    g_object_set(GST_PAD_PARENT(pad), "graph", "", NULL);
  return GST_PAD_PROBE_OK;
}

static void a_decoders_padding_never_reaches_a_file(tfcap_device *device) {
  enum { FRAMES = 12, LUMA = 72 * 40, BYTES = LUMA * 3 / 2 };
  const char *path = test_file("out.yuv", "");
  g_autofree char *written = NULL;
  gsize bytes = 0;
  int seen = 0;
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device,
      "videotestsrc num-buffers=%d pattern=white ! video/x-raw,format=I420,width=72,height=40 ! "
      "avenc_mpeg4 ! avdec_mpeg4 ! tfcap name=t graph=invert ! filesink location=\"%s\"",
      FRAMES, path);
  watch_pad(pipeline, "t", "sink", pass_from_third_frame, &seen);
  run_to_end(pipeline);
  g_assert_true(g_file_get_contents(path, &written, &bytes, NULL));
  g_assert_cmpuint(bytes, ==, (gsize)FRAMES * BYTES);
  for (gsize i = 0; i < bytes; i++) {
    const int expected = i % BYTES >= LUMA ? 128 : i / BYTES < 2 ? 16 : 235;
    g_assert_cmpint(ABS((guint8)written[i] - expected), <=, 2);
  }
}

static void a_crop_past_the_edge_goes_on(tfcap_device *device) {
  g_autoptr(GstHarness) harness = harness_new(device, "tfcap graph=crop(0,0,10,10)", RGBA);
  GstElement *tfcap = tfcap_in(harness->element);
  give_bus(harness);
  for (int step = 0; step < 6; step++) {
    const int width = step < 3 ? 20 : 18, height = step < 5 ? 10 : 6;
    if (step == 1) gst_child_proxy_set(GST_CHILD_PROXY(tfcap), "crop::x", 14, NULL);
    if (step == 2) gst_harness_push_upstream_event(harness, gst_event_new_reconfigure());
    if (step == 4) {
      gst_element_set_state(harness->element, GST_STATE_READY);
      gst_harness_play(harness);
      gst_harness_push_event(harness, gst_event_new_stream_start("again"));
    }
    if (step == 3 || step == 4) gst_harness_set_src_caps_str(harness, RGBA ",width=18");
    if (step == 5) gst_child_proxy_set(GST_CHILD_PROXY(tfcap), "crop::height", height, NULL);
    const frame *in = frame_new(media_of("RGBA", width, 10), 0, (guint)step);
    const image *whole = frame_decode(in);
    image *expected = image_new(10, height);
    FOR_PIXELS(expected, x, y) {
      memcpy(image_at(expected, x, y), image_at(whole, MIN(x + (step ? 14 : 0), width - 1), y),
             4 * sizeof(double));
    }
    assert_converts(harness, buffer_of(in, NULL, 0), expected);
    assert_no_complaint(harness->element);
  }
}

static void a_value_that_breaks_a_rule_is_refused(tfcap_device *device) {
  g_autoptr(GstHarness) harness =
      harness_new(device, "tfcap graph=\"histogram(4, high=0.5) | report; in\"", GREY);
  GstChildProxy *tfcap = GST_CHILD_PROXY(tfcap_in(harness->element));
  double low = 1;
  give_bus(harness);
  assert_level(harness, 1, 1);
  gst_child_proxy_set(tfcap, "histogram::low", 0.75, NULL);
  assert_warning(harness->element, "The graph stays as it was: *low must be below high");
  gst_child_proxy_get(tfcap, "histogram::low", &low, NULL);
  g_assert_cmpfloat(low, ==, 0);
  gst_child_proxy_set(tfcap, "histogram::high", 1.0, "histogram::low", 0.75, NULL);
  assert_level(harness, 2, 2);
  assert_no_complaint(harness->element);
}

static void a_control_that_breaks_a_rule_gets_one_warning(tfcap_device *device) {
  g_autoptr(GstHarness) harness =
      harness_new(device, "tfcap graph=\"histogram(4, high=0.5) | report; in\"", GREY);
  g_autoptr(GObject) stage =
      gst_child_proxy_get_child_by_name(GST_CHILD_PROXY(tfcap_in(harness->element)), "histogram");
  g_autoptr(GstControlSource) ramp = gst_interpolation_control_source_new();
  g_object_set(ramp, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  for (guint end = 0; end < 2; end++)
    gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(ramp),
                                       end * (20 * GST_MSECOND), end);
  gst_object_add_control_binding(
      GST_OBJECT(stage), gst_direct_control_binding_new_absolute(GST_OBJECT(stage), "low", ramp));
  give_bus(harness);
  for (int n = 0; n < 30; n++) assert_level(harness, n, n);
  assert_warning(harness->element, "*low must be below high");
  assert_no_complaint(harness->element);
}

static void a_trial_finds_what_would_stop_the_stream(tfcap_device *device) {
  static const char *const cases[][3] = {
      {"optimizer=linear fuse=false", "mix(flip, invert)", "*linear*"},
      {"optimizer=linear", "mean | report; invert", "*linear*"},
      {"frames-in-flight=16", "scale(512, 512)", "*device memory*"},
      {"frames-in-flight=16 fuse=false", "scale(200, 200) | flip | scale(8, 8)", "*device memory*"},
      {"", "extra(float32[4]) | report; in", "*a buffer brings no array*"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *description = g_strconcat("tfcap graph=invert ", cases[i][0], NULL);
    g_setenv("TFCAP_MAX_DEVICE_MIB", "2", TRUE);
    g_autoptr(GstHarness) harness = harness_new(device, description, GREY);
    give_bus(harness);
    assert_level(harness, 1, 254);
    g_object_set(tfcap_in(harness->element), "graph", cases[i][1], NULL);
    assert_warning(harness->element, cases[i][2]);
    for (int n = 2; n < 20; n++) assert_level(harness, n, 255 - n);
    assert_no_complaint(harness->element);
    g_unsetenv("TFCAP_MAX_DEVICE_MIB");
  }
}

typedef struct {
  GstElement *tfcap;
  int stops; /* Atomic. */
} asker;

static void *ask_for_caps(void *data) {
  asker *self = data;
  g_autoptr(GstCaps) input = gst_caps_from_string(GREY);
  while (!g_atomic_int_get(&self->stops)) {
    g_autoptr(GstCaps) taken = gst_pad_query_caps(self->tfcap->sinkpads->data, input),
                       given = gst_pad_query_caps(self->tfcap->srcpads->data, NULL);
    g_assert_false(gst_caps_is_empty(taken) || gst_caps_is_empty(given));
    g_assert_true(gst_pad_query_accept_caps(self->tfcap->sinkpads->data, input));
  }
  return NULL;
}

/* These graphs give different caps, so an answer that mixed two of them would be empty. */
static void one_graph_answers_a_whole_query(tfcap_device *device) {
  static const char *const graphs[] = {"scale(4, 4)", "invert | invert", "tensor(nhwc, uint8)", ""};
  g_autoptr(GstHarness) harness =
      harness_new(device, "identity ! input-selector ! tfcap ! identity", GREY);
  asker other = {tfcap_in(harness->element)};
  GThread *thread = g_thread_new(NULL, ask_for_caps, &other);
  for (int n = 0; n < 200; n++) {
    g_object_set(other.tfcap, "graph", graphs[n % 4], NULL);
    assert_level(harness, n, n);
  }
  g_atomic_int_set(&other.stops, true);
  g_thread_join(thread);
}

static void note_added(GObject *tfcap G_GNUC_UNUSED, GObject *stage G_GNUC_UNUSED,
                       const char *label, GString *log) {
  g_string_append_printf(log, "+%s ", label);
}

static void replace_graph(GObject *tfcap, GObject *stage G_GNUC_UNUSED, const char *label,
                          GString *log) {
  g_string_append_printf(log, "-%s ", label);
  if (g_str_equal(label, "flip")) g_object_set(tfcap, "graph", "invert", NULL);
}

static void a_signal_handler_may_set_the_graph(tfcap_device *device) {
  g_autoptr(GString) log = g_string_new(NULL);
  g_autoptr(GstHarness) harness = harness_new(device, "tfcap graph=flip|pad", GREY);
  GstElement *tfcap = tfcap_in(harness->element);
  assert_level(harness, 1, 1);
  g_signal_connect(tfcap, "child-added", G_CALLBACK(note_added), log);
  g_signal_connect(tfcap, "child-removed", G_CALLBACK(replace_graph), log);
  g_object_set(tfcap, "graph", "rotate(180)", NULL);
  g_assert_cmpstr(log->str, ==, "-flip -pad +rotate -rotate +invert ");
  g_assert_cmpuint(gst_child_proxy_get_children_count(GST_CHILD_PROXY(tfcap)), ==, 1);
  assert_level(harness, 2, 253);
}

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_test("passthrough-keeps-the-standard-layout", passthrough_keeps_the_standard_layout);
  add_test("padding-passes-to-those-who-read-it", padding_passes_to_those_who_read_it);
  add_test("a-decoders-padding-never-reaches-a-file", a_decoders_padding_never_reaches_a_file);
  add_test("a-crop-past-the-edge-goes-on", a_crop_past_the_edge_goes_on);
  add_test("a-value-that-breaks-a-rule-is-refused", a_value_that_breaks_a_rule_is_refused);
  add_test("a-control-that-breaks-a-rule-gets-one-warning",
           a_control_that_breaks_a_rule_gets_one_warning);
  add_test("a-trial-finds-what-would-stop-the-stream", a_trial_finds_what_would_stop_the_stream);
  add_test("one-graph-answers-a-whole-query", one_graph_answers_a_whole_query);
  add_test("a-signal-handler-may-set-the-graph", a_signal_handler_may_set_the_graph);
  return g_test_run();
}
