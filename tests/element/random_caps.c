/* Random caps that videoconvertscale takes either run through tfcap too, or get a message that names
 * tfcap and a field. */
#include "element/support.h"

typedef struct {
  const char *name;
  int percent; /* Of the caps that have it. */
  const char *values[12];
} field;

/* Each pair of formats costs a compile, so the list has only a few of tfcap's formats. */
static const field input_fields[] = {
    {"format", 100, {"NV12", "NV12", "NV12", "RGBA", "RGBA", "GRAY8", "YUV9", "UYVP"}},
    {"width", 100, {"1", "2", "17", "64", "64", "64", "720", "16384", "16386"}},
    {"height", 100, {"1", "2", "6", "15", "48", "48"}},
    {"framerate", 60, {"0/1", "30/1", "30000/1001", "1/2147483647", "2147483647/1"}},
    {"pixel-aspect-ratio", 40, {"1/1", "64/45", "1/7", "0/1", "2147483647/1", "1/100000"}},
    {"interlace-mode",
     30,
     {"progressive", "interleaved", "mixed", "fields", "alternate", "unheard-of"}},
    {"field-order", 10, {"top-field-first", "bottom-field-first", "unknown"}},
    {"colorimetry",
     30,
     {"bt601", "bt709", "sRGB", "bt2100-pq", "1:0:0:0", "0:0:0:0", "2:4:0:0", "unheard-of"}},
    {"chroma-site", 20, {"jpeg", "mpeg2", "dv", "cosited", "none", "unheard-of"}},
    {"multiview-mode", 10, {"mono", "side-by-side"}},
    {"views", 5, {"1"}},
    {"max-framerate", 5, {"60/1"}},
    {"x-unknown", 15, {"text", "7", "<1,2>", "(buffer)00ff"}},
    {NULL}};

static const field output_fields[] = {
    {"format", 40, {"NV12", "RGBA", "{UYVP,RGBA}", "YUV9"}},
    {"width", 30, {"1", "33", "64", "[16,32]", "[8,4096,8]", "{20,40}", "20000"}},
    {"height", 30, {"1", "24", "48", "[100,200]", "[2,4096,2]"}},
    {"framerate", 10, {"30/1", "[0/1,60/1]"}},
    {"pixel-aspect-ratio", 25, {"1/1", "4/3", "[1/2,2/1]", "{1/1,16/11}", "1/100000"}},
    {"interlace-mode", 10, {"progressive", "{interleaved,progressive}"}},
    {"colorimetry", 15, {"bt709", "{bt601,bt709}", "sRGB", "1:0:0:0"}},
    {"chroma-site", 10, {"jpeg", "mpeg2"}},
    {"x-wanted", 5, {"text", "[1,9]"}},
    {NULL}};

static GstCaps *random_caps(GRand *random, const field *fields) {
  g_autoptr(GString) text = g_string_new("video/x-raw");
  for (; fields->name; fields++) {
    const char *value = fields->values[g_rand_int(random) % g_strv_length((char **)fields->values)];
    if (g_rand_int_range(random, 0, 100) < fields->percent)
      g_string_append_printf(text, ",%s=%s", fields->name, value);
  }
  return gst_caps_from_string(text->str);
}

typedef struct {
  bool ran;
  gint64 pixels;     /* Of the output. */
  GString *messages; /* The warnings and the error. */
} outcome;

static void outcome_clear(outcome *self) { g_string_free(self->messages, TRUE); }
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(outcome, outcome_clear)

static gint64 pixels_of(GstElement *sink) {
  g_autoptr(GstSample) last = NULL;
  GstVideoInfo info;
  g_object_get(sink, "last-sample", &last, NULL);
  g_assert_true(last && gst_video_info_from_caps(&info, gst_sample_get_caps(last)));
  g_assert_cmpuint(gst_buffer_get_size(gst_sample_get_buffer(last)), >=, info.size);
  return (gint64)info.width * info.height;
}

static outcome run(tfcap_device *device, const char *element, GstCaps *input, GstCaps *output) {
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device, "appsrc name=in ! %s ! capsfilter name=wish ! fakesink name=out", element);
  outcome result = {.messages = g_string_new(NULL)};
  GstVideoInfo info;
  g_assert_true(gst_video_info_from_caps(&info, input));
  g_object_set(child(pipeline, "in"), "caps", input, NULL);
  g_object_set(child(pipeline, "wish"), "caps", output, NULL);
  gst_app_src_push_buffer(GST_APP_SRC(child(pipeline, "in")), numbered_buffer(info.size, 100));
  gst_app_src_end_of_stream(GST_APP_SRC(child(pipeline, "in")));
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  for (GstMessageType type = GST_MESSAGE_WARNING; type == GST_MESSAGE_WARNING;) {
    g_autoptr(GstMessage) message =
        gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), PATIENCE,
                                   GST_MESSAGE_EOS | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
    g_assert_nonnull(message);
    type = GST_MESSAGE_TYPE(message);
    result.ran = type == GST_MESSAGE_EOS;
    g_autofree char *text = result.ran ? NULL : text_of(message);
    if (text) g_string_append_printf(result.messages, "%s\n", text);
  }
  if (result.ran) result.pixels = pixels_of(child(pipeline, "out"));
  return result;
}

/* The field has to be named in the message's own words, and not only in the caps that it goes on to
 * quote. */
static bool names_tfcap_and_a_field(const char *messages) {
  return g_regex_match_simple("tfcap "
                              "[^;]*\\b(format|width|height|framerate|pixel-aspect-ratio|interlace-"
                              "mode|colorimetry|chroma-site)=",
                              messages, 0, 0);
}

/* videoconvertscale is only queried, because running it on such caps can crash it. */
static bool peer_takes(GstCaps *input, GstCaps *output) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new(NULL, "videoconvertscale name=peer ! capsfilter name=wish");
  g_object_set(child(pipeline, "wish"), "caps", output, NULL);
  g_autoptr(GstCaps) taken = gst_pad_query_caps(child(pipeline, "peer")->sinkpads->data, input);
  return !gst_caps_is_empty(taken) && gst_video_info_from_caps(&(GstVideoInfo){0}, input);
}

static void run_or_are_explained(tfcap_device *device) {
  enum { MOST_SENSIBLE_PIXELS = 1 << 22 };
  static const char *const elements[] = {"tfcap", "tfcap graph=\"invert | scale\""};
  int compared = 0, ran = 0;
  for (int seed = 0; seed < rounds(device, 600, 3000); seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint)seed);
    g_autoptr(GstCaps) input = random_caps(random, input_fields),
                       output = random_caps(random, output_fields);
    g_autofree char *from = gst_caps_to_string(input), *to = gst_caps_to_string(output);
    if (!peer_takes(input, output)) continue;
    g_test_message("%d: %s to %s", seed, from, to);
    g_auto(outcome) ours = run(device, elements[seed % 2], input, output);
    compared++;
    ran += ours.ran;
    if (ours.ran)
      g_assert_cmpint(ours.pixels, <=, MOST_SENSIBLE_PIXELS);
    else if (!names_tfcap_and_a_field(ours.messages->str))
      g_error("%s", ours.messages->str);
  }
  g_test_message("%d of %d ran", ran, compared);
  g_assert_cmpint(ran, >, compared - ran);
}

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_long_test("run-or-are-explained", run_or_are_explained);
  return g_test_run();
}
