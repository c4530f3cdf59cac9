/* `clahe`, against a float64 reference that pads the picture and makes each tile's curve in turn. */
#include "filter/frame.h"

#include <math.h>

typedef struct {
  double clip;
  int across, down;
} settings;

static double level_at(const image *in, int x, int y) {
  const double *c = image_at(in, x, y);
  return 255 * (0.2126 * c[0] + 0.7152 * c[1] + 0.0722 * c[2]);
}

static int mirrored(int place, int size) {
  while (size > 1 && (place < 0 || place >= size))
    place = place < 0 ? -place : 2 * size - 2 - place;
  return size > 1 ? place : 0;
}

static void make_curve(const image *in, int left, int top, int width, int height, double clip,
                       double *curve) {
  const int area = width * height, limit = clip > 0 ? MAX((int)(clip * area / 256), 1) : area;
  int counts[256] = {0}, cut = 0, sum = 0;
  for (int y = top; y < top + height; y++)
    for (int x = left; x < left + width; x++)
      counts[lrint(level_at(in, mirrored(x, in->width), mirrored(y, in->height)))]++;
  for (int i = 0; i < 256; i++) cut += MAX(counts[i] - limit, 0), counts[i] = MIN(counts[i], limit);
  for (int i = 0, rest = cut % 256; i < rest; i++) counts[(size_t)i * (256 / rest)]++;
  for (int i = 0; i < 256; i++) {
    sum += counts[i] + cut / 256;
    curve[i] = rint(sum * 255.0 / area);
  }
}

static image *reference(const image *in, settings given) {
  const bool padded = in->width % given.across || in->height % given.down;
  const int width = in->width / given.across + padded, height = in->height / given.down + padded;
  g_autofree double(*curves)[256] = g_malloc_n((size_t)given.across * given.down, sizeof *curves);
  image *out = image_new(in->width, in->height);
  for (int i = 0; i < given.across * given.down; i++)
    make_curve(in, i % given.across * width, i / given.across * height, width, height, given.clip,
               curves[i]);
  FOR_PIXELS(in, x, y) {
    const double level = level_at(in, x, y), u = (double)x / width - 0.5,
                 v = (double)y / height - 0.5;
    const int bin = MIN((int)level, 254);
    double equalized = 0;
    for (int row = (int)floor(v); row <= (int)floor(v) + 1; row++) {
      for (int column = (int)floor(u); column <= (int)floor(u) + 1; column++) {
        const double *curve = curves[CLAMP(row, 0, given.down - 1) * given.across +
                                     CLAMP(column, 0, given.across - 1)];
        equalized += (1 - fabs(u - column)) * (1 - fabs(v - row)) *
                     (curve[bin] + (level - bin) * (curve[bin + 1] - curve[bin]));
      }
    }
    for (int c = 0; c < 4; c++)
      image_at(out, x, y)[c] = image_at(in, x, y)[c] + (c < 3 ? (equalized - level) / 255 : 0);
  }
  return out;
}

/* Its levels crowd together, and differently from left to right, so the limit and the tiles matter. */
static const frame *dull_frame(tfcap_media media) {
  const frame *made = frame_new(media, 0, 3);
  const size_t stride = made->planes[0].stride;
  for (size_t i = 0; i < made->bytes; i++)
    made->data[i] = (guint8)(made->data[i] / 8 + 200 * (i % stride) / stride);
  return made;
}

/* The tiles have odd areas, or 256 pixels, so that rounding a curve is never a matter of the last bit. */
static void equalizes_grey(tfcap_device *device) {
  static const struct {
    int width, height;
    settings given;
  } cases[] = {{128, 128, {40, 8, 8}}, {150, 70, {2, 8, 8}},   {128, 70, {3, 8, 8}},
               {135, 75, {0, 3, 5}},   {140, 66, {4, 64, 23}}, {5, 1, {40, 8, 8}},
               {33, 21, {1.5, 1, 1}}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    const settings given = cases[i].given;
    const frame *in = dull_frame(media_of("GRAY8", cases[i].width, cases[i].height));
    g_autofree char *text = i == 0 ? g_strdup("clahe")
                                   : g_strdup_printf("clahe(%d / 2, %d, %d)", (int)(2 * given.clip),
                                                     given.across, given.down);
    assert_picture(run_graph(device, text, in, in->media, DEFAULTS),
                   reference(frame_decode(in), given), 0.51);
  }
}

static void keeps_chroma_and_has_a_live_limit(tfcap_device *device) {
  tfcap_media media = media_of("RGBA", 45, 30);
  media.interlaced = true;
  const frame *in = dull_frame(media), *out = frame_new(media, 0, 0);
  const tfcap_frame pair = frame_pair(in, out);
  g_autoptr(tfcap_program) program = NULL;
  g_autoptr(tfcap_filter) filter = NULL;
  assert_ok(tfcap_program_parse("clahe(tiles=3, rows=2)", &program));
  g_assert_null(tfcap_program_label(program, 1));
  assert_ok(tfcap_filter_new(device, program,
                             &(tfcap_filter_config){sizeof(tfcap_filter_config), &media, &media, 1},
                             &filter));
  for (int clip = 2; clip <= 8; clip *= 4) {
    assert_ok(tfcap_program_set(program, "clahe", "clip", &(double){clip}, 1));
    run_frame(filter, &pair);
    assert_picture(out, reference(frame_decode(in), (settings){clip, 3, 2}), 0.51);
  }
  g_assert_cmpuint(stats_of(filter).kernels, ==, 3);
  g_assert_cmpuint(stats_of(filter).instantiations, ==, 1);
}

static void counts_rows_that_are_not_shown(tfcap_device *device) {
  const frame *in = dull_frame(media_of("GRAY8", 33, 41));
  assert_picture(run_graph(device, "clahe(4, 1) | crop(0, 0, 33, 4)", in, media_of("GRAY8", 0, 0),
                           (tfcap_filter_config){.unfused = true}),
                 reference_place(reference(frame_decode(in), (settings){4, 1, 1}), 33, 4, 0, 0,
                                 (double[4]){0}),
                 0.51);
}

static void refuses_single_fields(tfcap_device *device) {
  tfcap_media media = media_of("GRAY8", 16, 16);
  g_autoptr(tfcap_filter) filter = NULL;
  media.interlaced = media.alternate = true;
  assert_fails(try_filter(device, "clahe", (tfcap_filter_config){.input = &media}, &filter),
               TFCAP_ERROR_INVALID, "*clahe: it needs whole frames*");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("clahe/equalizes-grey", equalizes_grey);
  add_test("clahe/keeps-chroma-and-has-a-live-limit", keeps_chroma_and_has_a_live_limit);
  add_test("clahe/counts-rows-that-are-not-shown", counts_rows_that_are_not_shown);
  add_cpu_test("clahe/refuses-single-fields", refuses_single_fields);
  return g_test_run();
}
