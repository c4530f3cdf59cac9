/* lut3d, and .cube files. */
#include "filter/frame.h"

#include <math.h>

enum { SIZE = 5 };

static double entry(const int at[3], int c) {
  return fmod(0.37 * at[0] * (c + 1) + 0.23 * at[1] * at[2] + 0.11 * at[2] + 0.4 * c, 1);
}

static char *graph_for(const char *head, const char *line_end, const char *method) {
  g_autoptr(GString) text = g_string_new(head);
  for (int i = 0; i < SIZE * SIZE * SIZE; i++) {
    const int at[] = {i % SIZE, i / SIZE % SIZE, i / SIZE / SIZE};
    g_string_append_printf(text, "%.9f %.9e\t%.9f%s", entry(at, 0), entry(at, 1), entry(at, 2),
                           line_end);
  }
  return g_strdup_printf("lut3d('%s', %s)", test_file("my gräde.cube", text->str), method);
}

/* A corner's weight. Tetrahedral: the length of the levels t for which it is the corner that has 1
 * on just the axes whose share is above t. */
static double weight(const double share[3], int corner, bool trilinear) {
  double product = 1, low = 0, high = 1;
  for (int axis = 0; axis < 3; axis++) {
    product *= corner >> axis & 1 ? share[axis] : 1 - share[axis];
    if (corner >> axis & 1)
      high = fmin(high, share[axis]);
    else
      low = fmax(low, share[axis]);
  }
  return trilinear ? product : fmax(high - low, 0);
}

static void grade(double *color, const double low[3], const double high[3], bool trilinear) {
  double share[3];
  int base[3];
  for (int axis = 0; axis < 3; axis++) {
    double at = CLAMP((color[axis] - low[axis]) / (high[axis] - low[axis]), 0, 1) * (SIZE - 1);
    base[axis] = (int)at;
    share[axis] = at - base[axis];
    color[axis] = 0;
  }
  for (int corner = 0; corner < 8; corner++) {
    const int at[] = {base[0] + (corner & 1), base[1] + (corner >> 1 & 1), base[2] + (corner >> 2)};
    for (int c = 0; c < 3; c++) color[c] += weight(share, corner, trilinear) * entry(at, c);
  }
}

static void grades_as_tools_write_them(tfcap_device *device) {
  static const struct {
    const char *head, *line_end;
    double low[3], high[3];
  } files[] = {
      {"LUT_3D_SIZE 5\n", "\n", {0, 0, 0}, {1, 1, 1}},
      {"\xef\xbb\xbf#Created by a tool\r\nTITLE \"Caf\xe9 # 2\"\r\n\r\nLUT_3D_SIZE\t5 "
       "\r\nDOMAIN_MIN 0.1 0 -0.5\r\nDOMAIN_MAX 0.9 1.0 2\r\n#Data\r\n",
       " \r\n",
       {0.1, 0, -0.5},
       {0.9, 1, 2}},
      {"LUT_3D_INPUT_RANGE 0.25 0.75\n  LUT_3D_SIZE 5 # points\n",
       "\n\n",
       {0.25, 0.25, 0.25},
       {0.75, 0.75, 0.75}},
  };
  const frame *in = frame_new(media_of("RGBA", 40, 30), 0, 1);
  for (size_t i = 0; i < 2 * G_N_ELEMENTS(files); i++) {
    g_autofree char *text =
        graph_for(files[i / 2].head, files[i / 2].line_end, i % 2 ? "trilinear" : "tetrahedral");
    g_autofree char *longer = g_strconcat(text, " | invert | invert", NULL);
    image *expected = frame_decode(in);
    FOR_PIXELS(expected, x, y) {
      grade(image_at(expected, x, y), files[i / 2].low, files[i / 2].high, i % 2);
    }
    for (int unfused = 0; unfused < 2; unfused++)
      assert_picture(
          run_graph(device, longer, in, in->media, (tfcap_filter_config){.unfused = unfused}),
          expected, 0.55);
  }
}

static void damaged_ones_are_refused(void) {
#define FOUR "0 0 0\n0 0 0\n0 0 0\n0 0 0\n"
  static const char *const cases[][2] = {
      {"", "line 1, column 1: the file has no LUT_3D_SIZE"},
      {"0 0 0\n", "line 1, column 1: LUT_3D_SIZE must come before the table"},
      {"LUT_3D_SIZE 2\n" FOUR, "*the table ends after 4 of its 8 entries"},
      {"LUT_3D_SIZE 2\n" FOUR FOUR FOUR,
       "line 10, column 1: the table has more than its 8 entries"},
      {"LUT_3D_SIZE 2\n0 0,5 0\n", "line 2, column 3: expected 3 numbers, with a decimal point"},
      {"LUT_3D_SIZE 2\n0 0\n", "line 2, column 4: expected 3 numbers*"},
      {"LUT_3D_SIZE 2\n0 0 0 0\n", "line 2, column 7: expected 3 numbers*"},
      {"LUT_3D_SIZE 2\n0 nan 0\n", "line 2, column 3: expected 3 numbers*"},
      {"LUT_3D_SIZE 100000\n", "*LUT_3D_SIZE is 100000, outside its range of 2 to 256"},
      {"LUT_1D_SIZE 4\n", "*1-D tables are not supported*"},
      {"LUT_3D_SIZE 2\nDOMAIN_MAX 1 0 1\n" FOUR FOUR, "*domain is empty"},
      {"SIZE 2", "*unknown keyword 'SIZE'"},
  };
  tfcap_program *program = NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *pattern =
        g_strconcat("*graph, line 2, column 7: *bad.cube, ", cases[i][1], NULL);
    test_file("bad.cube", cases[i][0]);
    assert_fails(tfcap_program_load(test_file("graph", "\nlut3d('bad.cube')"), &program),
                 TFCAP_ERROR_INVALID, pattern);
  }
  assert_fails(tfcap_program_parse("lut3d('absent.cube')", &program), TFCAP_ERROR_FILE,
               "graph, line 1, column 7: *absent.cube*");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("grades-as-tools-write-them", grades_as_tools_write_them);
  g_test_add_func("/cube/damaged-ones-are-refused", damaged_ones_are_refused);
  return g_test_run();
}
