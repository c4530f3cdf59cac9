/* What moving pixels does to their aspect, to the orientation and to a Bayer pattern. */
#include "filter/frame.h"

static tfcap_media output_of(const char *text, const tfcap_media *in, tfcap_media out) {
  g_autoptr(tfcap_program) program = NULL;
  out.size = sizeof out;
  assert_ok(tfcap_program_parse(text, &program));
  assert_ok(tfcap_program_output(program, in, &out));
  return out;
}

static void pictures_keep_their_shape_on_screen(void) {
  static const struct {
    const char *text;
    double aspect;
    int width, height;
    double result;
  } cases[] = {
      {"scale(1280, 720)", 64 / 45.0, 1280, 720, 1},
      {"scale(1280, 720)", 1, 1280, 720, 1},
      {"scale(333)", 64 / 45.0, 333, 266, 64 / 45.0},
      {"scale(0, 720, fit=letterbox)", 64 / 45.0, 1280, 720, 1},
      {"rotate(90)", 64 / 45.0, 576, 720, 45 / 64.0},
      {"mix(extra(uint8[2, 2]) | scale(720, 576), in)", 2, 720, 576, 2},
      {"rotate(45)", 2, 713, 1426, 2},
      {"crop(0, 0, 10, 20) | pad(2) | flip | warp", 2, 12, 20, 2},
      {"scale(0, 405, multiple=8)", 1, 512, 408, 1},
      {"scale(width / 7, multiple=4)", 1, 104, 84, 1},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    tfcap_media in = media_of("NV12", 720, 576);
    in.pixel_aspect = cases[i].aspect;
    const tfcap_media out = output_of(cases[i].text, &in, (tfcap_media){0});
    g_test_message("%s", cases[i].text);
    g_assert_cmpint(out.width, ==, cases[i].width);
    g_assert_cmpint(out.height, ==, cases[i].height);
    g_assert_cmpfloat_with_epsilon(out.pixel_aspect, cases[i].result, 1e-12);
  }
}

static void bars_go_by_the_shape_on_screen(tfcap_device *device) {
  static const struct {
    const char *text;
    double from, to;
    int inner_width, inner_height;
  } cases[] = {{"scale(fit=letterbox)", 2, 0, 32, 12},
               {"scale(fit=letterbox)", 1, 2, 21, 32},
               {NULL, 1, 1, 32, 24},
               {NULL, 1, 0, 32, 32},
               {NULL, 0.76, 1, 32, 32},
               {NULL, 0.5, 1, 21, 32}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    tfcap_media input = media_of("RGB", 40, 30), output = media_of("RGB", 32, 32);
    input.pixel_aspect = cases[i].from, output.pixel_aspect = cases[i].to;
    const int width = cases[i].inner_width, height = cases[i].inner_height;
    const frame *in = frame_new(input, 0, 1);
    const image *inner = reference_resize(frame_decode(in), width, height, "bilinear", true);
    assert_picture(
        run_graph(device, cases[i].text, in, output, DEFAULTS),
        reference_place(inner, 32, 32, (32 - width) / 2, (32 - height) / 2, (double[]){0, 0, 0, 1}),
        0.55);
  }
}

static image *mirrored(const image *in, bool across, bool down) {
  image *out = image_new(in->width, in->height);
  FOR_PIXELS(in, x, y)
  memcpy(image_at(out, x, y),
         image_at(in, across ? in->width - 1 - x : x, down ? in->height - 1 - y : y),
         4 * sizeof(double));
  return out;
}

static void orient_moves_samples_exactly(tfcap_device *device) {
  /* By orientation: whether it is transposed, and then mirrored across and down. */
  static const bool moves[][3] = {{0, 0, 0}, {1, 1, 0}, {0, 1, 1}, {1, 0, 1},
                                  {0, 1, 0}, {0, 0, 1}, {1, 0, 0}, {1, 1, 1}};
  for (tfcap_orientation i = 0; i < G_N_ELEMENTS(moves); i++) {
    tfcap_media input = media_of("NV12", 14, 6);
    input.orientation = i;
    const frame *in = frame_new(input, 1, i);
    const frame *out = run_graph(device, "orient", in, (tfcap_media){0}, DEFAULTS);
    g_assert_cmpint(out->media.orientation, ==, TFCAP_ORIENTATION_UPRIGHT);
    g_assert_cmpint(output_of("rotate", &input, (tfcap_media){0}).orientation, ==, i);
    for (int c = 0; c < 3; c++) {
      const image *codes = frame_component(in, c);
      assert_component(
          out, c, mirrored(moves[i][0] ? image_transposed(codes) : codes, moves[i][1], moves[i][2]),
          0);
    }
  }
}

/* A mosaic of one colour, which any move leaves that colour. */
static frame *orange_mosaic(int width, int height) {
  frame *made = frame_new(media_of("rggb", width, height), 0, 0);
  FOR_PIXELS(&made->media, x, y)
  made->data[(size_t)y * made->planes->stride + (size_t)x] = (guint8)(200 - 75 * (x % 2 + y % 2));
  return made;
}

static void assert_orange(const frame *out) {
  FOR_PIXELS(&out->media, x, y)
  for (int c = 0; c < 3; c++) g_assert_cmpint(frame_code(out, c, x, y), ==, 200 - 75 * c);
}

static void a_bayer_pattern_follows_every_move(tfcap_device *device) {
  static const char *const cases[][2] = {
      {"flip", "grbg"},       {"flip(vertical)", "rggb"}, {"crop(1, 1, 4, 4)", "bggr"},
      {"rotate(90)", "rggb"}, {"rotate(270)", "gbrg"},    {"crop(2, 3, 4, 4) | flip", "bggr"}};
  const frame *in = orange_mosaic(8, 7);
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *text = g_strconcat(cases[i][0], " | demosaic", NULL);
    g_assert_cmpstr(output_of(cases[i][0], &in->media, (tfcap_media){0}).format, ==, cases[i][1]);
    assert_orange(run_graph(device, text, in, media_of("RGB", 0, 0), DEFAULTS));
  }
  assert_orange(run_graph(device, NULL, in, media_of("RGB", 0, 0), DEFAULTS));
  assert_orange(run_graph(device, NULL, in, media_of("RGB", 5, 3), DEFAULTS));
  const tfcap_media smaller = media_of("rggb", 4, 4);
  g_autoptr(tfcap_filter) refused = NULL;
  assert_fails(try_filter(device, NULL, (tfcap_filter_config){0, &in->media, &smaller}, &refused),
               TFCAP_ERROR_INVALID, "*Bayer*mix its colours*");
}

static void a_bayer_pattern_follows_a_live_crop(tfcap_device *device) {
  const frame *in = orange_mosaic(8, 8), *out = frame_new(media_of("RGB", 4, 4), 0, 0);
  const tfcap_filter_config config = {sizeof config, &in->media, &out->media};
  const tfcap_frame pair = frame_pair(in, out);
  g_autoptr(tfcap_program) program = NULL;
  g_autoptr(tfcap_filter) filter = NULL;
  assert_ok(tfcap_program_parse("crop(0, 0, 4, 4) | demosaic", &program));
  assert_ok(tfcap_filter_new(device, program, &config, &filter));
  for (int i = 0; i < 5; i++) {
    assert_ok(tfcap_program_set(program, "crop", i % 2 ? "x" : "y", &(double){(i + 1) % 4}, 1));
    run_frame(filter, &pair);
    assert_orange(out);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/pictures-keep-their-shape-on-screen", pictures_keep_their_shape_on_screen);
  add_test("bars-go-by-the-shape-on-screen", bars_go_by_the_shape_on_screen);
  add_test("orient-moves-samples-exactly", orient_moves_samples_exactly);
  add_test("a-bayer-pattern-follows-every-move", a_bayer_pattern_follows_every_move);
  add_test("a-bayer-pattern-follows-a-live-crop", a_bayer_pattern_follows_a_live_crop);
  return g_test_run();
}
