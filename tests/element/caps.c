/* Negotiation, and the pixels that the caps lead to. */
#include "element/support.h"

#define RAW "video/x-raw,framerate=30/1,"

static void chooses_the_least_change(tfcap_device *device) {
  static const char *const cases[][3] = {
      {RAW "format=NV12,width=64,height=48", "tfcap graph=blur",
       RAW "format=NV12,width=64,height=48"},
      {RAW "format=I420,width=64,height=48", "tfcap graph=scale(16,16)",
       RAW "format=I420,width=16,height=16,pixel-aspect-ratio=1/1"},
      {RAW "format=NV12,width=64,height=48", "tfcap ! video/x-raw,width=32",
       RAW "format=NV12,width=32,height=24,pixel-aspect-ratio=1/1"},
      {RAW "format=NV12,width=64,height=48", "tfcap ! video/x-raw,height=12",
       RAW "width=16,height=12"},
      {RAW "format=NV12,width=64,height=48", "tfcap ! video/x-raw,width=16,height=16",
       RAW "pixel-aspect-ratio=4/3"},
      {RAW "format=NV12,width=64,height=48",
       "tfcap graph=scale(fit=letterbox) ! video/x-raw,width=16,height=16",
       RAW "width=16,height=16,pixel-aspect-ratio=1/1"},
      {RAW "format=NV12,width=8,height=720", "tfcap ! video/x-raw,width=4,height=360",
       RAW "colorimetry=bt709,chroma-site=mpeg2"},
      {RAW "format=NV12,width=64,height=48",
       "tfcap graph=invert ! "
       "video/x-raw,pixel-aspect-ratio=[1/4,4/1],interlace-mode={interleaved,progressive}",
       RAW "pixel-aspect-ratio=1/1,interlace-mode=progressive"},
      {RAW "format=NV12,width=192,height=80",
       "tfcap ! video/x-raw,width=[1,128],height=[1,72],pixel-aspect-ratio=1/1",
       RAW "width=128,height=53"},
      {RAW "format=NV12,width=64,height=48",
       "tfcap graph=crop(0,0,32,8)|scale ! video/x-raw,width=100", RAW "width=100,height=25"},
      {RAW "format=NV12,width=64,height=48", "tfcap graph=crop(0,0,32,8)|scale",
       RAW "width=32,height=8"},
      {RAW "format=GRAY8,width=8,height=2160",
       "tfcap graph=crop(0,0,4,2160)|scale ! video/x-raw,width=16,height=36",
       RAW "width=16,height=36"},
      {RAW "format=NV12,width=64,height=48",
       "tfcap graph=mix(in,scale(64,48))|scale ! video/x-raw,width=16,height=4",
       RAW "width=16,height=4"},
      {RAW "format=NV12,width=64,height=48", "tfcap graph=scale(width/2)",
       RAW "width=32,height=24"},
      {RAW "format=NV12,width=64,height=48", "tfcap graph=tensor(nchw,float16)",
       "other/tensors,dimensions=(string)64:48:3:1,types=float16,num_tensors=1"},
      {"video/x-raw,format=NV12,width=64,height=48", "tfcap graph=blur",
       "video/x-raw,format=NV12,width=64,height=48"},
      {"video/x-raw,format=NV12,width=64,height=48", "tfcap ! video/x-raw,width=32",
       "video/x-raw,width=32,height=24"},
      {"video/x-raw,format=NV12,width=64,height=48", "tfcap graph=tensor(nchw,float16)",
       "other/tensors,dimensions=(string)64:48:3:1,framerate=0/1"},
      {RAW "format=GRAY8,width=3840,height=2160",
       "tfcap graph=crop(0,0,1920,2160)|scale ! video/x-raw,width=64,height=36",
       RAW "width=64,height=36"},
      {RAW "format=NV12,width=68,height=52", "tfcap graph=scale|pad(2,2,2,2)",
       RAW "width=72,height=56"},
      {RAW "format=NV12,width=68,height=52", "tfcap graph=scale|rotate(90)",
       RAW "width=52,height=68"},
      {RAW "format=NV12,width=64,height=48",
       "tfcap graph=\"scale | tensor(nhwc, uint8)\" ! other/tensors,dimensions=3:8:6:1",
       "other/tensors,dimensions=(string)3:8:6:1,types=uint8"},
      {RAW "format=NV12,width=64,height=48",
       "tfcap graph=\"scale | tensor(nchw, float16)\" ! other/tensor,dimension=8:6:3",
       "other/tensor,dimension=(string)8:6:3,type=float16"},
      {RAW "format=RGBA,width=8,height=8", "tfcap ! video/x-raw,format={GRAY8,NV12,RGB,ABGR}",
       RAW "format=ABGR"},
      {RAW "format=I420,width=8,height=8", "tfcap ! video/x-raw,format={RGBA,YUY2,NV12}",
       RAW "format=NV12"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *description = g_strconcat(cases[i][1], " ! identity", NULL);
    g_autoptr(GstHarness) harness = harness_new(device, description, cases[i][0]);
    g_autoptr(GstCaps) caps = gst_caps_from_string(cases[i][0]);
    g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, random_buffer(caps, 0));
    g_assert_nonnull(out);
    assert_output_caps(harness, cases[i][2]);
  }
}

static void check_pixels(GstHarness *harness, const char *input) {
  g_autoptr(GstCaps) caps = gst_caps_from_string(input);
  g_autoptr(GstBuffer) in = random_buffer(caps, 1);
  gst_harness_set_src_caps_str(harness, input);
  frame before = frame_of(in, caps);
  assert_converts(harness, gst_buffer_ref(in), frame_decode(&before));
}

static void follows_new_caps(tfcap_device *device) {
  static const char *const inputs[] = {
      RAW "format=NV12,width=33,height=17",
      RAW "format=NV12,width=6,height=600",
      RAW "format=NV12,width=33,height=17,colorimetry=bt2020,chroma-site=cosited",
      RAW "format=I420,width=1,height=1,colorimetry=1:3:5:1",
      RAW "format=YUY2,width=722,height=3,colorimetry=bt709,chroma-site=mpeg2",
      RAW "format=NV12,width=8,height=12,interlace-mode=interleaved",
      RAW "format=RGBA,width=5,height=5",
      RAW "format=BGR,width=5,height=5",
  };
  g_autoptr(GstHarness) harness =
      harness_new(device, "tfcap ! video/x-raw,format=RGBA ! identity", inputs[0]);
  for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) check_pixels(harness, inputs[i]);
}

/* GStreamer itself takes no notice of a colorimetry whose matrix is unknown. */
static void each_stated_part_of_a_colorimetry_counts(tfcap_device *device) {
  static const struct {
    const char *from, *to, *chosen;
    int grey;
  } cases[] = {
      {"1:0:0:0", "format=RGBA", "format=RGBA", 16},
      {"1:1:0:0", "format=RGBA", "format=RGBA", 16},
      {"0:3:0:0", "format=RGBA", "format=RGBA", 0},
      {"2:0:0:0", "format=NV12,colorimetry=(string)1:0:0:0", "format=NV12", 0},
      {"1:0:7:7", "format=NV12", "colorimetry=(string)1:4:7:7", 16},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *input =
        g_strconcat(RAW "format=I420,width=8,height=2,colorimetry=(string)", cases[i].from, NULL);
    g_autofree char *text = g_strdup_printf("tfcap ! video/x-raw,%s ! identity", cases[i].to);
    g_autofree char *chosen = g_strconcat(RAW, cases[i].chosen, NULL);
    g_autoptr(GstHarness) harness = harness_new(device, text, input);
    GstBuffer *in = numbered_buffer(24, 128);
    gst_buffer_memset(in, 0, 16, 16);
    g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, in);
    assert_output_caps(harness, chosen);
    g_assert_cmpint(first_byte(out), ==, cases[i].grey);
  }
}

static void bayer_rows_are_padded(tfcap_device *device) {
  static const guint8 mosaic[] = {200, 100, 9, 9, 100, 50, 9, 9};
  g_autoptr(GstHarness) harness = harness_new(
      device, "tfcap graph=demosaic", "video/x-bayer,format=bggr,width=2,height=2,framerate=1/1");
  g_autoptr(GstBuffer) out =
      gst_harness_push_and_pull(harness, gst_buffer_new_memdup(mosaic, sizeof mosaic));
  assert_output_caps(harness, "video/x-raw,format=RGBx");
  g_assert_cmpint(gst_buffer_memcmp(out, 12, (guint8[]){50, 100, 200, 255}, 4), ==, 0);
}

static void asks_upstream_for_the_output_size(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device,
      "videotestsrc num-buffers=1 ! tfcap graph=blur ! video/x-raw,width=50,height=20 ! fakesink");
  run_to_end(pipeline);
  g_assert_cmpuint(stat_of(tfcap_in(pipeline), "frames"), ==, 1);
}

static GstPadProbeReturn wish_for_rgba(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info,
                                       void *wish) {
  if (GST_QUERY_TYPE(info->data) != GST_QUERY_ACCEPT_CAPS) return GST_PAD_PROBE_OK;
  g_autoptr(GstCaps) rgba = gst_caps_from_string("video/x-raw,format=RGBA");
  g_object_set(wish, "caps", rgba, NULL);
  return GST_PAD_PROBE_REMOVE;
}

static void downstream_may_change_its_mind(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device, "videotestsrc num-buffers=2 ! " GREY " ! tfcap ! capsfilter name=wish "
                           "caps=video/x-raw,format=BGRA ! fakesink");
  gst_pad_add_probe(tfcap_in(pipeline)->srcpads->data, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
                    wish_for_rgba, child(pipeline, "wish"), NULL);
  run_to_end(pipeline);
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(tfcap_in(pipeline)->srcpads->data);
  g_assert_cmpstr(gst_structure_get_string(gst_caps_get_structure(caps, 0), "format"), ==, "RGBA");
}

static void a_scaler_upstream_leaves_the_scaling_to_the_graph(tfcap_device *device) {
  static const char *const graphs[] = {"scale(fit=letterbox)", "crop(0, 0, 100, 100) | scale"};
  for (size_t i = 0; i < G_N_ELEMENTS(graphs); i++) {
    g_autofree char *text = g_strdup_printf(
        "videoconvertscale ! tfcap graph=\"%s\" ! video/x-raw,width=64,height=64 ! identity",
        graphs[i]);
    g_autoptr(GstHarness) harness = harness_new(device, text, GREY ",width=320,height=180");
    g_autoptr(GstBuffer) out =
        gst_harness_push_and_pull(harness, numbered_buffer((gsize)320 * 180, 200));
    g_assert_cmpint(first_byte(out), ==, i ? 200 : 0);
  }
}

static void a_loaded_picture_does_not_fix_the_size(tfcap_device *device) {
  const char *path = test_file("m.png", "");
  g_autoptr(Pipeline) writer =
      pipeline_new(device,
                   "videotestsrc num-buffers=1 pattern=white ! video/x-raw,width=8,height=8 ! "
                   "pngenc ! filesink location=\"%s\"",
                   path);
  run_to_end(writer);
  g_autofree char *description = g_strdup_printf(
      "tfcap graph=\"mix(in, load('%s')) | scale\" ! video/x-raw,width=4,height=2 ! identity",
      path);
  g_autoptr(GstHarness) harness = harness_new(device, description, GREY);
  g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, numbered_buffer(GREY_BYTES, 55));
  assert_output_caps(harness, "video/x-raw,width=4,height=2");
  g_assert_cmpint(first_byte(out), ==, 155);
}

static void a_tensor_is_a_picture(tfcap_device *device) {
  static const char *const cases[][2] = {
      {"other/tensors,format=static,num_tensors=1,types=uint8,dimensions=(string)160:90", "GRAY8"},
      {"other/tensor,type=uint8,dimension=(string)160:90:1:1", "GRAY8"},
      {"other/tensors,types=uint8,dimensions=(string)3:160:30:1", "RGB"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *caps =
        g_strconcat("video/x-raw,width=32,height=32,format=", cases[i][1], NULL);
    g_autoptr(GstHarness) harness = harness_new(device, "tfcap graph=scale(32,32)", cases[i][0]);
    g_autoptr(GstBuffer) out =
        gst_harness_push_and_pull(harness, numbered_buffer((gsize)160 * 90, 77));
    assert_output_caps(harness, caps);
    g_assert_cmpint(first_byte(out), ==, 77);
  }
}

/* rawvideoparse cuts such frames, with 243 rows of chroma where the two fields have 244. */
static void interlaced_frames_of_any_height_run(tfcap_device *device) {
  static const char *const formats[] = {"nv12", "i420"};
  for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
    g_autoptr(Pipeline) pipeline = pipeline_new(
        device,
        "fakesrc num-buffers=3 sizetype=fixed sizemax=%d filltype=zero ! rawvideoparse format=%s "
        "width=720 height=486 interlaced=true ! tfcap graph=invert ! fakesink",
        720 * 486 * 3 / 2, formats[i]);
    run_to_end(pipeline);
    g_assert_cmpuint(stat_of(tfcap_in(pipeline), "frames"), ==, 3);
  }
}

/* A frame of 8x6 has room for four rows of chroma, and a decoder leaves the last one as it was. */
static void an_unfilled_row_of_chroma_is_not_read(tfcap_device *device) {
  g_autoptr(GstHarness) harness = harness_new(
      device, "tfcap ! video/x-raw,format=RGBx ! identity",
      "video/x-raw,format=NV12,width=8,height=6,framerate=1/1,interlace-mode=interleaved");
  GstBuffer *grey = numbered_buffer((gsize)8 * (6 + 4), 128);
  gst_buffer_memset(grey, (gsize)8 * (6 + 3), 0, 8);
  g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, grey);
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(harness->sinkpad);
  const frame result = frame_of(out, caps);
  for (int i = 0; i < 3 * 6; i++) g_assert_cmpint(frame_code(&result, i % 3, 4, i / 3), ==, 130);
}

#define OVERLAID "video/x-raw(meta:GstVideoOverlayComposition)"

/* Makes a buffer with an overlay, which is a white square of 2x2 at (2, 4). */
static GstBuffer *overlaid_buffer(void) {
  GstBuffer *buffer = numbered_buffer((gsize)4 * GREY_BYTES, 10);
  g_autoptr(GstBuffer) white = numbered_buffer(16, 255);
  gst_buffer_add_video_meta(white, 0, GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, 2, 2);
  g_autoptr(GstVideoOverlayRectangle) square =
      gst_video_overlay_rectangle_new_raw(white, 2, 4, 2, 2, 0);
  g_autoptr(GstVideoOverlayComposition) all = gst_video_overlay_composition_new(square);
  gst_buffer_add_video_overlay_composition_meta(buffer, all);
  return buffer;
}

static void an_overlay_is_passed_on_or_drawn(tfcap_device *device) {
  for (int passes = 0; passes < 2; passes++) {
    g_autoptr(GstHarness) harness =
        harness_new(device,
                    passes ? "tfcap graph=invert ! " OVERLAID " ! identity"
                           : "tfcap graph=invert ! video/x-raw ! identity",
                    OVERLAID ",format=RGBx,width=8,height=8,framerate=1/1");
    g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, overlaid_buffer());
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(harness->sinkpad);
    const frame result = frame_of(out, caps);
    g_assert_cmpint(frame_code(&result, 0, 0, 0), ==, 245);
    g_assert_cmpint(frame_code(&result, 0, 3, 5), ==, passes ? 245 : 0);
    g_assert_cmpint(gst_buffer_get_video_overlay_composition_meta(out) != NULL, ==, passes);
  }
}

/* The second element would take the metadata. Each graph moves the square to (2, 2). */
static void an_overlay_turns_with_the_picture(tfcap_device *device) {
  static const char *const graphs[] = {"rotate(90)", "flip(vertical)", "rotate(90) | scale",
                                       "warp([0, 1, -2, 1, 0, 0, 0, 0, 1])"};
  for (size_t i = 0; i < G_N_ELEMENTS(graphs); i++) {
    g_autofree char *text = g_strdup_printf("tfcap graph=\"%s\" ! tfcap ! identity", graphs[i]);
    g_autoptr(GstHarness) harness =
        harness_new(device, text, OVERLAID ",format=RGBx,width=8,height=8,framerate=1/1");
    g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, overlaid_buffer());
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(harness->sinkpad);
    const frame result = frame_of(out, caps);
    g_assert_cmpint(frame_code(&result, 0, 2, 2), ==, 255);
    g_assert_null(gst_buffer_get_video_overlay_composition_meta(out));
  }
}

/* Metadata cannot follow `undistort`, so the first element has to draw the overlay. */
static void an_overlay_is_drawn_before_a_lens_is_corrected(tfcap_device *device) {
  g_autoptr(GstHarness) harness = harness_new(
      device,
      "tfcap graph=\"undistort([8, 0, 4, 0, 8, 4, 0, 0, 1], [0, 0, 0, 0])\" ! tfcap ! identity",
      OVERLAID ",format=RGBx,width=8,height=8,framerate=1/1");
  g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, overlaid_buffer());
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(harness->sinkpad);
  const frame result = frame_of(out, caps);
  g_assert_cmpint(frame_code(&result, 0, 3, 5), ==, 255);
}

static void an_overlay_moves_between_the_bars(tfcap_device *device) {
  g_autoptr(GstHarness) harness = harness_new(
      device, "tfcap graph=scale(fit=letterbox) ! " OVERLAID ",width=32,height=16 ! identity",
      OVERLAID ",format=RGBx,width=8,height=8,framerate=1/1");
  g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, overlaid_buffer());
  const GstVideoOverlayCompositionMeta *meta = gst_buffer_get_video_overlay_composition_meta(out);
  int x = 0, y = 0;
  guint width = 0, height = 0;
  g_assert_nonnull(meta);
  gst_video_overlay_rectangle_get_render_rectangle(
      gst_video_overlay_composition_get_rectangle(meta->overlay, 0), &x, &y, &width, &height);
  g_assert_true(x == 12 && y == 8 && width == 4 && height == 4);
}

static void a_format_that_it_lacks_is_named(tfcap_device *device) {
  const char *path = test_file("clip.mkv", "");
  g_autoptr(Pipeline) writer = pipeline_new(device,
                                            "videotestsrc num-buffers=3 ! video/x-raw,format=YUV9 "
                                            "! avenc_ffv1 ! matroskamux ! filesink location=\"%s\"",
                                            path);
  run_to_end(writer);
  gst_element_set_state(writer, GST_STATE_NULL);
  g_autoptr(Pipeline) reader = pipeline_new(
      device, "filesrc location=\"%s\" ! decodebin ! tfcap graph=invert ! fakesink", path);
  gst_element_set_state(reader, GST_STATE_PLAYING);
  g_autoptr(GstMessage) first = gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(reader), PATIENCE,
                                                           GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
  g_autofree char *text = text_of(first);
  assert_matches(text, "tfcap *format=YUV9*");
}

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_long_test("chooses-the-least-change", chooses_the_least_change);
  add_test("follows-new-caps", follows_new_caps);
  add_test("each-stated-part-of-a-colorimetry-counts", each_stated_part_of_a_colorimetry_counts);
  add_test("bayer-rows-are-padded", bayer_rows_are_padded);
  add_test("asks-upstream-for-the-output-size", asks_upstream_for_the_output_size);
  add_test("downstream-may-change-its-mind", downstream_may_change_its_mind);
  add_test("a-scaler-upstream-leaves-the-scaling-to-the-graph",
           a_scaler_upstream_leaves_the_scaling_to_the_graph);
  add_test("a-loaded-picture-does-not-fix-the-size", a_loaded_picture_does_not_fix_the_size);
  add_test("a-tensor-is-a-picture", a_tensor_is_a_picture);
  add_test("interlaced-frames-of-any-height-run", interlaced_frames_of_any_height_run);
  add_test("an-overlay-is-passed-on-or-drawn", an_overlay_is_passed_on_or_drawn);
  add_test("an-overlay-turns-with-the-picture", an_overlay_turns_with_the_picture);
  add_test("an-overlay-is-drawn-before-a-lens-is-corrected",
           an_overlay_is_drawn_before_a_lens_is_corrected);
  add_test("an-overlay-moves-between-the-bars", an_overlay_moves_between_the_bars);
  add_test("an-unfilled-row-of-chroma-is-not-read", an_unfilled_row_of_chroma_is_not_read);
  add_cpu_test("a-format-that-it-lacks-is-named", a_format_that_it_lacks_is_named);
  return g_test_run();
}
