/* Tuned kernels give what the plain ones do, on random sizes and strides. */
#include "filter/planned.h"

#define NEAREST 0.55

/* Most frames are laid out in whole words, as the tuned ways need. Some are not. */
static frame *random_frame(GRand *random, tfcap_media media) {
  int padding = g_rand_int_range(random, 0, 9);
  return frame_new(media, g_rand_int(random) % 6 ? 4 * padding : padding, g_rand_int(random));
}

static int random_side(GRand *random, int most) {
  int side = g_rand_int_range(random, 1, most);
  return g_rand_int(random) % 4 ? (side + 7) / 8 * 8 : side;
}

static tfcap_media random_media(GRand *random, const char *format) {
  tfcap_media media = media_of(format, random_side(random, 200), random_side(random, 120));
  media.siting =
      (tfcap_siting)g_rand_int_range(random, TFCAP_SITING_CENTER, TFCAP_SITING_TOP_LEFT + 1);
  return media;
}

/* Sums in another order may round the other way, but only at a tie. Gives the tuned result. */
static const frame *compare(tfcap_device *device, GRand *random, const char *text, const frame *in,
                            tfcap_media made) {
  const frame *outs[2];
  g_test_message("%s %dx%d to %s %dx%d: %s", in->media.format, in->media.width, in->media.height,
                 made.format, made.width, made.height, text);
  for (int tuned = 0; tuned < 2; tuned++) {
    outs[tuned] = random_frame(random, made);
    g_autoptr(tfcap_filter) filter =
        filter_between(device, text, in->media, outs[tuned]->media, tuned);
    tfcap_frame pair = frame_pair(in, outs[tuned]);
    run_frame(filter, &pair);
  }
  for (int c = 0; c < (int)outs[0]->layout->n_components; c++)
    assert_component(outs[1], c, frame_component(outs[0], c), 1);
  return outs[1];
}

/* Each layout is read once, and written once. */
static void patches_convert(tfcap_device *device) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(GPtrArray) formats = distinct_formats();
  for (guint i = 0; i < formats->len; i++) {
    for (int round = 0; round < rounds(device, 5, 20); round++) {
      tfcap_media from = random_media(random, formats->pdata[i]),
                  to = media_of(formats->pdata[(i + 10) % formats->len], from.width, from.height);
      to.siting = random_media(random, to.format).siting;
      const frame *in = random_frame(random, from);
      assert_picture(compare(device, random, "pixel{}", in, to), frame_decode(in), NEAREST);
    }
  }
}

/* A filter reads samples straight from memory, in a way of its own for each kind of layout. */
static void filters_read_each_layout(tfcap_device *device) {
  static const char *const formats[] = {"NV24", "IYU2",     "VYUY",      "Y210",      "P012_LE",
                                        "GBR",  "GBR_10LE", "ABGR64_LE", "RGBA64_BE", "GRAY16_BE",
                                        "A420", "AYUV64",   "GBRA",      "Y410",      "Y41B"};
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
    for (int round = 0; round < rounds(device, 2, 8); round++) {
      const frame *in = random_frame(random, random_media(random, formats[i]));
      tfcap_media smaller = in->media;
      smaller.width = smaller.width / 3 + 1, smaller.height = smaller.height / 2 + 1;
      compare(device, random, round % 2 ? "scale(method=bicubic)" : "blur(2)", in,
              round % 2 ? smaller : in->media);
    }
}

static void windows_share_their_taps(tfcap_device *device) {
  static const char *const cases[][3] = {
      {"median", "RGBA", "RGBA"},
      {"sharpen", "v210", "v210"},
      {"blur(1.5)", "RGBA", "RGBA"},
      {"blur(1.5)", "A420", "A420"},
      {"g = gamma(2); mix(g, g | invert, 0.2)", "NV12", "NV12"},
      {"sobel(0.2)", "RGBP", "RGBP"},
      {"sobel(0.2) | gray", "BGRx", "NV12"},
      {"demosaic(grbg)", "GRAY16_LE", "RGB"},
      {"convolve([[0, 0.5, 0], [0.1, 0, 0.2], [0, 0, 0.2]])", "Y444", "I420"},
      {"pixel{ c.r = x * 0.01f; c.g = y * 0.01f; c.b = x % 3 ? c.b : sqrtf(-c.a); }", "RGB",
       "NV12"}};
  g_autoptr(GRand) random = g_rand_new_with_seed(2);
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    for (int round = 0; round < rounds(device, 6, 30); round++) {
      tfcap_media from = random_media(random, cases[i][1]),
                  to = media_of(cases[i][2], from.width, from.height);
      from.interlaced = to.interlaced = round % 4 == 3;
      compare(device, random, cases[i][0], random_frame(random, from), to);
    }
  }
}

/* Where negative weights cancel the alpha out, a colour is a quotient of rounding errors. */
static frame *at_least_half_opaque(frame *rgba) {
  FOR_PIXELS(&rgba->media, x, y)
  rgba->data[(size_t)y * rgba->planes->stride + 4 * (size_t)x + 3] |= 128;
  return rgba;
}

static void tiles_scale(tfcap_device *device) {
  static const char *const methods[] = {"nearest", "bilinear", "bicubic", "lanczos"};
  g_autoptr(GRand) random = g_rand_new_with_seed(3);
  for (size_t m = 0; m < 2 * G_N_ELEMENTS(methods); m++) {
    g_autofree char *text =
        g_strdup_printf("scale(method=%s, antialias=%s)", methods[m / 2], m % 2 ? "true" : "false");
    for (int round = 0; round < rounds(device, 6, 30); round++) {
      const frame *in = at_least_half_opaque(random_frame(random, random_media(random, "RGBA")));
      tfcap_media to = random_media(random, "RGBA");
      assert_picture(compare(device, random, text, in, to),
                     reference_resize(frame_decode(in), to.width, to.height, methods[m / 2], m % 2),
                     NEAREST);
    }
  }
}

static void tiles_join_their_neighbours(tfcap_device *device) {
  static const char *const cases[][3] = {
      {"scale(fit=letterbox, fill=0x20c040)", "NV12", "RGB"},
      {"scale(fit=letterbox, fill=0x20c040)", "NV12", "NV12"},
      {"scale(method=lanczos, fit=cover)", "YUY2", "YUY2"},
      {"scale(method=bicubic)", "v210", "v210"},
      {"scale", "I420", "Y444"},
      {"gamma(2) | scale | pixel{ c.r *= x % 2; }", "P010_10LE", "BGRx"},
      {"invert | invert | gray | invert | scale", "NV12", "RGBA"},
      {"mix(scale, scale(method=bicubic))", "RGB", "GRAY8"},
      {"blur | scale | flip", "RGBA", "NV12"}};
  g_autoptr(GRand) random = g_rand_new_with_seed(4);
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    for (int round = 0; round < rounds(device, 6, 30); round++) {
      tfcap_media from = random_media(random, cases[i][1]), to = random_media(random, cases[i][2]);
      to.siting = from.siting;
      from.interlaced = to.interlaced = round % 4 == 3;
      compare(device, random, cases[i][0], random_frame(random, from), to);
    }
  }
}

static void pairs_scale(tfcap_device *device) {
  static const char *const cases[][3] = {
      {"scale(antialias=false)", "RGBA", "RGBA"},
      {"scale(antialias=false, fit=letterbox, fill=0x20c040)", "NV12", "RGB"},
      {"scale(antialias=false, fit=letterbox, fill=0x20c040)", "NV12", "NV12"},
      {"scale(antialias=false, fit=cover)", "YUY2", "YUY2"},
      {"scale(method=nearest)", "I420", "Y444"},
      {"gamma(2) | scale(antialias=false) | pixel{ c.r *= x % 2; }", "P010_10LE", "BGRx"},
      {"pixel{ c.r = 1e30f * 1e30f; } | scale(antialias=false)", "RGB", "RGB"}};
  g_autoptr(GRand) random = g_rand_new_with_seed(5);
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    for (int round = 0; round < rounds(device, 6, 30); round++) {
      tfcap_media from = random_media(random, cases[i][1]), to = random_media(random, cases[i][2]);
      from.height += round % 2 * 2 * to.height;
      to.siting = from.siting;
      from.interlaced = to.interlaced = i && round % 4 == 3;
      const frame *in = random_frame(random, from),
                  *out = compare(device, random, cases[i][0], in, to);
      if (i == 0)
        assert_picture(out,
                       reference_resize(frame_decode(in), to.width, to.height, "bilinear", false),
                       NEAREST);
    }
  }
}

/* Along each axis, a pixel has none to all of its three taps, and an odd one counts twice. */
static void pairs_take_any_count_of_taps(tfcap_device *device) {
  const char *text = with_source(
      "use FILE; third",
      "//!tfcap 1\n//!stage third\n//!kind separable\n//!size in.width / 3, in.height / 3\n"
      "//!moves [1 / 3, 0, 0, 0, 1 / 3, 0]\n//!reach 1\n"
      "struct Taps { int first, last; float weight(int tap) const { return 1 + tap % 2; }\n"
      "  Taps(int axis, int, Place at, const Params &)\n"
      "      : first(3 * (axis ? at.y : at.x)), last(first + first / 3 % 4 - 1) {} };\n"
      "Color third(Color c, Place, Params) { return c; }");
  g_autoptr(GRand) random = g_rand_new_with_seed(6);
  const frame *in = frame_new(media_of("RGBA", 150, 60), 0, 1);
  const image *source = frame_decode(in);
  image *expected = image_new(50, 20);
  FOR_PIXELS(expected, x, y) {
    double total = 0, *sum = image_at(expected, x, y);
    for (int i = 0; i < x % 4 * (y % 4); i++) {
      const int column = 3 * x + i % (x % 4), row = 3 * y + i / (x % 4),
                weight = (1 + column % 2) * (1 + row % 2);
      total += weight;
      for (int c = 0; c < 4; c++) sum[c] += weight * image_at(source, column, row)[c];
    }
    for (int c = 0; c < 4; c++) sum[c] /= MAX(total, 1);
  }
  assert_picture(compare(device, random, text, in, media_of("RGBA", 50, 20)), expected, NEAREST);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_long_test("patches-convert", patches_convert);
  add_long_test("filters-read-each-layout", filters_read_each_layout);
  add_long_test("windows-share-their-taps", windows_share_their_taps);
  add_long_test("tiles-scale", tiles_scale);
  add_long_test("tiles-join-their-neighbours", tiles_join_their_neighbours);
  add_long_test("pairs-scale", pairs_scale);
  add_test("pairs-take-any-count-of-taps", pairs_take_any_count_of_taps);
  return g_test_run();
}
