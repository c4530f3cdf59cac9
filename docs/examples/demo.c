/* `make demo`: times a graph on a test picture or a file, and saves a before-and-after picture. */
#include <gst/app/app.h>
#include <gst/video/video.h>
#include <locale.h>
#include <stdlib.h>

enum { MOST_FRAMES = 30, RUN_SECONDS = 2, SIDE_WIDTH = 640, SIDE_HEIGHT = 360 };

static char *input, *output = "demo.png";
static char *graph = "blur(2) | pixel{ c.r = 1 - c.r; } | scale(640, 360)";

static const GOptionEntry options[] = {
    {"input", 'i', 0, G_OPTION_ARG_FILENAME, &input, "A video or picture to start from", "FILE"},
    {"graph", 'g', 0, G_OPTION_ARG_STRING, &graph, "The graph text", "TEXT"},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Where the picture goes", "PNG"},
    {NULL},
};

static G_NORETURN void fail(const char *why) {
  g_printerr("tfcap-demo: %s\n", why);
  _Exit(EXIT_FAILURE);
}

static GstBusSyncReply fail_on_error(GstBus *bus G_GNUC_UNUSED, GstMessage *message,
                                     void *data G_GNUC_UNUSED) {
  GError *error = NULL;
  if (GST_MESSAGE_TYPE(message) != GST_MESSAGE_ERROR) return GST_BUS_PASS;
  gst_message_parse_error(message, &error, NULL);
  fail(error->message);
}

static GstElement *launch(const char *description) {
  GError *error = NULL;
  GstElement *pipeline = gst_parse_launch(description, &error);
  if (error) fail(error->message);
  gst_bus_set_sync_handler(GST_ELEMENT_BUS(pipeline), fail_on_error, NULL, NULL);
  return pipeline;
}

/* The pipeline keeps it alive. */
static void *named(GstElement *pipeline, const char *name) {
  g_autoptr(GstElement) element = gst_bin_get_by_name(GST_BIN(pipeline), name);
  return element;
}

static void finish(GstElement *pipeline) {
  gst_element_set_state(pipeline, GST_STATE_NULL);
  gst_object_unref(pipeline);
}

/* The last of the first frames, by when a film has faded in. */
static GstSample *source_frame(void) {
  GstElement *pipeline =
      launch(input ? "filesrc name=file ! decodebin ! videoconvert ! video/x-raw,format=NV12 ! "
                     "appsink name=out sync=false"
                   : "videotestsrc ! video/x-raw,format=NV12,width=1280,height=720 ! appsink "
                     "name=out sync=false");
  GstSample *last = NULL, *next = NULL;
  if (input) g_object_set(named(pipeline, "file"), "location", input, NULL);
  g_object_set(named(pipeline, "out"), "max-buffers", 1, NULL);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  for (int i = 0; i < MOST_FRAMES && (next = gst_app_sink_pull_sample(named(pipeline, "out")));
       i++) {
    g_clear_pointer(&last, gst_sample_unref);
    last = next;
  }
  finish(pipeline);
  if (!last) fail("the input has no video");
  return last;
}

/* Sends the frame through the graph again and again, and returns the result. */
static GstSample *time_graph(GstSample *frame) {
  GstElement *pipeline = launch("appsrc name=in format=time ! tfcap name=filter ! "
                                "video/x-raw,format=RGBA ! appsink name=out sync=false");
  GstAppSrc *in = named(pipeline, "in");
  GstAppSink *out = named(pipeline, "out");
  g_object_set(named(pipeline, "filter"), "graph", graph, NULL);
  gst_app_src_set_caps(in, gst_sample_get_caps(frame));
  gst_element_set_state(pipeline, GST_STATE_PLAYING);

  /* The first frames compile and instantiate, so the clock starts after them. */
  const int ahead = 8;
  GstSample *result = NULL;
  gint64 start = 0, elapsed = 0;
  int frames = -ahead;
  for (int i = 0; i < ahead; i++)
    gst_app_src_push_buffer(in, gst_buffer_ref(gst_sample_get_buffer(frame)));
  while (elapsed < (gint64)RUN_SECONDS * G_USEC_PER_SEC) {
    g_clear_pointer(&result, gst_sample_unref);
    result = gst_app_sink_pull_sample(out);
    gst_app_src_push_buffer(in, gst_buffer_ref(gst_sample_get_buffer(frame)));
    if (++frames <= 0) start = g_get_monotonic_time();
    elapsed = g_get_monotonic_time() - start;
  }

  g_autoptr(GstStructure) stats = NULL;
  g_object_get(named(pipeline, "filter"), "stats", &stats, NULL);
  g_print("graph:   %s\ndevice:  %s\nspeed:   %.0f frames a second\n", graph,
          gst_structure_get_string(stats, "device"), frames * 1e6 / (double)elapsed);
  finish(pipeline);
  return result;
}

static void save_side_by_side(GstSample *before, GstSample *after) {
  g_autofree char *side = g_strdup_printf(
      "format=time ! tfcap graph=\"scale(%d, %d, fit=letterbox)\" ! video/x-raw,format=RGB",
      SIDE_WIDTH, SIDE_HEIGHT);
  g_autofree char *description =
      g_strdup_printf("appsrc name=before %s ! both.sink_0 appsrc name=after %s ! both.sink_1 "
                      "compositor name=both sink_1::xpos=%d "
                      "! video/x-raw,format=RGB ! pngenc snapshot=true ! filesink name=file",
                      side, side, SIDE_WIDTH);
  GstElement *pipeline = launch(description);
  g_object_set(named(pipeline, "file"), "location", output, NULL);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  for (int i = 0; i < 2; i++) {
    GstAppSrc *in = named(pipeline, i ? "after" : "before");
    GstBuffer *buffer = gst_buffer_copy(gst_sample_get_buffer(i ? after : before));
    GST_BUFFER_PTS(buffer) = 0;
    GST_BUFFER_DURATION(buffer) = GST_SECOND;
    gst_app_src_set_caps(in, gst_sample_get_caps(i ? after : before));
    gst_app_src_push_buffer(in, buffer);
    gst_app_src_end_of_stream(in);
  }
  gst_message_unref(
      gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS));
  finish(pipeline);
  g_print("picture: %s (before and after)\n", output);
}

int main(int argc, char **argv) {
  GError *error = NULL;
  (void)setlocale(LC_ALL, "");
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_option_context_add_main_entries(context, options, NULL);
  g_option_context_add_group(context, gst_init_get_option_group());
  if (!g_option_context_parse(context, &argc, &argv, &error)) fail(error->message);
  g_autoptr(GstSample) before = source_frame();
  g_autoptr(GstSample) after = time_graph(before);
  save_side_by_side(before, after);
  return EXIT_SUCCESS;
}
