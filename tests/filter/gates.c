/* What an overlay or a mask touches is computed, and all other samples stay exactly as they were. */
#include "filter/frame.h"

#define NEAREST 0.55
enum { WIDTH = 300, HEIGHT = 100 };

static bool is_in(float (*boxes)[4], size_t count, int x, int y) {
  for (size_t i = 0; i < count; i++)
    if ((float)x >= boxes[i][0] && (float)x < boxes[i][0] + boxes[i][2] &&
        (float)y >= boxes[i][1] && (float)y < boxes[i][1] + boxes[i][3])
      return true;
  return false;
}

/* Inside the boxes, the frame should be `changed`. A chroma sample counts if one of its pixels does. */
static void check_boxes(const frame *in, const frame *out, const image *changed, float (*boxes)[4],
                        size_t count) {
  image *picture = frame_decode(in);
  FOR_PIXELS(picture, x, y) {
    if (is_in(boxes, count, x, y))
      memcpy(image_at(picture, x, y), image_at(changed, x, y), 4 * sizeof(double));
  }
  for (int c = 0; c < (int)in->layout->n_components; c++) {
    const int across = 1 << in->layout->w_sub[c], down = 1 << in->layout->h_sub[c];
    image *expected = frame_encode(out, picture, c);
    FOR_PIXELS(expected, x, y) {
      bool touched = false;
      for (int i = 0; i < across * down; i++)
        touched = touched || is_in(boxes, count, x * across + i % across, y * down + i / across);
      if (!touched) *image_at(expected, x, y) = frame_code(in, c, x, y);
    }
    assert_component(out, c, expected, NEAREST);
  }
}

static void overlay_keeps_the_rest(tfcap_device *device) {
  static const char *const formats[] = {"NV12", "YUY2", "v210", "Y210", "A420", "Y41B"};
  const image *blue =
      reference_place(image_new(1, 1), WIDTH, HEIGHT, -1, -1, (double[]){0, 0, 1, 1});
  for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
    const frame *in = frame_new(media_of(formats[i], WIDTH, HEIGHT), 0, 1);
    const char *text = "overlay(in, crop(0, 0, 41, 20) | pixel{ c = Color{0, 0, 1, 1}; }, 107, 31)";
    check_boxes(in, run_graph(device, text, in, in->media, DEFAULTS), blue,
                (float[][4]){{107, 31, 41, 20}}, 1);
  }
}

/* The last count is more than a block has room for. */
static void mask_keeps_the_rest(tfcap_device *device) {
  enum { MOST = 300 };
  static const size_t counts[] = {0, 1, 5, MOST, 0};
  const frame *in = frame_new(media_of("NV12", WIDTH, HEIGHT), 0, 1);
  const image *blurred = reference_blur(frame_decode(in), 4);
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(tfcap_filter) filter =
      filter_between(device, "mask(in, blur(4), regions)", in->media, in->media, true);
  float boxes[MOST][4];
  for (size_t n = 0; n < G_N_ELEMENTS(counts); n++) {
    const int most[] = {counts[n] == MOST ? 70 : 250, counts[n] == MOST ? 20 : 70,
                        counts[n] == MOST ? 3 : 50, counts[n] == MOST ? 3 : 30};
    for (size_t i = 0; i < 4 * counts[n]; i++)
      boxes[i / 4][i % 4] = (float)g_rand_int_range(random, 1, most[i % 4]);
    const frame *out = frame_new(in->media, 0, 2);
    tfcap_frame pair = frame_pair(in, out);
    pair.arrays =
        &(tfcap_array){sizeof(tfcap_array), "regions", "float32", boxes, 2, {counts[n], 4}};
    pair.num_arrays = 1;
    run_frame(filter, &pair);
    check_boxes(in, out, blurred, boxes, counts[n]);
  }
}

/* Here the gate is open in just those blocks that no region is near. */
static void a_mask_may_lie_outside_the_regions(tfcap_device *device) {
  const frame *in = frame_new(media_of("NV12", WIDTH, HEIGHT), 0, 1),
              *out = frame_new(in->media, 0, 2);
  g_autoptr(tfcap_filter) filter =
      filter_between(device, "mask(in, pixel{ c = Color{0, 0, 0, 1}; }, regions | invert)",
                     in->media, in->media, true);
  tfcap_frame pair = frame_pair(in, out);
  pair.arrays = &(tfcap_array){sizeof(tfcap_array),          "regions", "float32",
                               (float[]){0, 0, 140, HEIGHT}, 2,         {1, 4}};
  pair.num_arrays = 1;
  run_frame(filter, &pair);
  check_boxes(in, out, image_new(WIDTH, HEIGHT), (float[][4]){{140, 0, WIDTH, HEIGHT}}, 1);
}

static void users_stages_have_gates(tfcap_device *device) {
  const char *text = with_source(
      "use FILE; blacken(in, pixel{ c.r = x >= 130 && x < 133 && y == 64; })",
      "//!tfcap 1\n//!stage blacken\n//!inputs a, m\n//!gate m\n"
      "bool shows(Color m, Place, Params) { return m.r > 0; }\n"
      "Color blacken(Color a, Color m, Place, Params) { return m.r > 0 ? Color{0, 0, 0, 1} : a; }");
  const frame *in = frame_new(media_of("I420", WIDTH, HEIGHT), 1, 1);
  check_boxes(in, run_graph(device, text, in, in->media, DEFAULTS), image_new(WIDTH, HEIGHT),
              (float[][4]){{130, 64, 3, 1}}, 1);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("overlay-keeps-the-rest", overlay_keeps_the_rest);
  add_test("mask-keeps-the-rest", mask_keeps_the_rest);
  add_test("a-mask-may-lie-outside-the-regions", a_mask_may_lie_outside_the_regions);
  add_test("users-stages-have-gates", users_stages_have_gates);
  return g_test_run();
}
