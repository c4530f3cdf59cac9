/* Vector arithmetic and the shader helpers in stage code. The stage files are in shader/. */
#include "filter/frame.h"

#include <math.h>

/* The result's r, g, b and a, as floats. */
static const float *run_on(tfcap_device *device, const char *graph, const frame *in) {
  g_autofree char *folder = g_test_build_filename(G_TEST_DIST, "filter", "shader", NULL);
  g_autoptr(GString) text = g_string_new(graph);
  g_string_replace(text, "FOLDER", folder, 0);
  g_string_append(text, " | tensor(nhwc, float32, rgba)");
  return (const float *)run_graph(device, text->str, in, (tfcap_media){0}, DEFAULTS)->data;
}

static double smooth(double from, double to, double x) {
  const double t = CLAMP((x - from) / (to - from), 0, 1);
  return 3 * t * t - 2 * t * t * t;
}

static double modulo(double x, double y) { return fmod(fmod(x, y) + y, y); }

static double by_row(int row, double a, double b) {
  const double rows[] = {(a + b) * (a - 2) / (3 + b) + 1.5 * a,
                         (2 * (a + b) - 1) / (b + 3),
                         0.7 * a + 0.3 * b + 1 + b + a + b * (1 - a),
                         (a >= 0.25) + 2 * (b >= a),
                         smooth(-1, 1, a) + smooth(b, 3, a),
                         modulo(a, 1) + 2 * CLAMP(a, 0, 1) + copysign(4, a),
                         modulo(a, 0.7) + modulo(5, b + 1),
                         fabs(a) + floor(a) + 2 * ceil(a) + 4 * round(a),
                         sqrt(b) + exp(a) + exp2(b) + log(b + 1) + log2(b + 2),
                         sin(a) + 2 * cos(a) + pow(b, 2.2) + pow(2, a) + pow(b + 1, a),
                         fmin(a, b) + 2 * fmax(a, 0) + 4 * fmin(1, a) + CLAMP(a, -1, 1) +
                             CLAMP(a, -b, b),
                         a * G_PI / 180 + b * 180 / G_PI / 50};
  return rows[row];
}

static double expected_at(int column, int row, const double *c, int lane) {
  double a[4], b[4], dot = 0, square = 0, apart = 0, own = 0;
  for (int i = 0; i < 4; i++) a[i] = 4 * c[i] - 2, b[i] = c[(i + 1) % 4], own += c[i] * c[i];
  if (row < 12) return lane < column + 2 ? by_row(row, a[lane], b[lane]) : 0;
  const double numbers[] = {0.7 * *a + 0.3 * *b + (*a >= 0), smooth(-1, 1, *a) + modulo(*a, 1),
                            CLAMP(*a, 0, 1) + copysign(1, *a), modulo(*a, 0.7) + 1};
  if (row == 12) return numbers[lane];
  for (int i = 0; i < 3; i++)
    dot += a[i] * b[i], square += a[i] * a[i], apart += pow(a[i] - b[i], 2);
  const int j = (lane + 1) % 3, k = (lane + 2) % 3;
  const double measures[] = {dot, sqrt(square), sqrt(apart), hypot(a[0], a[1])};
  const double geometry[] = {measures[lane], lane < 3 ? a[lane] / sqrt(square) : own,
                             lane < 3 ? a[j] * b[k] - a[k] * b[j] : c[3],
                             lane < 3 ? a[lane] - 2 * dot * b[lane] : 1};
  return geometry[column];
}

static void match_their_formulas(tfcap_device *device) {
  const frame *in = frame_new(media_of("RGBA64_LE", 16, 14), 0, 1);
  const image *picture = frame_decode(in);
  const float *out = run_on(device, "use 'FOLDER/helpers.cu'; helpers", in);
  FOR_PIXELS(picture, x, y) {
    for (int lane = 0; lane < 4; lane++)
      g_assert_cmpfloat_with_epsilon(*out++, expected_at(x % 4, y, image_at(picture, x, y), lane),
                                     2e-5);
  }
}

static void assert_adds(tfcap_device *device, const char *graph, const double added[4]) {
  const frame *in = frame_new(media_of("RGBA", 1, 1), 0, 1);
  const float *out = run_on(device, graph, in);
  for (int c = 0; c < 4; c++)
    g_assert_cmpfloat_with_epsilon(out[c], image_at(frame_decode(in), 0, 0)[c] + added[c], 1e-5);
}

static void give_way_to_a_files_own_names(tfcap_device *device) {
  assert_adds(device, "use 'FOLDER/own_names.cu'; step", (double[]){1, 0, 0, 0});
  assert_adds(device, "use 'FOLDER/own_header.cu'; own_header", (double[]){0, 1, 0, 0});
  assert_adds(device,
              "pixel{ float mix = 1, step(1); auto sign = [](int) { return 2; }; c.b += mix * step "
              "* sign(1); }",
              (double[]){0, 0, 2, 0});
}

/* All of these are in one kernel, where the headers share a scope. */
static void stay_for_the_stages_beside_those(tfcap_device *device) {
  assert_adds(device,
              "use 'FOLDER/own_names.cu'; use 'FOLDER/own_header.cu'; use 'FOLDER/new_header.cu'\n"
              "step | own_header | new_header | pixel(v=[3, 4]){ c.b += step(1, 2) * sign(3) * "
              "length(v + v); }",
              (double[]){1, 1, 10, 1});
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("match-their-formulas", match_their_formulas);
  add_test("give-way-to-a-files-own-names", give_way_to_a_files_own_names);
  add_test("stay-for-the-stages-beside-those", stay_for_the_stages_beside_those);
  return g_test_run();
}
