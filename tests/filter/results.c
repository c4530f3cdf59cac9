/* Reports, regions, and the matrix back to the source. */
#include "filter/frame.h"

#include <math.h>

/* The filter lasts until the end of the test. */
static tfcap_filter *filter_for(tfcap_device *device, const char *text,
                                tfcap_filter_config config) {
  tfcap_filter *filter = NULL;
  g_test_message("%s", text);
  assert_ok(try_filter(device, text, config, &filter));
  g_test_queue_destroy((GDestroyNotify)tfcap_filter_free, filter);
  return filter;
}

static const frame *run_one(tfcap_filter *filter, const frame *in, const tfcap_array *arrays,
                            size_t count) {
  tfcap_media made = {sizeof made};
  assert_ok(tfcap_filter_output(filter, 0, &made));
  const frame *out = frame_new(made, 0, 0);
  tfcap_frame pair = frame_pair(in, out);
  pair.arrays = arrays, pair.num_arrays = count;
  run_frame(filter, &pair);
  return out;
}

static void check_reports(const tfcap_results *results, const image *seen) {
  const tfcap_array *level = results->reports[0], *greens = results->reports[1];
  double means[4] = {0}, bins[10] = {0};
  FOR_PIXELS(seen, x, y) {
    for (int c = 0; c < 4; c++) means[c] += image_at(seen, x, y)[c] / seen->width / seen->height;
    bins[(int)fmin(fmax((image_at(seen, x, y)[1] - 0.101) / 0.8 * 10, 0), 9)]++;
  }
  g_assert_true(g_str_equal(level->name, "level") && g_str_equal(level->type, "float64"));
  g_assert_true(greens->rank == 1 && greens->shape[0] == 10 && !results->reports[2]);
  for (int c = 0; c < 4; c++)
    g_assert_cmpfloat_with_epsilon(((const double *)level->data)[c], means[c], 1e-6);
  for (int i = 0; i < 10; i++)
    g_assert_cmpfloat_with_epsilon(((const guint32 *)greens->data)[i], bins[i], 1.5);
}

static void only_reports_are_downloaded(tfcap_device *device) {
  tfcap_media cases[] = {media_of("RGBA", 1, 1), media_of("RGBA", 333, 77),
                         media_of("NV12", 64, 36), media_of("YUY2", 20, 10)};
  cases[3].interlaced = true;
  for (size_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
    tfcap_filter *filter = filter_for(
        device, "mean | report@level; histogram(10, g, 0.101, 0.901) | report@greens; in",
        (tfcap_filter_config){
            .input = &cases[i / 2], .frames_in_flight = 2, .unfused = i % 2, .reports_only = true});
    for (guint n = 0; n < 5; n++) {
      const frame *in = frame_new(cases[i / 2], 3, n);
      tfcap_frame pair = frame_pair(in, &(frame){0});
      run_frame(filter, &pair);
      check_reports(tfcap_filter_results(filter), frame_decode(in));
    }
    g_assert_cmpuint(stats_of(filter).downloaded_bytes, ==,
                     5 * (4 * sizeof(double) + 10 * sizeof(guint32)));
  }
}

static void reports_come_beside_a_picture(tfcap_device *device) {
  const frame *in = frame_new(media_of("NV12", 32, 18), 0, 1);
  tfcap_filter *filter = filter_for(
      device,
      "mean | report@level; histogram(10, g, 0.101, 0.901) | report@greens; crop(2, 2, 8, 8)",
      (tfcap_filter_config){.input = &in->media});
  const frame *out = run_one(filter, in, NULL, 0);
  check_reports(tfcap_filter_results(filter), frame_decode(in));
  g_assert_cmpint(frame_code(out, 0, 5, 5), ==, frame_code(in, 0, 7, 7));
}

static void histograms_count_each_code(tfcap_device *device) {
  const frame *in = frame_new(media_of("GRAY8", 200, 100), 0, 1);
  guint32 expected[256] = {0};
  for (size_t i = 0; i < in->bytes; i++) expected[in->data[i]]++;
  const frame *out = run_graph(device, "histogram", in, (tfcap_media){0}, DEFAULTS);
  g_assert_cmpmem(out->data, out->bytes, expected, sizeof expected);
  out = run_graph(device, "histogram(65536, low=-0.5 / 65535, high=65535.5 / 65535)", in,
                  (tfcap_media){0}, DEFAULTS);
  for (size_t i = 0; i < 256; i++)
    g_assert_cmpuint(((guint32 *)out->data)[257 * i], ==, expected[i]);
}

/* The picture holds its own coordinates, so each output pixel says where it came from. */
static void to_source_leads_back(tfcap_device *device) {
  static const char *const moves[] = {
      "blur(0.1)",
      "crop(10, 4, 30, 20)",
      "scale(40, 50)",
      "scale(48, 48, fit=letterbox)",
      "scale(48, 48, fit=cover)",
      "pad(3, 5, 1, 2)",
      "flip",
      "flip(vertical)",
      "rotate",
      "rotate(30)",
      "warp([1, 0.1, 2, -0.1, 0.9, 3, 0.002, 0.001, 1])",
      "crop(4, 4, 50, 30) | rotate(270) | flip | scale(60, 60, fit=letterbox)"};
  tfcap_media media = media_of("RGB", 64, 40);
  for (size_t i = 0; i < G_N_ELEMENTS(moves); i++) {
    g_autofree char *text = g_strdup_printf(
        "pixel{ c = Color{x + 0.5f, y + 0.5f, 0, 1}; } | %s | tensor(nhwc)", moves[i]);
    tfcap_filter *filter = filter_for(device, text, (tfcap_filter_config){.input = &media});
    const frame *out = run_one(filter, frame_new(media, 0, 0), NULL, 0);
    const double *m = tfcap_filter_results(filter)->to_source;
    size_t height = out->media.shape[1], width = out->media.shape[2];
    for (size_t k = 0; k < 4; k++) {
      size_t x = width / 2 + k % 2 * 5, y = height / 2 - k / 2 * 4;
      const float *seen = (float *)out->data + 3 * (y * width + x);
      double w = m[6] * ((double)x + 0.5) + m[7] * ((double)y + 0.5) + m[8];
      for (size_t axis = 0; axis < 2; axis++)
        g_assert_cmpfloat_with_epsilon((m[3 * axis] * ((double)x + 0.5) +
                                        m[3 * axis + 1] * ((double)y + 0.5) + m[3 * axis + 2]) /
                                           w,
                                       seen[axis], 0.1);
    }
  }
  tfcap_filter *lost = filter_for(device, "remap(in, in)", (tfcap_filter_config){.input = &media});
  run_one(lost, frame_new(media, 0, 0), NULL, 0);
  g_assert_null(tfcap_filter_results(lost)->to_source);
}

static void regions_change_with_each_frame(tfcap_device *device) {
  enum { MOST = 400 };
  tfcap_media media = media_of("GRAY8", 64, 40);
  tfcap_filter *filter = filter_for(device, "crop(8, 4, 40, 30) | flip | regions('face')",
                                    (tfcap_filter_config){.input = &media, .frames_in_flight = 1});
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  float boxes[MOST][4];
  const float whole[] = {0, 0, 64, 40};
  for (size_t n = 0; n < 30; n++) {
    size_t count = n == 20 ? MOST : n % 4;
    const tfcap_array arrays[] = {
        {sizeof *arrays, "regions/car", "float32", whole, 2, {1, 4}},
        {sizeof *arrays, "regions/face", "float32", boxes, 2, {count, 4}}};
    image *expected = image_new(40, 30);
    for (size_t i = 0; i < count; i++) {
      for (int k = 0; k < 4; k++)
        boxes[i][k] = (float)g_rand_int_range(random, k < 2 ? -20 : 1,
                                              k < 2           ? 240
                                              : count == MOST ? 8
                                                              : 80) /
                      4;
      FOR_PIXELS(expected, x, y) {
        float left = 47.0F - (float)x - boxes[i][0], top = (float)y + 4 - boxes[i][1];
        if (left > -1 && left < boxes[i][2] && top > -1 && top < boxes[i][3])
          *image_at(expected, x, y) = 255;
      }
    }
    assert_component(run_one(filter, frame_new(media, 0, 0), arrays, 2), 0, expected, 0);
  }
  g_assert_cmpuint(stats_of(filter).instantiations, ==, 1);

  tfcap_frame pair = frame_pair(frame_new(media, 0, 0), frame_new(media_of("GRAY8", 40, 30), 0, 0));
  pair.arrays = &(tfcap_array){
      sizeof(tfcap_array), "regions/face", "float32", (float[]){NAN, 0, 1, 1}, 2, {1, 4}};
  pair.num_arrays = 1;
  assert_fails(tfcap_filter_submit(filter, &pair), TFCAP_ERROR_INVALID, "*not finite*");
  static const char *const misplaced[][2] = {
      {"remap(in, in) | regions", "*regions cannot be placed*"},
      {"overlay(in, scale(8, 8)) | regions", "*regions cannot be placed*"},
      {"mix(flip) | blur | regions", "*regions cannot be placed*"},
      {"f = flip; mask(f, f | blur, regions | dilate)", "*have not moved alike*"}};
  for (size_t i = 0; i < G_N_ELEMENTS(misplaced); i++)
    assert_fails(
        try_filter(device, misplaced[i][0], (tfcap_filter_config){.input = &media}, &filter),
        TFCAP_ERROR_INVALID, misplaced[i][1]);
  filter_for(device, "f = flip; m = mix(f, f | blur); mask(m, invert, m | regions | dilate)",
             (tfcap_filter_config){.input = &media});
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("only-reports-are-downloaded", only_reports_are_downloaded);
  add_test("reports-come-beside-a-picture", reports_come_beside_a_picture);
  add_test("histograms-count-each-code", histograms_count_each_code);
  add_test("to-source-leads-back", to_source_leads_back);
  add_test("regions-change-with-each-frame", regions_change_with_each_frame);
  return g_test_run();
}
