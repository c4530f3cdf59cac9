/* Pixel formats and colour conversion, against float64. */
#include "filter/frame.h"

/* Rounding, and float32's error on 16 bits. */
#define NEAREST 0.55

static const int sizes[][2] = {{1, 1}, {2, 1}, {1, 3}, {7, 5}, {13, 2}, {66, 19}};

static void check_conversion(tfcap_device *device, tfcap_media from, tfcap_media to, int padding) {
  const frame *in = frame_new(from, padding, (guint)from.width);
  /* Without a graph, a mosaic would be demosaiced. */
  const frame *out =
      run_graph(device, strspn(from.format, "rgb") == 4 ? "scale" : NULL, in, to, DEFAULTS);
  bool on_planes = GST_VIDEO_FORMAT_INFO_IS_YUV(in->layout) &&
                   GST_VIDEO_FORMAT_INFO_IS_YUV(out->layout) && from.matrix == to.matrix;
  if (!on_planes) assert_picture(out, frame_decode(in), NEAREST);
  for (int c = 0; on_planes && c < 3; c++)
    assert_component(out, c, frame_regrid(in, frame_component(in, c), out, c), NEAREST);
  if (on_planes && out->layout->n_components == 4)
    assert_component(out, 3, frame_encode(out, frame_decode(in), 3), NEAREST);
}

static void check_sizes(tfcap_device *device, const char *from, const char *to) {
  for (int i = 0; has_reference(from) && has_reference(to) && i < (int)G_N_ELEMENTS(sizes); i++)
    check_conversion(device, media_of(from, sizes[i][0], sizes[i][1]),
                     media_of(to, sizes[i][0], sizes[i][1]), i);
}

/* Each format is converted to the next that has as many components and at least as many bits, so that
 * one kernel shows both how the first is read and how the second is written. */
static void every_format_both_ways(tfcap_device *device) {
  for (guint components = 1; components <= 4; components++) {
    const char *before = "RGBA64_LE", *name = NULL;
    for (int bits = 1; bits <= 16; bits++)
      for (size_t i = 0; (name = tfcap_format_name(i)); i++) {
        const frame *probe = has_reference(name) ? frame_new(media_of(name, 1, 1), 0, 0) : NULL;
        if (!probe || probe->layout->n_components != components || probe->bits != bits) continue;
        check_sizes(device, before, name);
        before = name;
      }
    check_sizes(device, before, "RGBA64_LE");
  }
}

/* GStreamer's tables of layouts have gaps, so the reference is held against its unpackers too. */
static void check_layout(const char *name) {
  enum { WIDTH = 12 };
  const frame *in = frame_new(media_of(name, WIDTH, 1), 0, 1);
  const GstVideoFormatInfo *layout = in->layout;
  const int bits = (int)gst_video_format_get_info(layout->unpack_format)->depth[0];
  void *planes[GST_VIDEO_MAX_PLANES];
  guint16 line[4 * WIDTH];
  for (int i = 0; i < GST_VIDEO_MAX_PLANES; i++) planes[i] = in->planes[i].data;
  layout->unpack_func(layout, 0, line, planes, (int[GST_VIDEO_MAX_PLANES]){0}, 0, 0, WIDTH);
  for (int c = 0; c < (int)layout->n_components; c++)
    for (int x = 0; x < WIDTH; x++) {
      const int at = 4 * x + (c + 1) % 4, code = bits == 8 ? ((guint8 *)line)[at] : line[at];
      g_assert_cmpint(frame_code(in, c, x >> layout->w_sub[c], 0), ==,
                      code >> (bits - frame_bits(in, c)));
    }
}

static void layouts_are_gstreamers(void) {
  const char *name = NULL;
  for (size_t i = 0; (name = tfcap_format_name(i)); i++) {
    g_test_message("%s", name);
    if (gst_video_format_from_string(name)) check_layout(name);
  }
}

static void between_yuv_formats(tfcap_device *device) {
  static const char *const pairs[][2] = {
      {"YUY2", "NV12"},      {"NV12", "UYVY"}, {"I420", "Y444"}, {"Y444", "NV21"},
      {"v210", "P010_10LE"}, {"NV12", "v210"}, {"Y210", "NV24"}, {"IYU2", "P012_LE"},
      {"Y444_16LE", "v216"}, {"Y41B", "I420"}, {"YUY2", "Y41B"}, {"NV12", "Y410"}};
  for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) check_sizes(device, pairs[i][0], pairs[i][1]);
}

static void between_families(tfcap_device *device) {
  static const char *const pairs[][2] = {
      {"A420", "BGRA"},       {"GBRA", "A422_10LE"}, {"GRAY8", "AV12"}, {"Y410", "GRAY16_LE"},
      {"NV12", "RGB10A2_LE"}, {"r210", "Y410"},      {"RGB16", "A420"}};
  for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) check_sizes(device, pairs[i][0], pairs[i][1]);
}

static void chroma_of_411_has_both_sitings(tfcap_device *device) {
  static const char *const pairs[][2] = {{"Y41B", "RGBA"}, {"RGBA", "Y41B"}, {"Y41B", "Y41B"}};
  for (size_t i = 0; i < 2 * G_N_ELEMENTS(pairs); i++) {
    tfcap_media from = media_of(pairs[i / 2][0], 141, 5), to = media_of(pairs[i / 2][1], 141, 5);
    from.siting = i % 2 ? TFCAP_SITING_LEFT : TFCAP_SITING_CENTER;
    to.siting = i % 2 ? TFCAP_SITING_CENTER : TFCAP_SITING_LEFT;
    check_conversion(device, from, to, 0);
  }
}

/* The stage gives its step as a share of 8, and a whole frame has a step of 1. */
static void stages_see_no_step_of_four(tfcap_device *device) {
  const char *text =
      with_source("use FILE; steps",
                  "//!tfcap 1\n//!stage steps\n//!planes\n"
                  "Color steps(Color, Place at, Params) { return Color{} + at.step_x / 8.0f; }");
  const frame *in = frame_new(media_of("Y41B", 16, 2), 0, 1);
  const frame *out = run_graph(device, text, in, in->media, DEFAULTS);
  g_assert_cmpint(frame_code(out, 1, 0, 0), ==, 128);
}

/* Luma and chroma take the way of the planes here, and alpha has to come along. */
static void alpha_goes_through_stages(tfcap_device *device) {
  static const char *const cases[][3] = {
      {"crop(2, 2, 30, 14) | flip", "A420", "A420"},
      {"scale(24, 24, fit=letterbox, fill=[1, 0, 0, 0.25])", "A420", "AYUV"},
      {"pad(2, 2, 4, 4, fill=[0, 0, 1, 0.5])", "I420", "A420"},
      {"sharpen", "AYUV", "A420"},
      {"blur(1)", "A420", "RGBA"},
      {"mix(in, pixel{ c.a = 0.5f; })", "A420", "A420"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    const frame *in = frame_new(media_of(cases[i][1], 37, 19), 0, 1);
    const frame *colors = run_graph(device, NULL, in, (tfcap_media){.format = "RGBA"}, DEFAULTS);
    const frame *expected = run_graph(device, cases[i][0], colors, (tfcap_media){0}, DEFAULTS);
    const frame *out =
        run_graph(device, cases[i][0], in, (tfcap_media){.format = cases[i][2]}, DEFAULTS);
    assert_component(out, 3, frame_component(expected, 3), 1);
  }
}

static void matrices_ranges_and_sitings(tfcap_device *device) {
  for (tfcap_color_matrix matrix = TFCAP_MATRIX_BT601; matrix <= TFCAP_MATRIX_SMPTE240M; matrix++) {
    for (int other = 0; other < 8; other++) {
      tfcap_media yuv = media_of("NV12", 35, 21), rgb = media_of("RGBA", 35, 21);
      yuv.matrix = matrix;
      yuv.range = other % 2 ? TFCAP_RANGE_FULL : TFCAP_RANGE_LIMITED;
      yuv.siting = TFCAP_SITING_CENTER + other / 2;
      rgb.range = other % 3 ? TFCAP_RANGE_FULL : TFCAP_RANGE_LIMITED;
      check_conversion(device, yuv, rgb, 0);
      check_conversion(device, rgb, yuv, 0);
      check_conversion(device, yuv, media_of("I420", 35, 21), 0);
    }
  }
}

/* The 100 % red bar, as BT.601, BT.709 and BT.2020 tabulate it. */
static void red_has_its_published_codes(tfcap_device *device) {
  static const int codes[][3] = {{81, 90, 240}, {63, 102, 240}, {74, 97, 240}};
  frame *red = frame_new(media_of("RGB", 1, 1), 0, 0);
  memcpy(red->data, (guint8[]){255, 0, 0}, 3);
  for (int i = 0; i < 3; i++) {
    tfcap_media yuv = {.format = "Y444", .matrix = TFCAP_MATRIX_BT601 + i};
    const frame *out = run_graph(device, NULL, red, yuv, DEFAULTS);
    for (int c = 0; c < 3; c++) g_assert_cmpint(frame_code(out, c, 0, 0), ==, codes[i][c]);
  }
}

static void repacking_is_exact(tfcap_device *device) {
  static const char *const pairs[][2] = {
      {"I420", "NV12"}, {"NV21", "YV12"}, {"YUY2", "NV16"},
      {"RGBA", "BGRA"}, {"BGR", "xRGB"},  {"v210", "I422_10LE"},
      {"Y210", "v210"}, {"GBR", "RGB"},   {"GRAY16_BE", "GRAY16_LE"},
      {"NV24", "v308"}, {"A420", "I420"}, {"I420", "A420"},
      {"A420", "A420"}, {"AV12", "A420"}, {"Y41B", "Y41B"}};
  for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
    const frame *in = frame_new(media_of(pairs[i][0], 131, 77), 3, 1);
    const frame *out = run_graph(device, NULL, in, (tfcap_media){.format = pairs[i][1]}, DEFAULTS);
    for (int c = 0; c < (int)MIN(in->layout->n_components, out->layout->n_components); c++)
      assert_component(out, c, frame_component(in, c), 0);
  }
}

static void v210_ends_with_zeros(tfcap_device *device) {
  const frame *in = frame_new(media_of("NV12", 8, 2), 0, 1);
  const frame *out = run_graph(device, "invert", in, media_of("v210", 0, 0), DEFAULTS);
  guint32 words[8];
  memcpy(words, out->planes[0].data, sizeof words);
  g_assert_cmphex(words[5] >> 10 | words[6] | words[7], ==, 0);
}

static void fields_stay_apart(tfcap_device *device) {
  static const char *const pairs[][2] = {{"NV12", "RGBA"}, {"RGBA", "NV12"}, {"YUY2", "NV12"},
                                         {"I420", "Y444"}, {"A420", "A420"}, {"Y41B", "NV12"}};
  static const int heights[] = {2, 3, 5, 6, 7, 20};
  for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
    for (size_t h = 0; h < G_N_ELEMENTS(heights); h++) {
      tfcap_media from = media_of(pairs[i][0], 9, heights[h]),
                  to = media_of(pairs[i][1], 9, heights[h]);
      from.interlaced = to.interlaced = true;
      check_conversion(device, from, to, 1);
    }
  }
}

static void packing_clamps_and_nan_is_zero(tfcap_device *device) {
  const frame *in = frame_new(media_of("RGBA", 2, 2), 0, 0);
  const frame *out =
      run_graph(device, "pixel{ c = {7, -7, sqrtf(-1 - c.r), 0.5f}; }", in, in->media, DEFAULTS);
  g_assert_cmpmem(out->data, 4, ((guint8[]){255, 0, 0, 128}), 4);
  out =
      run_graph(device, "pixel{ c = c * sqrtf(-1 - c.r); }", in, media_of("NV12", 2, 2), DEFAULTS);
  for (int c = 0; c < 3; c++) g_assert_cmpint(frame_code(out, c, 0, 0), ==, c ? 128 : 16);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_long_test("every-format-both-ways", every_format_both_ways);
  g_test_add_func("/formats/layouts-are-gstreamers", layouts_are_gstreamers);
  add_long_test("between-yuv-formats", between_yuv_formats);
  add_test("between-families", between_families);
  add_long_test("chroma-of-411-has-both-sitings", chroma_of_411_has_both_sitings);
  add_test("stages-see-no-step-of-four", stages_see_no_step_of_four);
  add_long_test("alpha-goes-through-stages", alpha_goes_through_stages);
  add_test("matrices-ranges-and-sitings", matrices_ranges_and_sitings);
  add_test("red-has-its-published-codes", red_has_its_published_codes);
  add_long_test("repacking-is-exact", repacking_is_exact);
  add_long_test("fields-stay-apart", fields_stay_apart);
  add_test("packing-clamps-and-nan-is-zero", packing_clamps_and_nan_is_zero);
  add_test("v210-ends-with-zeros", v210_ends_with_zeros);
  return g_test_run();
}
