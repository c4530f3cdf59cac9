/* Arguments that are expressions of sizes. */
#include "filter/frame.h"

static const double black[4] = {0, 0, 0, 1};

static tfcap_status try_output(const char *text, int width, int height, tfcap_media *out) {
  g_autoptr(tfcap_program) program = NULL;
  const tfcap_media in = media_of("RGB", width, height);
  const tfcap_status status = tfcap_program_parse(text, &program);
  *out = (tfcap_media){sizeof *out};
  return status == TFCAP_OK ? tfcap_program_output(program, &in, out) : status;
}

static void assert_size(const char *text, int in_width, int in_height, int width, int height) {
  tfcap_media out;
  assert_ok(try_output(text, in_width, in_height, &out));
  if (out.width != width || out.height != height)
    g_error("'%s' gives %dx%d, not %dx%d", text, out.width, out.height, width, height);
}

static void give_sizes(void) {
  static const struct {
    const char *text;
    int width, height;
  } cases[] = {
      {"crop(width / 4, 0, width / 2, height)", 50, 60},
      {"scale(width / 2)", 50, 30},
      {"scale(height, width)", 60, 101},
      {"scale(in.height)", 60, 36},
      {"scale(min(width, 80), ceil(height / 7))", 80, 9},
      {"scale(width / 49 * 49, 1)", 101, 1},
      {"scale(width / 1000, height / 1000)", 1, 1},
      {"pad(width / 1000)", 101, 60},
      {"scale(width > height ? 202 : 0, width > height ? 0 : 202)", 202, 120},
      {"scale(20, 10) | pad(width, in.height)", 40, 70},
      {"scale(scale(20, 10), width * 2)", 40, 20},
      {"small = scale(20, 10); crop(0, 0, small.width, small.height)", 20, 10},
      {"same = blur(0); scale(same.width + 1, 1)", 102, 1},
      {"t = scale(20, 10) | tensor; scale(t.width, t.height)", 20, 10},
      {"width = scale(20, 10); scale(width, 8)", 8, 4},
      {"width = scale(20, 10); scale(width, width.width / 2, width)", 10, 20},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
    assert_size(cases[i].text, 101, 60, cases[i].width, cases[i].height);
  assert_size(with_source("use FILE; scale(height, 8)",
                          "//!tfcap 1\n//!stage height\n//!kind sample\n//!size 4, 4\n"),
              101, 60, 8, 8);
}

static void refuses(void) {
  static const char *const cases[][2] = {
      {"blur |\n blur@soft(width * 3)", "graph, line 2, column 12: soft: sigma is 300, outside its "
                                        "range of 0 to 256 (its input is 100x60)"},
      {"crop(0, height - 61, 1, 1)", "*column 9: crop: y is -1, outside*(its input is 100x60)"},
      {"blur(0 / (width - 100))", "*sigma is *nan, outside*"},
      {"pad(fill=[0, width, 0])", "*column 14: pad: fill is 100, outside*"},
      {"scale(width, 1.5)", "*column 14: height is 1.5, and must be a whole number"},
      {"scale(widht / 2)", "*column 7: unknown name 'widht'; the nearest is 'width'"},
      {"scale(in.hieght)", "*column 7: unknown name 'in.hieght'; the nearest is 'in.height'"},
      {"small = blur; scale(smal.width)", "*unknown result 'smal'; the nearest is 'small'"},
      {"a = scale(a.width); a", "*column 11: unknown result 'a'*"},
      {"s = state(float32[3]); scale(s.width)",
       "*column 30: scale: 's.width' is asked of an array that is no picture"},
      {"state(float32[width])", "*expected a number, but found 'width'"},
      {"scale(fit=width)", "*fit is 'width', and must be one of*"},
  };
  tfcap_media out;
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
    assert_fails(try_output(cases[i][0], 100, 60, &out), TFCAP_ERROR_INVALID, cases[i][1]);
}

static void give_pixels(tfcap_device *device) {
  const frame *in = frame_new(media_of("RGB", 43, 20), 0, 1);
  const image *picture = frame_decode(in);
  const struct {
    const char *text;
    const image *expected;
  } cases[] = {
      {"crop(width / 4, 0, width / 2, height)", reference_place(picture, 21, 20, -10, 0, black)},
      {"blur(height / 16)", reference_blur(picture, 1.25)},
      {"scale(width / 2, height / 2)", reference_resize(picture, 21, 10, "bilinear", true)},
      {"warp([1, 0, width - 40, 0, 1, height / 10, 0, 0, 1], border=fill)",
       reference_place(picture, 43, 20, 3, 2, black)},
      /* A result that is only measured is not computed, so its code is never compiled. */
      {"a = scale(8, 6) | pixel{ nonsense }; crop(0, 0, a.width, a.height)",
       reference_place(picture, 8, 6, 0, 0, black)},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
    assert_picture(run_graph(device, cases[i].text, in, media_of("RGB", 0, 0), DEFAULTS),
                   cases[i].expected, 0.6);
}

static tfcap_filter *filter_for(tfcap_device *device, tfcap_program *program, const frame *in) {
  tfcap_filter *filter = NULL;
  assert_ok(tfcap_filter_new(
      device, program, &(tfcap_filter_config){sizeof(tfcap_filter_config), &in->media}, &filter));
  return filter;
}

/* The output is the input, with its top left corner of 4x4 pixels at (x, y). */
static void assert_inset(tfcap_filter *filter, const frame *in, int x, int y) {
  const frame *out = frame_new(in->media, 0, 2);
  const image *picture = frame_decode(in);
  image *expected = frame_decode(in);
  const tfcap_frame pair = frame_pair(in, out);
  for (int i = 0; i < 16; i++)
    memcpy(image_at(expected, x + i % 4, y + i / 4), image_at(picture, i % 4, i / 4), sizeof black);
  run_frame(filter, &pair);
  assert_picture(out, expected, 0.01);
}

static double value_of(tfcap_program *program, const char *label, const char *param) {
  double value = -1;
  g_assert_cmpuint(tfcap_program_get(program, label, param, &value, 1), ==, 1);
  return value;
}

static void hold_until_they_are_set(tfcap_device *device) {
  const frame *wide = frame_new(media_of("RGB", 30, 12), 0, 1),
              *narrow = frame_new(media_of("RGB", 16, 12), 0, 1);
  g_autoptr(tfcap_program) program = NULL;
  assert_ok(tfcap_program_parse(
      "small = crop(0, 0, 4, 4); overlay(in, small, x=width - small.width - 2, y=1)", &program));
  g_assert_cmpfloat(value_of(program, "overlay", "x"), ==, 0);
  g_autoptr(tfcap_filter) first = filter_for(device, program, wide);
  g_assert_cmpfloat(value_of(program, "overlay", "x"), ==, 24);
  g_autoptr(tfcap_filter) second = filter_for(device, program, narrow);
  g_assert_cmpfloat(value_of(program, "overlay", "x"), ==, 10);
  assert_ok(tfcap_program_set(program, "overlay", "y", &(double){5}, 1));
  assert_inset(first, wide, 24, 5);
  assert_inset(second, narrow, 10, 5);

  g_autoptr(tfcap_program) copy = tfcap_program_copy(program);
  assert_ok(tfcap_program_set(program, "overlay", "x", &(double){10}, 1));
  assert_inset(first, wide, 10, 5);
  g_autoptr(tfcap_filter) later = filter_for(device, program, wide);
  assert_inset(later, wide, 10, 5);
  g_autoptr(tfcap_filter) copied = filter_for(device, copy, wide);
  assert_inset(copied, wide, 24, 5);
}

static void one_element_is_set_alone(tfcap_device *device) {
  const frame *in = frame_new(media_of("RGB", 30, 12), 0, 1);
  g_autoptr(tfcap_program) program = NULL;
  double matrix[9];
  assert_ok(tfcap_program_parse("warp([1, 0, width, 0, 1, height, 0, 0, 1])", &program));
  assert_ok(tfcap_program_set_part(program, "warp", "matrix", 2, &(double){7}, 1));
  assert_fails(tfcap_program_set_part(program, "warp", "matrix", 8, (double[]){1, 1}, 2),
               TFCAP_ERROR_INVALID, "warp: matrix has 9 values, so 2 do not fit from index 8 on");
  tfcap_filter_free(filter_for(device, program, in));
  g_assert_cmpuint(tfcap_program_get(program, "warp", "matrix", matrix, 9), ==, 9);
  g_assert_true(matrix[2] == 7 && matrix[5] == 12);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/formulas/give-sizes", give_sizes);
  g_test_add_func("/formulas/refuses", refuses);
  add_test("give-pixels", give_pixels);
  add_test("hold-until-they-are-set", hold_until_they_are_set);
  add_test("one-element-is-set-alone", one_element_is_set_alone);
  return g_test_run();
}
