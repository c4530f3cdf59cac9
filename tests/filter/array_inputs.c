/* Stage files that take arrays as inputs. */
#include "filter/frame.h"

#define HEADER "//!tfcap 1\n//!stage mine\n"

static double luma_of(const double *c) { return 0.2126 * c[0] + 0.7152 * c[1] + 0.0722 * c[2]; }

/* The example's result for `in`, if it measures the rows from `first` on. */
static image *exposed(const image *in, int first) {
  image *out = image_new(in->width, in->height);
  double mean = 0;
  FOR_PIXELS(in, x, y) {
    if (y >= first) mean += luma_of(image_at(in, x, y)) / (in->width * (in->height - first));
  }
  FOR_PIXELS(in, x, y) {
    for (int c = 0; c < 4; c++)
      image_at(out, x, y)[c] = image_at(in, x, y)[c] * (c < 3 ? 0.3 / mean : 1);
  }
  return out;
}

static char *with_exposure(const char *text) {
  return g_strdup_printf("use '%s/../docs/examples/exposure.cu'; %s", g_test_get_dir(G_TEST_DIST),
                         text);
}

static void steer_their_own_frame(tfcap_device *device) {
  enum { DEPTH = 3 };
  g_autofree char *text = with_exposure("exposure(in, mean | report, 0.3)");
  for (int round = 0; round < 2; round++) {
    tfcap_media media = media_of("RGBA", 37, 22);
    media.interlaced = round;
    g_autoptr(tfcap_filter) filter = NULL;
    const frame *ins[DEPTH], *outs[DEPTH];
    assert_ok(try_filter(device, text,
                         (tfcap_filter_config){.input = &media, &media, DEPTH, .unfused = round},
                         &filter));
    for (int i = 0; i < DEPTH; i++) {
      ins[i] = frame_new(media, 0, (guint)i), outs[i] = frame_new(media, 0, 0);
      for (size_t k = 0; k < ins[i]->bytes; k++) ins[i]->data[k] >>= i;
      const tfcap_frame pair = frame_pair(ins[i], outs[i]);
      assert_ok(tfcap_filter_submit(filter, &pair));
    }
    for (int i = 0; i < DEPTH; i++) {
      assert_ok(tfcap_filter_receive(filter, true, NULL));
      assert_picture(outs[i], exposed(frame_decode(ins[i]), 0), 0.51);
    }
  }
}

static void may_measure_rows_that_are_not_shown(tfcap_device *device) {
  g_autofree char *text =
      with_exposure("exposure(in, crop(0, 30, 16, 10) | mean, 0.3) | crop(0, 0, 16, 4)");
  const frame *in = frame_new(media_of("RGBA", 16, 40), 0, 5);
  assert_picture(run_graph(device, text, in, media_of("RGBA", 0, 0), DEFAULTS),
                 reference_place(exposed(frame_decode(in), 30), 16, 4, 0, 0, (double[4]){0}), 0.51);
}

/* Each kind shows the histogram's last bin, its length and its one dimension. */
static void reach_every_kind(tfcap_device *device) {
#define INPUTS HEADER "//!inputs in, uint32[*] h\n"
#define SHOWN "Color{h[h.count - 1] / 255.0f, h.count / 255.0f, h.shape[0] / 255.0f, 1}"
  static const char *const files[] = {
      INPUTS "//!kind sample\nColor mine(Input, Array<uint32_t> h, Place, Params) { return " SHOWN
             "; }",
      INPUTS "//!kind kernel\n__global__ void mine(Picture, Array<uint32_t> h, Picture out, Frame, "
             "Params) {\n"
             "out.store(threadIdx.x, threadIdx.y, " SHOWN "); }"};
  const frame *in = frame_new(media_of("GRAY8", 13, 9), 0, 2);
  image *expected = image_new(13, 9);
  int bright = 0;
  FOR_PIXELS(expected, x, y) { bright += frame_code(in, 0, x, y) >= 192; }
  FOR_PIXELS(expected, x, y) {
    memcpy(image_at(expected, x, y), (double[]){bright / 255.0, 4 / 255.0, 4 / 255.0, 1},
           4 * sizeof(double));
  }
  for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
    assert_picture(run_graph(device, with_source("use FILE; mine(histogram(4))", files[i]), in,
                             media_of("RGBA", 0, 0), DEFAULTS),
                   expected, 0.01);
}

/* The first use comes before the kernel that counts the frames, and the second after it. */
static void read_a_state_at_their_place(tfcap_device *device) {
  g_autofree char *text = g_strdup_printf(
      "use '%s'; s = state(float32[1]); before = mine(in, s); "
      "five = kernel('%s', output=float32[1], grid=1, block=1, args=[in, out, s]); before | "
      "mine(s) | mine(five)",
      test_file("mine.cu", HEADER "//!inputs in, float32[1] a\n"
                                  "Color mine(Color c, Array<float> a, Place, Params) { return "
                                  "{c.g, c.b, a[0] / 255, 1}; }"),
      test_file("count.cu",
                "__global__ void count(char *, float *out, float *s) { *out = 5; ++*s; }"));
  const tfcap_media media = media_of("RGBA", 4, 4);
  g_autoptr(tfcap_filter) filter = filter_between(device, text, media, media, true);
  const frame *out = frame_new(media, 0, 0);
  const tfcap_frame pair = frame_pair(frame_new(media, 0, 1), out);
  for (int i = 0; i < 3; i++) {
    run_frame(filter, &pair);
    for (int c = 0; c < 3; c++) g_assert_cmpint(frame_code(out, c, 1, 1), ==, c < 2 ? i + c : 5);
  }
}

static void come_from_files_and_frames(tfcap_device *device) {
  static const guint8 brought[2][3] = {{1, 2, 3}, {4, 5, 60}};
  g_autofree char *text = g_strdup_printf(
      "use '%s'; mine(in, extra@given(uint8[2, 3]), load('%s/../docs/examples/lowpass.npy'))",
      test_file(
          "mine.cu", HEADER
          "//!inputs in, uint8[*, 3] a, float32[*] taps\n"
          "Color mine(Color, Array<uint8_t> a, Array<float> taps, Place, Params) {\n"
          "float sum = 0; for (int i = 0; i < taps.count; i++) sum += taps[i];\n"
          "return Color{float(a[5]), 10.0f * a.shape[0] + a.shape[1], 100 * sum, 255} / 255; }"),
      g_test_get_dir(G_TEST_DIST));
  const tfcap_media media = media_of("RGBA", 4, 4);
  g_autoptr(tfcap_filter) filter = filter_between(device, text, media, media, true);
  const frame *out = frame_new(media, 0, 0);
  tfcap_frame pair = frame_pair(frame_new(media, 0, 1), out);
  pair.arrays = &(tfcap_array){sizeof(tfcap_array), "given", "uint8", brought, 2, {2, 3}};
  pair.num_arrays = 1;
  run_frame(filter, &pair);
  /* The taps of a low-pass filter sum to 1. */
  for (int c = 0; c < 3; c++)
    g_assert_cmpint(frame_code(out, c, 1, 1), ==, ((int[]){60, 23, 100})[c]);
}

static void refuse_what_does_not_fit(tfcap_device *device) {
  static const char *const cases[][3] = {
      {"in, float32[4] a", "mine(mean)",
       "*mine: its input 'a' takes float32[4], and gets float64[4]"},
      {"in, uint32[8] a", "mine(histogram(9))", "*takes uint32[8], and gets uint32[9]"},
      {"in, uint32[*, 2] a", "mine(histogram(2))", "*takes uint32[*, 2], and gets uint32[2]"},
      {"in, uint8[*] a", "mine(in, in)", "*takes uint8[*], and gets a picture"},
      {"in, uint8[*] a", "mine(in, gray)", "*takes uint8[*], and gets a picture"},
      {"in, uint8[*] a", "mine", "*mine needs its input 'a'"},
      {"in, float64[4] a", "mine(mean, mean)", "*takes a picture, and mean gives an array"},
      {"uint8[1] a", "mine", "*the first input has to be a picture"},
      {"in, uint8[1] a, b", "mine", "*the pictures must come before the arrays"},
      {"in, previous uint8[1] a", "mine", "*'previous' is for pictures"},
      {"in, float[1] a", "mine", "*'float' is no array type"},
      {"in, uint8[0] a", "mine", "*expected a whole length*"},
      {"in, uint8[] a", "mine", "*expected a whole length*"},
      {"in, uint8[1, 1, 1, 1, 1, 1, 1, 1, 1] a", "mine", "*at most 8 dimensions"},
      {"in, uint8[1] a\n//!gate a", "mine", "*a gate has to be a picture"},
      {"in, float64[4] a\nColor mine(Color c, Place, Params) { return c; }", "mine(mean)",
       "*Color mine(Color, Array<double>, Place, Params)*"}};
  const tfcap_media media = media_of("RGBA", 4, 4);
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *file = g_strconcat(HEADER "//!inputs ", cases[i][0], NULL),
                    *text = g_strconcat("use FILE; ", cases[i][1], NULL);
    g_autoptr(tfcap_filter) filter = NULL;
    g_assert_cmpint(try_filter(device, with_source(text, file),
                               (tfcap_filter_config){.input = &media}, &filter),
                    !=, TFCAP_OK);
    assert_matches(tfcap_last_error(), cases[i][2]);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("array-inputs/steer-their-own-frame", steer_their_own_frame);
  add_test("array-inputs/may-measure-rows-that-are-not-shown", may_measure_rows_that_are_not_shown);
  add_test("array-inputs/reach-every-kind", reach_every_kind);
  add_test("array-inputs/read-a-state-at-their-place", read_a_state_at_their_place);
  add_test("array-inputs/come-from-files-and-frames", come_from_files_and_frames);
  add_cpu_test("array-inputs/refuse-what-does-not-fit", refuse_what_does_not_fit);
  return g_test_run();
}
