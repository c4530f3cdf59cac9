/* Pixel aspect, bars, orientation and Bayer patterns in caps and tags. */
#include "element/support.h"

#define RAW "video/x-raw,framerate=30/1,"
#define DVD RAW "format=GRAY8,width=720,height=576,pixel-aspect-ratio=64/45"

static frame pull_frame(GstHarness *harness, GstBuffer *in) {
  g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, in);
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(harness->sinkpad);
  g_assert_nonnull(out);
  return frame_of(out, caps);
}

static void pictures_keep_their_shape(tfcap_device *device) {
  static const struct {
    const char *input, *pipeline, *chosen;
    int columns, rows; /* Of picture, between any bars. */
  } cases[] = {
      {DVD, "tfcap graph=scale(128,72)", "pixel-aspect-ratio=1/1", 128, 72},
      {DVD, "tfcap graph=scale(100,72)", "pixel-aspect-ratio=32/25", 100, 72},
      {DVD, "tfcap graph=scale(0,72)", "pixel-aspect-ratio=64/45", 90, 72},
      {DVD, "tfcap graph=scale(0,72) ! video/x-raw,pixel-aspect-ratio=1/1", "width=128", 128, 72},
      {DVD, "tfcap graph=scale(0,72) ! video/x-raw,width=90,pixel-aspect-ratio=1/1", "width=90", 90,
       72},
      {DVD, "tfcap graph=rotate(90)", "pixel-aspect-ratio=45/64", 576, 720},
      {DVD, "tfcap graph=scale ! video/x-raw,height=72,pixel-aspect-ratio=1/1", "width=128", 128,
       72},
      {DVD, "tfcap graph=scale(fit=letterbox) ! video/x-raw,width=320,height=180",
       "pixel-aspect-ratio=1/1", 320, 180},
      {RAW "format=GRAY8,width=128,height=72",
       "tfcap ! video/x-raw,width=64,height=64,pixel-aspect-ratio=1/1", "width=64", 64, 36},
      {RAW "format=GRAY8,width=128,height=72",
       "tfcap add-borders=false ! video/x-raw,width=64,height=64,pixel-aspect-ratio=1/1",
       "width=64", 64, 64},
      {RAW "format=GRAY8,width=64,height=64",
       "tfcap ! video/x-raw,width=64,height=64,pixel-aspect-ratio=2/1", "width=64", 32, 64},
      {RAW "format=GRAY8,width=108,height=192", "tfcap graph=scale(0,80)", "width=45", 45, 80},
      {RAW "format=GRAY8,width=108,height=192",
       "tfcap graph=scale(0,80) ! video/x-raw,width=[2,4096,2]", "width={44,46}", 0, 80},
      {RAW "format=GRAY8,width=108,height=192",
       "tfcap graph=scale(0,80)|invert|invert ! video/x-raw,width=[16,4096,16]", "width=48", 48,
       80},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *text = g_strconcat(cases[i].pipeline, " ! identity", NULL),
                    *chosen = g_strconcat(RAW, cases[i].chosen, NULL);
    g_autoptr(GstHarness) harness = harness_new(device, text, cases[i].input);
    const frame out = pull_frame(harness, numbered_buffer((gsize)720 * 576, 200));
    int columns = 0, rows = 0;
    g_test_message("%s", text);
    assert_output_caps(harness, chosen);
    FOR_PIXELS(&out.media, x, y) {
      columns += y == out.media.height / 2 && frame_code(&out, 0, x, y) == 200;
      rows += x == out.media.width / 2 && frame_code(&out, 0, x, y) == 200;
    }
    g_assert_cmpint(columns, ==, cases[i].columns ? cases[i].columns : out.media.width);
    g_assert_cmpint(rows, ==, cases[i].rows);
  }
}

#define WIDE RAW "format=GRAY8,width=8,height=4"

static void push_orientation(GstHarness *harness, const char *name) {
  GstTagList *tags = gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION, name, GST_TAG_TITLE, "kept", NULL);
  g_assert_true(gst_harness_push_event(harness, gst_event_new_tag(tags)));
}

static void assert_orientation(GstHarness *harness, const char *name) {
  g_autoptr(GstEvent) event = gst_pad_get_sticky_event(harness->sinkpad, GST_EVENT_TAG, 0);
  g_autofree char *found = NULL;
  GstTagList *tags = NULL;
  gst_event_parse_tag(event, &tags);
  gst_tag_list_get_string(tags, GST_TAG_IMAGE_ORIENTATION, &found);
  g_assert_cmpstr(found, ==, name);
  g_assert_cmpint(gst_tag_list_n_tags(tags), ==, 2);
}

static void orient_agrees_with_videoflip(tfcap_device *device) {
  static const char *const names[] = {"rotate-90",       "rotate-180",     "rotate-270",
                                      "flip-rotate-0",   "flip-rotate-90", "flip-rotate-180",
                                      "flip-rotate-270", "rotate-0"};
  g_autoptr(GstHarness) ours = harness_new(device, "tfcap graph=orient", WIDE);
  g_autoptr(GstCaps) caps = gst_caps_from_string(WIDE);
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autoptr(GstHarness) theirs = harness_new(device, "videoflip video-direction=auto", WIDE);
    push_orientation(ours, names[i]);
    push_orientation(theirs, names[i]);
    const frame made = pull_frame(ours, random_buffer(caps, 1)),
                expected = pull_frame(theirs, random_buffer(caps, 1));
    assert_picture(&made, frame_decode(&expected), 0.01);
    assert_orientation(ours, "rotate-0");
  }
}

/* The tag comes only after the caps, which downstream would refuse as they are. */
static void orient_links_to_the_turned_size(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device, "videotestsrc num-buffers=2 ! " WIDE " ! taginject "
                           "tags=image-orientation=rotate-90 ! tfcap graph=orient ! "
                           "video/x-raw,width=4,height=8 ! fakesink");
  run_to_end(pipeline);
  g_assert_cmpuint(stat_of(tfcap_in(pipeline), "frames"), ==, 2);
}

/* A stage downstream that fits only the upright picture never hears of the other. */
static void orient_sends_no_caps_before_the_tag(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device, "videotestsrc num-buffers=2 ! " WIDE
                           " ! taginject tags=image-orientation=rotate-90 ! "
                           "tfcap graph=orient ! tfcap graph=crop(0,0,4,6) ! fakesink");
  run_to_end(pipeline);
  g_autoptr(GstHarness) untagged = harness_new(device, "tfcap graph=orient", WIDE);
  g_assert_false(gst_pad_has_current_caps(untagged->sinkpad));
  gst_harness_push_event(untagged, gst_event_new_gap(0, GST_SECOND));
  g_autoptr(GstEvent) segment = gst_pad_get_sticky_event(untagged->sinkpad, GST_EVENT_SEGMENT, 0);
  g_assert_nonnull(segment);
  assert_output_caps(untagged, WIDE);
}

static void the_tag_follows_the_graph(tfcap_device *device) {
  g_autoptr(GstHarness) harness = harness_new(device, "tfcap graph=invert ! identity", WIDE);
  push_orientation(harness, "rotate-90");
  static const char *const graphs[] = {"invert", "orient", "orient | mean | report; in"};
  for (size_t i = 0; i < G_N_ELEMENTS(graphs); i++) {
    g_object_set(tfcap_in(harness->element), "graph", graphs[i], NULL);
    g_assert_cmpint(pull_frame(harness, numbered_buffer(32, 1)).media.width, ==, i % 2 ? 4 : 8);
    assert_orientation(harness, i % 2 ? "rotate-0" : "rotate-90");
  }
}

#define BAYER "video/x-bayer,framerate=30/1,"

static void bayer_caps_name_the_moved_pattern(tfcap_device *device) {
  static const char *const patterns[] = {BAYER "format=grbg", BAYER "format=rggb"};
  g_autoptr(GstHarness) harness =
      harness_new(device, "tfcap graph=crop(0,0,4,4)|flip ! video/x-bayer ! identity",
                  BAYER "format=rggb,width=8,height=8");
  for (int x = 0; x < 3; x++) {
    gst_child_proxy_set(GST_CHILD_PROXY(tfcap_in(harness->element)), "crop::x", x, NULL);
    gst_buffer_unref(gst_harness_push_and_pull(harness, numbered_buffer(64, x)));
    assert_output_caps(harness, patterns[x % 2]);
  }
}

static void bayer_without_a_graph_becomes_colour(tfcap_device *device) {
  static const guint8 mosaic[] = {200, 100, 9, 9, 100, 50, 9, 9};
  g_autoptr(GstHarness) harness = harness_new(device, "tfcap ! video/x-raw,format=RGB ! identity",
                                              BAYER "format=rggb,width=2,height=2");
  const frame out = pull_frame(harness, gst_buffer_new_memdup(mosaic, sizeof mosaic));
  for (int c = 0; c < 3; c++) g_assert_cmpint(frame_code(&out, c, 1, 1), ==, 200 >> c);
}

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_test("pictures-keep-their-shape", pictures_keep_their_shape);
  add_test("orient-agrees-with-videoflip", orient_agrees_with_videoflip);
  add_test("orient-links-to-the-turned-size", orient_links_to_the_turned_size);
  add_test("orient-sends-no-caps-before-the-tag", orient_sends_no_caps_before_the_tag);
  add_test("the-tag-follows-the-graph", the_tag_follows_the_graph);
  add_test("bayer-caps-name-the-moved-pattern", bayer_caps_name_the_moved_pattern);
  add_test("bayer-without-a-graph-becomes-colour", bayer_without_a_graph_becomes_colour);
  return g_test_run();
}
