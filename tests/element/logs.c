/* What GST_DEBUG=tfcap*:5 tells, and where errors point. */
#include "element/support.h"

static GMutex lock; /* Guards the text of a log. */

static void append_line(GstDebugCategory *category, GstDebugLevel level G_GNUC_UNUSED,
                        const char *file G_GNUC_UNUSED, const char *function G_GNUC_UNUSED,
                        int line G_GNUC_UNUSED, GObject *object G_GNUC_UNUSED,
                        GstDebugMessage *message, void *log) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  g_string_append_printf(log, "%s %s\n", gst_debug_category_get_name(category),
                         gst_debug_message_get(message));
}

static void pass_frames(GstHarness *harness, gsize bytes) {
  for (int n = 0; n < 20; n++)
    gst_buffer_unref(gst_harness_push_and_pull(harness, numbered_buffer(bytes, n)));
}

/* Checks the lines since the last call. */
static void assert_told(GString *log, const char *const *patterns) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  if (!*patterns) g_assert_cmpstr(log->str, ==, "");
  for (; *patterns; patterns++) assert_matches(log->str, *patterns);
  g_string_truncate(log, 0);
}
#define TOLD(log, ...) assert_told(log, (const char *[]){__VA_ARGS__, NULL})

static void tell_the_story(tfcap_device *device) {
  if (in_parent_of_subprocess()) return;
  g_autoptr(GString) log = g_string_new(NULL);
  g_setenv("TFCAP_CACHE_DIR", test_folder(), TRUE);
  gst_debug_remove_log_function(gst_debug_log_default);
  gst_debug_add_log_function(append_line, log, NULL);
  gst_debug_set_threshold_from_string("tfcap*:5", TRUE);
  g_autoptr(GstHarness) harness = harness_new(device, "tfcap graph=invert", GREY);
  GstElement *tfcap = tfcap_in(harness->element);
  pass_frames(harness, GREY_BYTES);
  TOLD(log, "*tfcap-caps chose video/x-raw*because downstream takes the input's caps*",
       "*tfcap rebuilding because these are its first caps*", "*tfcap-library compile: compiled *",
       "*tfcap-library filter: kernel 1 of 1: *invert*",
       "*tfcap-memory using its own pool of pinned memory*",
       "*tfcap-memory frames come in pageable memory*");
  pass_frames(harness, GREY_BYTES);
  TOLD(log, NULL);

  g_object_set(tfcap, "graph", "", NULL);
  pass_frames(harness, GREY_BYTES);
  TOLD(log,
       "*rebuilding because the graph or a structural parameter has changed*buffers pass through*");
  g_object_set(tfcap, "graph", "invert", NULL);
  pass_frames(harness, GREY_BYTES);
  TOLD(log, "*the graph 'invert' is accepted*", "*cache hit*");
  gst_harness_set_src_caps_str(harness, GREY ",height=16");
  pass_frames(harness, (gsize)2 * GREY_BYTES);
  TOLD(log, "*rebuilding because the input's caps have changed*");
  gst_debug_remove_log_function(append_line);
}

static void errors_point_at_the_code_that_found_them(tfcap_device *device) {
  static const char *const cases[][2] = {
      {"graph=\"blur(\"", "*lib/lang/*.c(*"},
      {"graph=crop(999,0,8,8)", "*lib/ir/*.c(*"},
      {"graph=scale(8,8) ! video/x-raw,width=9", "*plugin/core/output_caps.c(*"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Pipeline) pipeline =
        pipeline_new(device, "videotestsrc ! tfcap %s ! fakesink", cases[i][0]);
    g_autofree char *place = NULL;
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    g_autoptr(GstMessage) error =
        gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), PATIENCE, GST_MESSAGE_ERROR);
    gst_message_parse_error(error, NULL, &place);
    assert_matches(place, cases[i][1]);
    gst_bus_set_flushing(GST_ELEMENT_BUS(pipeline), TRUE);
  }
}

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_test("tell-the-story", tell_the_story);
  add_cpu_test("errors-point-at-the-code-that-found-them",
               errors_point_at_the_code_that_found_them);
  return g_test_run();
}
