/* Parameters as child properties, and new graphs while playing. */
#include "element/support.h"

#include <gst/controller/controller.h>

static int through(GstHarness *harness, int number) {
  g_autoptr(GstBuffer) out =
      gst_harness_push_and_pull(harness, numbered_buffer(GREY_BYTES, number));
  return first_byte(out);
}

static GObject *stage_of(GstElement *tfcap, const char *label) {
  GObject *stage = gst_child_proxy_get_child_by_name(GST_CHILD_PROXY(tfcap), label);
  g_assert_nonnull(stage);
  g_test_queue_unref(stage);
  return stage;
}

static void come_from_the_description(tfcap_device *device) {
  static const char *const descriptions[] = {
      "tfcap graph=normalize@n n::mean=<0.2,0.2,0.2> n::std-0=0.5 n::std-1=0.5 n::std-2=0.5",
      "tfcap n::mean=<0.2,0.2,0.2> n::std=<0.5,0.5,0.5> graph=normalize@n",
      "tfcap graph=pad pad::left=4 pad::fill=0x626262",
  };
  for (size_t i = 0; i < G_N_ELEMENTS(descriptions); i++) {
    g_autoptr(GstHarness) harness = harness_new(device, descriptions[i], GREY);
    g_assert_cmpint(through(harness, 100), ==, 98);
  }
}

static void pixel_has_its_own(tfcap_device *device) {
  g_autoptr(GstHarness) harness =
      harness_new(device, "tfcap graph=\"pixel(gain=3){ c *= gain; }\" pixel::gain=2", GREY);
  GstElement *tfcap = tfcap_in(harness->element);
  g_assert_cmpint(through(harness, 10), ==, 20);
  g_object_set(stage_of(tfcap, "pixel"), "gain", 0.5, NULL);
  g_assert_cmpint(through(harness, 12), ==, 6);
  g_assert_cmpuint(stat_of(tfcap, "rebuilds"), ==, 1);
  g_object_set(tfcap, "graph", "pixel(lift=0x050505){ c += lift; }", NULL);
  g_assert_cmpint(through(harness, 14), ==, 19);
  g_object_set(stage_of(tfcap, "pixel"), "lift", 0x070707, NULL);
  g_assert_cmpint(through(harness, 16), ==, 23);
}

static void read_back(void) {
  g_autoptr(GstElement) tfcap = gst_object_ref_sink(gst_element_factory_make("tfcap", NULL));
  g_object_set(tfcap, "graph",
               "blur(3) | scale(9, fit=cover, fill=0x102030) | convolve([1, 2, 3], 3)", NULL);
  double sigma = 0, weight = 0;
  int width = 0, fit = 0;
  guint fill = 0;
  gboolean antialias = FALSE;
  gst_child_proxy_get(GST_CHILD_PROXY(tfcap), "blur::sigma", &sigma, "scale::width", &width,
                      "scale::fit", &fit, "scale::fill", &fill, "scale::antialias", &antialias,
                      "convolve::weights-2", &weight, NULL);
  g_assert_true(sigma == 3 && width == 9 && fit == 2 && fill == 0x102030 && antialias &&
                weight == 3);
  g_assert_cmpuint(gst_child_proxy_get_children_count(GST_CHILD_PROXY(tfcap)), ==, 3);
}

static void a_wrong_label_gets_a_warning(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device, "videotestsrc ! tfcap graph=blur@soft sfot::sigma=4 ! fakesink");
  gst_element_set_state(pipeline, GST_STATE_PAUSED);
  assert_warning(pipeline, "No stage of the graph has the label 'sfot'");
}

static void follow_each_frames_timestamp(tfcap_device *device) {
  const int frames = rounds(device, 2000, 10000);
  const char *graph = "white = pixel{ c = {1, 1, 1, 1}; }; mix(in, white)";
  g_autoptr(GstHarness) harness = harness_new(device, "tfcap frames-in-flight=4", GREY);
  GstElement *tfcap = tfcap_in(harness->element);
  g_object_set(tfcap, "graph", graph, NULL);
  GObject *mix = stage_of(tfcap, "mix");
  g_autoptr(GstControlSource) values = gst_interpolation_control_source_new();
  /* The last frame comes after a new graph, and has the value of the one before. */
  for (int i = 0; i <= frames; i++)
    gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(values),
                                       (GstClockTime)i * GST_MSECOND,
                                       MIN(i, frames - 1) * 7 % 256 / 255.0);
  gst_object_add_control_binding(
      GST_OBJECT(mix), gst_direct_control_binding_new_absolute(GST_OBJECT(mix), "amount", values));

  for (int i = 0; i <= frames; i++) {
    GstBuffer *black = numbered_buffer(GREY_BYTES, i);
    gst_buffer_memset(black, 0, 0, GREY_BYTES);
    if (i == frames) {
      g_assert_cmpuint(stat_of(tfcap, "instantiations"), ==, 4);
      g_assert_cmpuint(stat_of(tfcap, "rebuilds"), ==, 1);
      g_object_set(tfcap, "graph", graph, NULL);
      g_assert_true(stage_of(tfcap, "mix") == mix);
    }
    g_assert_cmpint(gst_harness_push(harness, black), ==, GST_FLOW_OK);
    if (i < 8) continue;
    g_autoptr(GstBuffer) out = gst_harness_pull(harness);
    g_assert_cmpint(first_byte(out), ==, (i - 8) * 7 % 256);
  }
  for (int i = frames - 7; i <= frames; i++) {
    g_autoptr(GstBuffer) out = gst_harness_pull(harness);
    g_assert_cmpint(first_byte(out), ==, MIN(i, frames - 1) * 7 % 256);
  }
}

static void structural_ones_renegotiate(tfcap_device *device) {
  g_autoptr(GstHarness) harness = harness_new(device, "tfcap graph=scale(4,4)", GREY);
  GObject *scale = stage_of(tfcap_in(harness->element), "scale");
  for (int width = 4; width < 12; width++) {
    g_autofree char *caps = g_strdup_printf("video/x-raw,width=%d,height=4", width);
    g_object_set(scale, "width", width, NULL);
    g_assert_cmpint(through(harness, width), ==, width);
    assert_output_caps(harness, caps);
  }
}

static void refused_changes_leave_the_graph_running(tfcap_device *device) {
  static const char *const cases[][2] = {
      {"nvert", "*line 1, column 1: unknown*"},
      {"pixel{ nonsense; }", "*does not compile*"},
      {"scale(2, 2)", "*the graph gives video of 2x2, and downstream takes only*"},
      {"crop(9, 9, 8, 8)", "*not inside the picture*"},
  };
  g_autoptr(GstHarness) harness =
      harness_new(device, "tfcap graph=invert|pad ! video/x-raw,width=8 ! identity", GREY);
  g_autofree char *kept = NULL;
  GstElement *tfcap = tfcap_in(harness->element);
  give_bus(harness);
  g_assert_cmpint(through(harness, 5), ==, 250);
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_object_set(tfcap, "graph", cases[i][0], NULL);
    assert_warning(harness->element, cases[i][1]);
    g_assert_cmpint(through(harness, 5), ==, 250);
  }
  g_object_set(stage_of(tfcap, "pad"), "left", 1, NULL);
  assert_warning(harness->element, "The graph stays as it was: the graph gives video of 9x8*");
  g_assert_cmpint(through(harness, 5), ==, 250);
  g_object_get(tfcap, "graph", &kept, NULL);
  g_assert_cmpstr(kept, ==, "invert|pad");
}

static void a_new_graph_reads_its_files_again(tfcap_device *device) {
  g_autoptr(GstHarness) harness = harness_new(device, "tfcap", GREY);
  const char *path = test_file("graph", "use 'level.cu'; level");
  g_assert_cmpint(through(harness, 9), ==, 9);
  for (int level = 1; level <= 2; level++) {
    g_autofree char *text =
        g_strdup_printf("//!tfcap 1\n//!stage level\n__device__ Color level(Color c, Place, "
                        "Params) { return c + %d / 255.0f; }",
                        level);
    test_file("level.cu", text);
    g_object_set(tfcap_in(harness->element), "graph-file", path, NULL);
    g_assert_cmpint(through(harness, 9), ==, 9 + level);
  }
}

typedef struct {
  GstElement *tfcap;
  int pushed, done; /* Atomic. */
} changer;

/* Each of these keeps a flat picture's level. */
static void *change_graphs(void *data) {
  static const char *const graphs[] = {
      "blur", "scale(5, 3)", NULL, "invert | invert", "tensor(nhwc, uint8)", "median | blur(2)"};
  changer *self = data;
  for (int i = 0; i < 200; i++) {
    g_object_set(self->tfcap, "graph", graphs[i % G_N_ELEMENTS(graphs)], NULL);
    if (i % G_N_ELEMENTS(graphs) == 0)
      gst_child_proxy_set(GST_CHILD_PROXY(self->tfcap), "blur::sigma", 0.1 * (i % 10), NULL);
    for (int seen = g_atomic_int_get(&self->pushed);
         g_atomic_int_get(&self->pushed) < seen + i % 3;)
      g_usleep(10);
  }
  g_atomic_int_set(&self->done, 1);
  return NULL;
}

static void changes_of_graph_lose_no_frame(tfcap_device *device) {
  g_autoptr(GstHarness) harness = harness_new(device, "tfcap", GREY);
  changer state = {tfcap_in(harness->element)};
  GThread *thread = g_thread_new(NULL, change_graphs, &state);
  int pushed = 0, pulled = 0;
  for (bool last = false; !last; g_usleep(100)) {
    last = g_atomic_int_get(&state.done);
    g_assert_cmpint(gst_harness_push(harness, numbered_buffer(GREY_BYTES, pushed++)), ==,
                    GST_FLOW_OK);
    g_atomic_int_set(&state.pushed, pushed);
    if (last) g_assert_true(gst_harness_push_event(harness, gst_event_new_eos()));
    for (; gst_harness_buffers_in_queue(harness); pulled++) {
      g_autoptr(GstBuffer) out = gst_harness_pull(harness);
      g_assert_cmpint(first_byte(out), ==, pulled % 256);
    }
  }
  g_thread_join(thread);
  g_assert_cmpint(pulled, ==, pushed);
  g_assert_cmpuint(stat_of(state.tfcap, "rebuilds"), >, 100);
}

static void the_stages_are_dumped_as_dot(tfcap_device *device) {
  g_setenv("GST_DEBUG_DUMP_DOT_DIR", test_folder(), TRUE);
  g_autoptr(GstHarness) harness = harness_new(device, "tfcap name=a/b graph=invert", GREY);
  g_assert_cmpint(through(harness, 0), ==, 255);
  g_unsetenv("GST_DEBUG_DUMP_DOT_DIR");
  g_autoptr(GDir) listing = g_dir_open(test_folder(), 0, NULL);
  const char *name = g_dir_read_name(listing);
  assert_matches(name, "a_b-stages-*.dot");
  for (int n = 1; n < 40; n++) g_assert_cmpint(through(harness, n), ==, 255 - n);
  g_autofree char *path = g_build_filename(test_folder(), name, NULL), *dot = NULL;
  g_assert_true(g_file_get_contents(path, &dot, NULL, NULL));
  assert_matches(dot, "*label=\"kernel 1, *.??? µs\"*invert*");
}

/* Gives the size of the output, and the two offsets that the frame was made with. */
static char *push_with_width(GstHarness *harness, int width) {
  g_autofree char *caps =
      g_strdup_printf("video/x-raw,format=GRAY8,width=%d,height=8,framerate=1000/1", width);
  gst_harness_set_src_caps_str(harness, caps);
  g_autoptr(GstBuffer) out =
      gst_harness_push_and_pull(harness, numbered_buffer((gsize)width * 8, 0));
  g_autoptr(GstCaps) made = gst_pad_get_current_caps(harness->sinkpad);
  const frame result = frame_of(out, made);
  int x = 0;
  double shift = 0;
  gst_child_proxy_get(GST_CHILD_PROXY(tfcap_in(harness->element)), "crop::x", &x, "warp::matrix-2",
                      &shift, NULL);
  return g_strdup_printf("%dx%d %d %g", result.media.width, result.media.height, x, shift);
}

static void expressions_follow_the_caps(tfcap_device *device) {
  static const struct {
    const char *property, *value; /* Set before the frame. */
    int width;
    const char *expected;
  } steps[] = {
      {"crop::height", "6", 16, "8x6 4 1"},    {"crop::y", "1", 32, "16x6 8 2"},
      {"crop::height", "4", 64, "32x4 16 4"},  {"warp::matrix-5", "1", 16, "8x4 4 1"},
      {"crop::x", "3", 32, "16x4 3 2"},        {"crop::width", "12", 64, "12x4 3 1.5"},
      {"warp::matrix-2", "5", 16, "12x4 3 5"},
  };
  g_autoptr(GstHarness) harness = harness_new(device, "tfcap", GREY);
  GstElement *tfcap = tfcap_in(harness->element);
  g_object_set(tfcap, "graph",
               "crop(width / 4, 0, width / 2, 8) | warp([1, 0, width / 8, 0, 1, 0, 0, 0, 1])",
               NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
    g_auto(GStrv) path = g_strsplit(steps[i].property, "::", 2);
    gst_util_set_object_arg(stage_of(tfcap, path[0]), path[1], steps[i].value);
    g_autofree char *seen = push_with_width(harness, steps[i].width);
    g_assert_cmpstr(seen, ==, steps[i].expected);
  }
}

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_test("come-from-the-description", come_from_the_description);
  add_test("pixel-has-its-own", pixel_has_its_own);
  g_test_add_func("/parameters/read-back", read_back);
  add_cpu_test("a-wrong-label-gets-a-warning", a_wrong_label_gets_a_warning);
  add_test("follow-each-frames-timestamp", follow_each_frames_timestamp);
  add_test("structural-ones-renegotiate", structural_ones_renegotiate);
  add_test("expressions-follow-the-caps", expressions_follow_the_caps);
  add_test("refused-changes-leave-the-graph-running", refused_changes_leave_the_graph_running);
  add_test("a-new-graph-reads-its-files-again", a_new_graph_reads_its_files_again);
  add_test("changes-of-graph-lose-no-frame", changes_of_graph_lose_no_frame);
  add_test("the-stages-are-dumped-as-dot", the_stages_are_dumped_as_dot);
  return g_test_run();
}
