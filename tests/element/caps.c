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

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_test("chooses-the-least-change", chooses_the_least_change);
  add_test("follows-new-caps", follows_new_caps);
  add_test("bayer-rows-are-padded", bayer_rows_are_padded);
  add_test("asks-upstream-for-the-output-size", asks_upstream_for_the_output_size);
  return g_test_run();
}
