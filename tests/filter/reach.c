/* However far a stage reads, and whatever it has declared, it gets the right pixels. */
#include "filter/frame.h"

#include <math.h>

#define NEAREST 0.55
#define HEAD "//!tfcap 1\n//!stage mine\n"

static uint64_t count_modules(tfcap_device *device) {
  tfcap_device_counters counters = {sizeof counters};
  assert_ok(tfcap_device_get_counters(device, &counters));
  return counters.compiles + counters.cache_hits;
}

/* The filter goes from one kernel to two and back, whichever it starts with. */
static void live_reach_needs_no_rebuild(tfcap_device *device) {
  static const double sigmas[] = {1, 0, 5, 30, 2, 256, 13, 0.4};
  const frame *in = frame_new(media_of("NV12", 530, 140), 0, 1), *out = frame_new(in->media, 0, 2);
  const tfcap_frame pair = frame_pair(in, out);
  for (int wide = 0; wide < 2; wide++) {
    g_autoptr(tfcap_program) program = NULL;
    g_autoptr(tfcap_filter) filter = NULL;
    const tfcap_filter_config config = {sizeof config, &in->media, &out->media, 1};
    assert_ok(tfcap_program_parse(wide ? "blur@soft(50)" : "blur@soft(1)", &program));
    assert_ok(tfcap_filter_new(device, program, &config, &filter));
    run_frame(filter, &pair);
    const uint64_t modules = count_modules(device), built = stats_of(filter).instantiations;
    for (size_t i = 0; i < G_N_ELEMENTS(sigmas); i++) {
      assert_ok(tfcap_program_set(program, "soft", "sigma", &sigmas[i], 1));
      run_frame(filter, &pair);
      assert_picture(out, reference_blur(frame_decode(in), MAX(sigmas[i], 1e-3)), NEAREST);
    }
    g_assert_cmpuint(count_modules(device), ==, modules);
    g_assert_cmpuint(stats_of(filter).instantiations, ==, built);
  }
}

static const char *const reaches[] = {"", "//!reach 1\n", "//!reach far\n"};
static const int distances[] = {1, 6, 70};

/* Runs `code`, which takes the mean of the four pixels that are `far` away along both axes. */
static void check_corners(tfcap_device *device, const char *kind, const char *code) {
  const frame *in = frame_new(media_of("NV12", 200, 90), 0, 1);
  const image *source = frame_decode(in);
  for (size_t r = 0; r < G_N_ELEMENTS(reaches); r++) {
    g_autofree char *file = g_strconcat(HEAD "//!param int far in [1, 99]\n//!kind ", kind, "\n",
                                        reaches[r], code, NULL);
    for (size_t d = 0; d < G_N_ELEMENTS(distances); d++) {
      const int far = distances[d];
      g_autofree char *text = g_strdup_printf("use FILE; mine(%d)", far);
      image *expected = image_new(source->width, source->height);
      FOR_PIXELS(expected, x, y) {
        for (int i = 0; i < 16; i++)
          image_at(expected, x, y)[i / 4] +=
              image_at(source, i & 1 ? x + far : x - far, i & 2 ? y + far : y - far)[i / 4] / 4;
      }
      assert_picture(
          run_graph(device, with_source(text, file), in, media_of("RGBA", 0, 0), DEFAULTS),
          expected, NEAREST);
    }
  }
}

static void samplers_may_read_past_it(tfcap_device *device) {
  check_corners(device, "sample",
                "Color mine(Input in, Place at, Params p) {\n  Color sum = {};\n"
                "  for (int j = -1; j <= 1; j += 2)\n    for (int i = -1; i <= 1; i += 2)\n"
                "      sum += in(at.x + i * p.far, at.y + j * p.far);\n  return sum / 4;\n}");
}

static void taps_may_lie_past_it(tfcap_device *device) {
  check_corners(device, "separable",
                "struct Taps { int first, last;\n"
                "  float weight(int tap) const { return tap == first || tap == last; }\n"
                "  Taps(int axis, int, Place at, const Params &p)\n"
                "      : first((axis ? at.y : at.x) - p.far), last(first + 2 * p.far) {} };\n"
                "Color mine(Color c, Place, Params) { return c; }");
}

/* Four pixels share their taps, and an infinite one must not reach those that give it no weight. */
static void infinity_stays_within_it(tfcap_device *device) {
  const frame *in = frame_new(media_of("GRAY8", 90, 50), 0, 1);
  image *expected = image_new(90, 50);
  FOR_PIXELS(expected, x, y) {
    *image_at(expected, x, y) = 255 * (ABS(x - 41) <= 3 && ABS(y - 22) <= 3);
  }
  const char *text =
      "pixel{ c = Color{} + (x == 41 && y == 22 ? 1e30f * 1e30f : 0.5f); } | blur(1) | "
      "pixel{ c = Color{} + !isfinite(c.r); }";
  assert_component(run_graph(device, text, in, in->media, DEFAULTS), 0, expected, 0);
}

/* These sums are so few and so long that each is shared among threads. */
static void shrinks_to_a_few_pixels(tfcap_device *device) {
  const frame *in = frame_new(media_of("NV12", 700, 500), 0, 1);
  for (int side = 1; side < 12; side += 5)
    assert_picture(
        run_graph(device, "scale(method=bicubic)", in, media_of("RGBA64_LE", side, side), DEFAULTS),
        reference_resize(frame_decode(in), side, side, "bicubic", true), 1);
}

/* The kernel that goes down serves luma and chroma, whose counts of rows differ. */
static void planes_shrink_side_by_side(tfcap_device *device) {
  const frame *in = frame_new(media_of("NV12", 1280, 1000), 0, 1);
  const frame *out = run_graph(device, "scale(20, 18)", in, media_of("NV12", 0, 0), DEFAULTS);
  for (int c = 0; c < 3; c++)
    assert_component(
        out, c, reference_resize(frame_component(in, c), c ? 10 : 20, c ? 9 : 18, "bilinear", true),
        NEAREST);
}

/* On planes, the centre's chroma is a stencil whose first and last samples differ from the rest. */
static void sharpens_up_to_the_edges(tfcap_device *device) {
  static const int sizes[][2] = {{1, 1}, {2, 3}, {4, 4}, {5, 6}, {263, 41}};
  for (size_t i = 0; i < 3 * G_N_ELEMENTS(sizes); i++) {
    tfcap_media from = media_of("NV12", sizes[i / 3][0], sizes[i / 3][1]), to = from;
    from.siting = (tfcap_siting)(TFCAP_SITING_CENTER + i % 3);
    const frame *in = frame_new(from, 0, 1);
    const image *sharp = frame_decode(in);
    image *expected = reference_blur(sharp, 1);
    FOR_PIXELS(expected, x, y) {
      for (int c = 0; c < 3; c++)
        image_at(expected, x, y)[c] =
            1.5 * image_at(sharp, x, y)[c] - 0.5 * image_at(expected, x, y)[c];
    }
    assert_picture(run_graph(device, "sharpen(0.5)", in, to, DEFAULTS), expected, NEAREST);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_long_test("live-reach-needs-no-rebuild", live_reach_needs_no_rebuild);
  add_test("samplers-may-read-past-it", samplers_may_read_past_it);
  add_long_test("taps-may-lie-past-it", taps_may_lie_past_it);
  add_test("infinity-stays-within-it", infinity_stays_within_it);
  add_test("shrinks-to-a-few-pixels", shrinks_to_a_few_pixels);
  add_test("planes-shrink-side-by-side", planes_shrink_side_by_side);
  add_long_test("sharpens-up-to-the-edges", sharpens_up_to_the_edges);
  return g_test_run();
}
