/* scale, against float64. */
#include "filter/frame.h"

#define NEAREST 0.55

static void every_method(tfcap_device *device) {
  static const char *const methods[] = {"nearest", "bilinear", "bicubic", "lanczos"};
  static const int sizes[][4] = {{37, 23, 16, 9}, {9, 7, 40, 31}, {30, 8, 10, 24},
                                 {50, 40, 1, 1},  {1, 1, 5, 3},   {16384, 1, 5461, 2}};
  for (size_t m = 0; m < 2 * G_N_ELEMENTS(methods); m++) {
    for (size_t s = 0; s < G_N_ELEMENTS(sizes); s++) {
      const int *size = sizes[s];
      const frame *in = frame_new(media_of("RGBA", size[0], size[1]), 0, (guint)s);
      g_autofree char *text = g_strdup_printf("scale(%d, %d, %s, antialias=%s)", size[2], size[3],
                                              methods[m / 2], m % 2 ? "true" : "false");
      assert_picture(run_graph(device, text, in, (tfcap_media){0}, DEFAULTS),
                     reference_resize(frame_decode(in), size[2], size[3], methods[m / 2], m % 2),
                     NEAREST);
    }
  }
}

static void fits(tfcap_device *device) {
  static const double grey[] = {114 / 255.0, 114 / 255.0, 114 / 255.0, 1};
  static const struct {
    const char *text;
    int width, height, inner_width, inner_height, left, top;
  } cases[] = {
      {"scale(20, 20, fit=letterbox, fill=0x727272)", 20, 20, 20, 15, 0, 2},
      {"scale(41, 12, fit=letterbox, fill=0x727272)", 41, 12, 16, 12, 12, 0},
      {"scale(40, 33, fit=letterbox, fill=0x727272)", 40, 33, 40, 30, 0, 1},
      {"scale(18, 15, fit=cover)", 18, 15, 20, 15, -1, 0},
      {"scale(60, 10, fit=cover)", 60, 10, 60, 45, 0, -18},
      {"scale(width=20)", 20, 15, 20, 15, 0, 0},
      {"scale(height=3)", 4, 3, 4, 3, 0, 0},
  };
  const frame *in = frame_new(media_of("NV12", 40, 30), 0, 1);
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    const image *inner = reference_resize(frame_decode(in), cases[i].inner_width,
                                          cases[i].inner_height, "bilinear", true);
    assert_picture(
        run_graph(device, cases[i].text, in, media_of("RGB", 0, 0), DEFAULTS),
        reference_place(inner, cases[i].width, cases[i].height, cases[i].left, cases[i].top, grey),
        NEAREST);
  }
}

static void letterboxed_1080p_has_140_rows_of_fill(tfcap_device *device) {
  frame *in = frame_new(media_of("NV12", 1920, 1080), 0, 0);
  memset(in->data, 128, in->bytes);
  const char *text = "scale(640, 640, fit=letterbox, fill=0xff0000)";
  const frame *rgb = run_graph(device, text, in, (tfcap_media){.format = "RGB"}, DEFAULTS);
  const frame *yuv = run_graph(device, text, in, (tfcap_media){0}, DEFAULTS);
  FOR_PIXELS(&rgb->media, x, y) {
    bool fill = y < 140 || y >= 500;
    g_assert_cmpint(frame_code(rgb, 0, x, y), ==, fill ? 255 : 130);
    g_assert_cmpint(frame_code(yuv, 0, x, y), ==, fill ? 63 : 128);
    g_assert_cmpint(frame_code(yuv, 2, x / 2, y / 2), ==, fill ? 240 : 128);
  }
}

static void yuv_is_scaled_on_its_planes(tfcap_device *device) {
  static const char *const pairs[][2] = {{"NV12", "NV12"}, {"YUY2", "I420"}};
  for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
    const frame *in = frame_new(media_of(pairs[i][0], 45, 31), 0, 1);
    const frame *out = run_graph(device, NULL, in, media_of(pairs[i][1], 19, 13), DEFAULTS);
    for (int c = 0; c < 3; c++) {
      const image *codes =
          reference_resize(frame_component(in, c), c ? 10 : 19,
                           GST_VIDEO_SUB_SCALE(in->layout->h_sub[c], 13), "bilinear", true);
      assert_component(out, c, frame_regrid(in, codes, out, c), NEAREST);
    }
  }
}

/* Each field is a ramp down the picture, in a channel of its own: geometry has to keep the ramp where
 * it would be in a still picture, and the channels apart. */
static void fields_keep_their_places(tfcap_device *device) {
  static const struct {
    const char *text;
    double first, step; /* The source row of output row 0, and from one row to the next. */
  } cases[] = {{"scale(4, 80)", -0.25, 0.5},  {"scale(4, 20)", 0.5, 2},
               {"flip(vertical)", 39, -1},    {"rotate(180)", 39, -1},
               {"crop(0, 3, 4, 31)", 3, 1},   {"pad(top=1)", -1, 1},
               {"overlay(ramp, y=1)", -1, 1}, {"warp([1, 0, 0, 0, 2, 0, 0, 0, 1])", -0.25, 0.5}};
  tfcap_media media = media_of("RGB", 4, 40);
  media.interlaced = true;
  const frame *in = frame_new(media, 0, 1);
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *text = g_strdup_printf("ramp = pixel{ c = Color{float(y %% 2 == 0), float(y "
                                            "%% 2), 0, 0} * y * 4 / 255; c.a = 1; }; ramp | %s",
                                            cases[i].text);
    const frame *out = run_graph(device, text, in, (tfcap_media){0}, DEFAULTS);
    for (int y = 6; y < out->media.height - 6; y++) {
      g_assert_cmpfloat_with_epsilon(frame_code(out, y % 2, 1, y),
                                     4 * (cases[i].first + cases[i].step * y), NEAREST);
      g_assert_cmpint(frame_code(out, 1 - y % 2, 1, y), ==, 0);
    }
  }
  const frame *tensor = run_graph(device, "tensor(nhwc, uint8)", in, (tfcap_media){0}, DEFAULTS);
  g_assert_cmpmem(tensor->data, tensor->bytes, in->data, in->bytes);
}

/* Where the height is 2 more than a multiple of 4, the bottom field has a row of chroma more than a
 * progressive frame would give it. */
static void fields_of_any_height_keep_a_flat_color(tfcap_device *device) {
  static const char *const texts[] = {
      "scale(6, H)", "scale(6, H, nearest, fit=cover) | flip(vertical)", "pad(fill=0x00ff00)"};
  static const guint8 luma = 90, chroma = 200;
  for (size_t i = 0; i < 4 * G_N_ELEMENTS(texts); i++) {
    tfcap_media media = media_of("NV12", 8, 13 + (int)(i + i / 4) % 4);
    media.interlaced = true;
    const frame *in = frame_new(media, 0, 1);
    memset(in->data, luma, in->bytes);
    memset(in->planes[1].data, chroma, in->planes[1].bytes);
    g_autoptr(GString) text = g_string_new(texts[i / 4]);
    g_string_replace(text, "H", (const char *[]){"21", "22", "23", "24"}[i % 4], 0);
    g_test_message("%d rows: %s", media.height, text->str);
    const frame *out = run_graph(device, text->str, in, (tfcap_media){0}, DEFAULTS);
    for (int c = 0; c < 3; c++) {
      image *expected = frame_component(out, c);
      FOR_PIXELS(expected, x, y) { *image_at(expected, x, y) = c ? chroma : luma; }
      assert_component(out, c, expected, 0);
    }
  }
}

static void between_blur_and_pixel(tfcap_device *device) {
  const frame *in = frame_new(media_of("NV12", 128, 72), 5, 1);
  image *expected = reference_blur(frame_decode(in), 2);
  FOR_PIXELS(expected, x, y) { *image_at(expected, x, y) = 1 - *image_at(expected, x, y); }
  expected = reference_resize(expected, 64, 36, "bilinear", true);
  for (int unfused = 0; unfused < 2; unfused++)
    assert_picture(run_graph(device, "blur(2) | pixel{ c.r = 1 - c.r; } | scale(64, 36)", in,
                             media_of("RGBA", 0, 0), (tfcap_filter_config){.unfused = unfused}),
                   expected, NEAREST);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_long_test("every-method", every_method);
  add_long_test("fits", fits);
  add_test("letterboxed-1080p-has-140-rows-of-fill", letterboxed_1080p_has_140_rows_of_fill);
  add_test("yuv-is-scaled-on-its-planes", yuv_is_scaled_on_its_planes);
  add_test("fields-keep-their-places", fields_keep_their_places);
  add_test("fields-of-any-height-keep-a-flat-color", fields_of_any_height_keep_a_flat_color);
  add_test("between-blur-and-pixel", between_blur_and_pixel);
  return g_test_run();
}
