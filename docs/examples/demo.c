/* `make demo`: runs a few graphs on a built-in scene or a file, times one of them, and saves a
 * sheet of the results. With a graph of the user's, the sheet shows the picture before and after
 * it. */
#include "sheet.h"

#include <gst/app/app.h>
#include <gst/video/video.h>
#include <locale.h>
#include <stdlib.h>

enum { MOST_FRAMES = 30, READ_SECONDS = 10, RUN_SECONDS = 2 };

#define VIDEO "video/x-raw,format=NV12,width=1280,height=720,pixel-aspect-ratio=1/1"
#define PICTURE "video/x-raw,format=RGBA"
#define TENSOR_SIDE 224

#define GRADE "levels(0.1, gamma=[1.3, 0.8, 0.75])\n| pixel{ c.b += 0.12f * (1 - c.r); }"
#define KEY "input studio; overlay(in, studio | chromakey(0x00b140))"
#define WALL "scale(624, 344, fit=cover) | pad(8, 8, 8, 8) | grid(2)"
#define BOXES "mask(blur(8), in, regions)\n| draw(boxes, text=none, thickness=6)"
#define TENSOR "scale(224, 224, fit=cover) | tensor(nchw, uint8)"

static char *input, *graph, *output = "demo.png";

static const GOptionEntry options[] = {
    {"input", 'i', 0, G_OPTION_ARG_FILENAME, &input, "A video or picture to start from", "FILE"},
    {"graph", 'g', 0, G_OPTION_ARG_STRING, &graph, "Graph text to run in place of the examples",
     "TEXT"},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Where the picture goes", "PNG"},
    {NULL},
};

static G_NORETURN void fail(const char *why) {
  g_printerr("tfcap-demo: %s\n", why);
  _Exit(EXIT_FAILURE);
}

static G_NORETURN void fail_to_read(const char *why) {
  fail(g_strdup_printf("cannot read a picture from '%s': %s", input, why));
}

static void show_progress(const char *what) {
  static int step;
  g_print("[%d/%d] %s\n", ++step, graph ? 3 : 7, what);
}

static GstBusSyncReply fail_on_error(GstBus *bus G_GNUC_UNUSED, GstMessage *message,
                                     void *data G_GNUC_UNUSED) {
  GError *error = NULL;
  if (GST_MESSAGE_TYPE(message) != GST_MESSAGE_ERROR) return GST_BUS_PASS;
  gst_message_parse_error(message, &error, NULL);
  fail(error->message);
}

/* A file without video first shows as a decoder that nothing could be linked to. */
static GstBusSyncReply fail_on_bad_input(GstBus *bus G_GNUC_UNUSED, GstMessage *message,
                                         void *data G_GNUC_UNUSED) {
  g_autoptr(GError) error = NULL;
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_WARNING)
    gst_message_parse_warning(message, &error, NULL);
  if (g_error_matches(error, GST_PARSE_ERROR, GST_PARSE_ERROR_DELAYED_LINK))
    fail_to_read("it has no video that the installed plugins can decode");
  if (GST_MESSAGE_TYPE(message) != GST_MESSAGE_ERROR) return GST_BUS_PASS;
  gst_message_parse_error(message, &error, NULL);
  fail_to_read(error->message);
}

static GstElement *launch(const char *description, GstBusSyncHandler on_message) {
  GError *error = NULL;
  GstElement *pipeline = gst_parse_launch(description, &error);
  if (error) fail(error->message);
  gst_bus_set_sync_handler(GST_ELEMENT_BUS(pipeline), on_message, NULL, NULL);
  return pipeline;
}

/* Lends the element with this name, which the pipeline keeps alive. */
static void *named(GstElement *pipeline, const char *name) {
  g_autoptr(GstElement) element = gst_bin_get_by_name(GST_BIN(pipeline), name);
  return element;
}

static void finish(GstElement *pipeline) {
  gst_element_set_state(pipeline, GST_STATE_NULL);
  gst_object_unref(pipeline);
}

/* Runs one frame through a pipeline that has an element "filter" and ends in `caps`. The frames,
 * which end with NULL, go to the sources "in0", "in1" and so on. */
static GstSample *run_once(const char *description, const char *text, const char *caps,
                           GstSample *const *frames) {
  g_autofree char *whole = g_strdup_printf("%s ! appsink name=out", description);
  GstElement *pipeline = launch(whole, fail_on_error);
  g_autoptr(GstCaps) wanted = gst_caps_from_string(caps);
  g_object_set(named(pipeline, "filter"), "graph", text, NULL);
  g_object_set(named(pipeline, "out"), "caps", wanted, NULL);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  for (int i = 0; frames[i]; i++) {
    g_autofree char *name = g_strdup_printf("in%d", i);
    GstAppSrc *source = named(pipeline, name);
    GstBuffer *buffer = gst_buffer_copy(gst_sample_get_buffer(frames[i]));
    GST_BUFFER_PTS(buffer) = 0;
    GST_BUFFER_DURATION(buffer) = GST_SECOND;
    g_object_set(source, "format", GST_FORMAT_TIME, "caps", gst_sample_get_caps(frames[i]), NULL);
    gst_app_src_push_buffer(source, buffer);
    gst_app_src_end_of_stream(source);
  }
  GstSample *result = gst_app_sink_pull_sample(named(pipeline, "out"));
  finish(pipeline);
  if (!result) fail("a graph gave no frame");
  return result;
}

static GstSample *filter(GstSample *frame, const char *text, const char *caps) {
  return run_once("appsrc name=in0 ! tfcap name=filter", text, caps, (GstSample *[]){frame, NULL});
}

/* Gives a picture of scene.cu. */
static GstSample *paint(const char *call) {
  g_autofree char *text = g_strdup_printf("use \"%s\"; %s", SCENE_FILE, call);
  return run_once("videotestsrc num-buffers=1 ! " VIDEO " ! tfcap name=filter", text, VIDEO,
                  (GstSample *[]){NULL});
}

/* Reads up to MOST_FRAMES frames and gives the last, because a film may start by fading in. */
static GstSample *read_input(void) {
  if (!g_file_test(input, G_FILE_TEST_EXISTS)) fail_to_read("there is no such file");
  if (g_file_test(input, G_FILE_TEST_IS_DIR)) fail_to_read("it is a folder");
  GstElement *pipeline =
      launch("filesrc name=file ! decodebin ! videoconvert ! "
             "video/x-raw,format=NV12 ! appsink name=out sync=false max-buffers=1",
             fail_on_bad_input);
  GstAppSink *out = named(pipeline, "out");
  GstSample *last = NULL, *next = NULL;
  g_object_set(named(pipeline, "file"), "location", input, NULL);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  for (int i = 0;
       i < MOST_FRAMES && (next = gst_app_sink_try_pull_sample(out, READ_SECONDS * GST_SECOND));
       i++) {
    g_clear_pointer(&last, gst_sample_unref);
    last = next;
  }
  if (!last)
    fail_to_read(gst_app_sink_is_eos(out) ? "it has no frames" : "its decoder has stalled");
  finish(pipeline);
  return last;
}

/* Sends the frame through the graph again and again, and returns the result. */
static GstSample *time_graph(GstSample *frame, const char *text) {
  GstElement *pipeline = launch("appsrc name=in format=time ! tfcap name=filter ! " PICTURE
                                " ! appsink name=out sync=false",
                                fail_on_error);
  GstAppSrc *in = named(pipeline, "in");
  GstAppSink *out = named(pipeline, "out");
  g_object_set(named(pipeline, "filter"), "graph", text, NULL);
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
  g_autofree char *line = g_strdelimit(g_strdup(text), "\n", ' ');
  g_print("graph:   %s\ndevice:  %s\nspeed:   %.0f frames a second\n", line,
          gst_structure_get_string(stats, "device"), frames * 1e6 / (double)elapsed);
  finish(pipeline);
  return result;
}

static void add_input(Sheet *sheet, GstSample *frame) {
  show_progress("The input");
  g_autofree char *name = input ? g_filename_display_basename(input) : NULL;
  g_autoptr(GstSample) picture = filter(frame, "in", PICTURE);
  sheet_add_picture(sheet, "The input", name ? name : "A built-in scene. Try INPUT=file.", picture);
}

static Sheet *show_own_graph(GstSample *frame) {
  Sheet *sheet = sheet_new(2, 1);
  add_input(sheet, frame);
  show_progress("Your graph, timed");
  g_autoptr(GstSample) after = time_graph(frame, graph);
  sheet_add_picture(sheet, "Your graph", graph, after);
  return sheet;
}

/* A copy of the frame with a region of interest, such as a detector upstream would add. */
static GstSample *with_region(GstSample *frame) {
  g_autoptr(GstBuffer) buffer = gst_buffer_copy(gst_sample_get_buffer(frame));
  if (input)
    gst_buffer_add_video_region_of_interest_meta(buffer, "region", 400, 160, 480, 400);
  else
    gst_buffer_add_video_region_of_interest_meta(buffer, "balloon", 326, 76, 240, 316);
  return gst_sample_new(buffer, gst_sample_get_caps(frame), NULL, NULL);
}

static Sheet *show_tour(GstSample *source) {
  Sheet *sheet = sheet_new(3, 2);
  g_autoptr(GstSample) frame =
      input ? filter(source, "deinterlace(rate=frame) | scale(1280, 720, fit=cover)", VIDEO)
            : gst_sample_ref(source);
  add_input(sheet, frame);

  show_progress("A grade, timed");
  g_autoptr(GstSample) graded = time_graph(frame, GRADE);
  sheet_add_picture(sheet, "A grade, with a line of your own CUDA", GRADE, graded);

  show_progress("A key");
  g_autoptr(GstSample) studio = paint("scene(studio=true)");
  g_autoptr(GstSample) keyed =
      run_once("appsrc name=in0 ! filter.sink_0  appsrc name=in1 ! filter.input_studio  "
               "tfcapmix name=filter",
               KEY, PICTURE, (GstSample *[]){frame, studio, NULL});
  sheet_add_picture(sheet, "A green screen, keyed over it", KEY, keyed);

  show_progress("A wall");
  g_autoptr(GstSample) wall =
      run_once("appsrc name=in0 ! filter.sink_0  appsrc name=in1 ! filter.sink_1  "
               "appsrc name=in2 ! filter.sink_2  appsrc name=in3 ! filter.sink_3  "
               "tfcapmix name=filter",
               WALL, PICTURE, (GstSample *[]){frame, studio, graded, keyed, NULL});
  sheet_add_picture(sheet, "A wall of four streams", WALL, wall);

  show_progress("Boxes");
  g_autoptr(GstSample) marked = with_region(frame);
  g_autoptr(GstSample) boxes = filter(marked, BOXES, PICTURE);
  sheet_add_picture(sheet, "A box from the frame's metadata", BOXES, boxes);

  show_progress("A tensor");
  g_autoptr(GstSample) tensor = filter(frame, TENSOR, "other/tensors");
  sheet_add_tensor(sheet, "A tensor for a model, plane by plane", TENSOR, tensor, TENSOR_SIDE);
  return sheet;
}

int main(int argc, char **argv) {
  GError *error = NULL;
  (void)setlocale(LC_ALL, "");
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_option_context_add_main_entries(context, options, NULL);
  g_option_context_add_group(context, gst_init_get_option_group());
  if (!g_option_context_parse(context, &argc, &argv, &error)) fail(error->message);
  g_print("Each step compiles its kernels, unless an earlier run has left them in the cache.\n");
  show_progress(input ? "Reading the file" : "Painting the scene");
  g_autoptr(GstSample) frame = input ? read_input() : paint("scene");
  g_autoptr(Sheet) sheet = graph ? show_own_graph(frame) : show_tour(frame);
  if (!sheet_save(sheet, output, &error)) fail(error->message);
  g_print("picture: %s\n", output);
  return EXIT_SUCCESS;
}
