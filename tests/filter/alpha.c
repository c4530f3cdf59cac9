/* Filters that weigh colours by their alpha, and the overlays that a frame brings. */
#include "filter/frame.h"

static guint8 *pixel_at(const frame *picture, int x, int y) {
  return picture->data + (size_t)y * picture->planes->stride + 4 * (size_t)x;
}

/* White in the middle, and transparent black around that. */
static void a_logo_has_no_fringe(tfcap_device *device) {
  static const char *const texts[] = {"scale(11, 9)",
                                      "scale(50, 40, lanczos)",
                                      "blur(2)",
                                      "rotate(30, fill=0xffffff)",
                                      "scale(13, 11, antialias=false)",
                                      "crop(1, 1, 30, 20) | blur(1) | scale(9)"};
  frame *logo = frame_new(media_of("RGBA", 32, 24), 0, 0);
  FOR_PIXELS(&logo->media, x, y)
  memset(pixel_at(logo, x, y), x > 8 && x < 23 && y > 6 && y < 17 ? 255 : 0, 4);
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
    const frame *out = run_graph(device, texts[i], logo, (tfcap_media){0}, DEFAULTS);
    int edges = 0;
    FOR_PIXELS(&out->media, x, y) {
      const int alpha = frame_code(out, 3, x, y);
      edges += alpha > 0 && alpha < 255;
      if (alpha > 0) g_assert_cmpint(frame_code(out, 1, x, y), ==, 255);
    }
    g_assert_cmpint(edges, >, 0);
  }
}

static void a_constant_alpha_gives_the_plain_mean(tfcap_device *device) {
  static const guint8 alphas[] = {0, 1, 255};
  frame *in = frame_new(media_of("RGBA", 21, 13), 0, 1);
  for (size_t i = 0; i < G_N_ELEMENTS(alphas); i++) {
    FOR_PIXELS(&in->media, x, y) pixel_at(in, x, y)[3] = alphas[i];
    assert_picture(run_graph(device, "blur(2)", in, (tfcap_media){0}, DEFAULTS),
                   reference_plain_blur(frame_decode(in), 2), 0.51);
  }
}

static void weighing_can_be_turned_off(tfcap_device *device) {
  const frame *in = frame_new(media_of("A420", 22, 14), 0, 1);
  const tfcap_media out = media_of("RGBA", 0, 0);
  const image *plain = reference_plain_blur(frame_decode(in), 1);
  assert_picture(run_graph(device, "blur(1, weigh_alpha=false)", in, out, DEFAULTS), plain, 0.51);
  assert_picture(run_graph(device, "blur(1, weigh_alpha=false) | blur(1)", in, out, DEFAULTS),
                 reference_blur(plain, 1), 0.51);
}

/* Filters read these formats in patches that start at even rows, but many pixels have an odd row as
 * their first tap. The last two sizes go down the columns in a kernel of their own. */
static void subsampled_chroma_is_weighed(tfcap_device *device) {
  static const char *const formats[] = {"A420", "A422_10BE", "AV12", "A420_10LE"};
  static const int sizes[][2] = {{75, 41}, {100, 60}, {13, 7}, {3, 1}};
  const tfcap_media to = media_of("RGBA", 0, 0);
  for (int i = 0; i < (int)G_N_ELEMENTS(formats); i++) {
    const frame *in = frame_new(media_of(formats[i], 149 + i, 83 + i / 2), i % 2 ? 4 : 3, 1);
    const image *colors = frame_decode(in);
    assert_picture(run_graph(device, "blur(1.5)", in, to, DEFAULTS), reference_blur(colors, 1.5),
                   0.51);
    for (size_t k = (size_t)i % 2; k < G_N_ELEMENTS(sizes); k += 2)
      assert_picture(
          run_graph(device, "scale", in, media_of("RGBA", sizes[k][0], sizes[k][1]), DEFAULTS),
          reference_resize(colors, sizes[k][0], sizes[k][1], "bilinear", true), 0.51);
  }
}

static tfcap_overlay overlay_of(const frame *picture, int x, int y, uint64_t id) {
  return (tfcap_overlay){sizeof(tfcap_overlay),
                         picture->data,
                         picture->planes->stride,
                         x,
                         y,
                         picture->media.width,
                         picture->media.height,
                         id};
}

static void lay_over(image *under, const tfcap_overlay *over) {
  FOR_PIXELS(under, x, y) {
    if (x < over->x || y < over->y || x >= over->x + over->width || y >= over->y + over->height)
      continue;
    const guint8 *bytes = (const guint8 *)over->data + (size_t)(y - over->y) * over->stride +
                          4 * (size_t)(x - over->x);
    double *c = image_at(under, x, y);
    for (int i = 0; i < 3; i++) c[i] += (bytes[2 - i] / 255.0 - c[i]) * bytes[3] / 255;
  }
}

/* The overlays come, stay, move, change and go, with and without a graph after them. */
static void overlays_are_drawn_before_the_graph(tfcap_device *device) {
  const frame *first = frame_new(media_of("BGRA", 9, 4), 4, 2),
              *second = frame_new(media_of("BGRA", 9, 4), 0, 3);
  const struct {
    size_t count;
    tfcap_overlay list[3];
    bool is_uploaded;
  } frames[] = {
      {0, {{0}}, true},
      {3,
       {overlay_of(first, -3, 1, 1), overlay_of(second, 2, 3, 2), overlay_of(first, 20, 0, 1)},
       true},
      {2, {overlay_of(first, -3, 1, 1), overlay_of(second, 2, 3, 2)}},
      {1, {overlay_of(first, 14, 9, 1)}, true},
      {1, {overlay_of(second, 14, 9, 0)}, true},
      {1, {overlay_of(first, 14, 9, 0)}, true},
      {0, {{0}}, true},
  };
  tfcap_media input = media_of("RGB", 20, 12);
  const frame *in = frame_new(input, 0, 1), *out = frame_new(input, 0, 0);
  input.has_overlays = true;
  for (int blurs = 0; blurs < 2; blurs++) {
    g_autoptr(tfcap_filter) filter =
        filter_between(device, blurs ? "blur(1)" : NULL, input, out->media, true);
    for (size_t i = 0; i < G_N_ELEMENTS(frames); i++) {
      image *expected = frame_decode(in);
      tfcap_frame pair = frame_pair(in, out);
      const uint64_t before = stats_of(filter).uploaded_bytes;
      pair.overlays = frames[i].list, pair.num_overlays = frames[i].count;
      for (size_t k = 0; k < frames[i].count; k++) lay_over(expected, &frames[i].list[k]);
      run_frame(filter, &pair);
      assert_picture(out, blurs ? reference_blur(expected, 1) : expected, blurs ? 1 : 0.51);
      g_assert_cmpint(stats_of(filter).uploaded_bytes - before > in->bytes, ==,
                      frames[i].is_uploaded);
    }
    g_assert_cmpuint(stats_of(filter).instantiations, ==, 1);
  }
}

/* The overlays overlap and cross the edges of blocks. Most blocks have none, and some have more
 * than they can list. */
static void many_overlays_keep_their_order(tfcap_device *device) {
  enum { COUNT = 150 };
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  tfcap_overlay list[COUNT];
  for (guint i = 0; i < COUNT; i++)
    list[i] = overlay_of(frame_new(media_of("BGRA", 9, 5), 0, i),
                         g_rand_int_range(random, 100, 140), g_rand_int_range(random, 20, 40), 0);
  for (int interlaced = 0; interlaced < 2; interlaced++) {
    tfcap_media input = media_of("RGB", 400, 100);
    input.interlaced = interlaced;
    const frame *in = frame_new(input, 0, 1), *out = frame_new(input, 0, 0);
    input.has_overlays = true;
    g_autoptr(tfcap_filter) filter = filter_between(device, NULL, input, out->media, true);
    image *expected = frame_decode(in);
    tfcap_frame pair = frame_pair(in, out);
    pair.overlays = list, pair.num_overlays = COUNT;
    for (int i = 0; i < COUNT; i++) lay_over(expected, &list[i]);
    run_frame(filter, &pair);
    assert_picture(out, expected, 0.51);
  }
}

/* White is 203 nits in HDR, and the samples around it stay as they are. */
static void an_overlay_on_hdr_is_as_bright_as_in_sdr(tfcap_device *device) {
  tfcap_media input = media_of("P010_10LE", 16, 8);
  input.transfer = TFCAP_TRANSFER_PQ, input.primaries = TFCAP_PRIMARIES_BT2020;
  frame *in = frame_new(input, 0, 1), *out = frame_new(input, 0, 0),
        *white = frame_new(media_of("BGRA", 4, 2), 0, 0);
  memset(white->data, 255, white->bytes);
  input.has_overlays = true;
  g_autoptr(tfcap_filter) filter = filter_between(device, NULL, input, out->media, true);
  tfcap_overlay overlay = overlay_of(white, 4, 2, 0);
  tfcap_frame pair = frame_pair(in, out);
  pair.overlays = &overlay, pair.num_overlays = 1;
  run_frame(filter, &pair);
  FOR_PIXELS(&input, x, y) {
    const bool covered = x / 4 == 1 && y / 2 == 1;
    g_assert_cmpint(frame_code(out, 0, x, y), ==, covered ? 573 : frame_code(in, 0, x, y));
    if (!covered)
      g_assert_cmpint(frame_code(out, 1, x / 2, y / 2), ==, frame_code(in, 1, x / 2, y / 2));
  }
  overlay.stride = 3;
  assert_fails(tfcap_filter_submit(filter, &pair), TFCAP_ERROR_INVALID, "overlay 1*stride*");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("a-logo-has-no-fringe", a_logo_has_no_fringe);
  add_test("a-constant-alpha-gives-the-plain-mean", a_constant_alpha_gives_the_plain_mean);
  add_long_test("weighing-can-be-turned-off", weighing_can_be_turned_off);
  add_long_test("subsampled-chroma-is-weighed", subsampled_chroma_is_weighed);
  add_test("overlays-are-drawn-before-the-graph", overlays_are_drawn_before_the_graph);
  add_test("many-overlays-keep-their-order", many_overlays_keep_their_order);
  add_test("an-overlay-on-hdr-is-as-bright-as-in-sdr", an_overlay_on_hdr_is_as_bright_as_in_sdr);
  return g_test_run();
}
