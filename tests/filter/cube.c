/* lut3d, with .cube files and Hald pictures. */
#include "filter/frame.h"

#include <math.h>
#include <png.h>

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

/* Gives the weight of a corner of the cell. For tetrahedral interpolation, each threshold t from 0
 * to 1 picks the corner that has 1 on exactly the axes whose share is above t. A corner's weight is
 * the length of the thresholds that pick it. */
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

enum { CURVE_SIZE = 7 };

static double curve_entry(int index, int c) { return 1.2 * pow(index / 6.0, 0.5 + c) - 0.1 * c; }

static double through_curve(double value, int c, double low, double high) {
  const double at = CLAMP((value - low) / (high - low), 0, 1) * (CURVE_SIZE - 1);
  double sum = 0;
  for (int i = 0; i < CURVE_SIZE; i++) sum += curve_entry(i, c) * fmax(1 - fabs(at - i), 0);
  return sum;
}

typedef struct {
  const char *keywords;
  double shaper[2], cube[2]; /* Each table's domain, or zeros if the file has no such table. */
} table_kind;

static char *graph_with_shaper(const table_kind *kind, bool video_in, bool video_out) {
  g_autoptr(GString) head = g_string_new(kind->keywords);
  if (video_in) g_string_append(head, "LUT_IN_VIDEO_RANGE\n");
  if (video_out) g_string_append(head, "LUT_OUT_VIDEO_RANGE\n");
  for (int i = 0; kind->shaper[1] != 0 && i < CURVE_SIZE; i++)
    g_string_append_printf(head, "%.9f %.9f %.9f\n", curve_entry(i, 0), curve_entry(i, 1),
                           curve_entry(i, 2));
  if (kind->cube[1] != 0) return graph_for(head->str, "\n", "tetrahedral");
  return g_strdup_printf("lut3d('%s')", test_file("curves.cube", head->str));
}

static void grade_with_shaper(double *color, const table_kind *kind, bool video_in,
                              bool video_out) {
  const double *shaper = kind->shaper, *cube = kind->cube;
  for (int c = 0; c < 3; c++) {
    if (video_in) color[c] = (64 + 876 * color[c]) / 1023;
    if (shaper[1] != 0) color[c] = through_curve(color[c], c, shaper[0], shaper[1]);
  }
  if (cube[1] != 0)
    grade(color, (double[]){cube[0], cube[0], cube[0]}, (double[]){cube[1], cube[1], cube[1]},
          false);
  for (int c = 0; video_out && c < 3; c++) color[c] = (1023 * color[c] - 64) / 876;
}

static void shapers_and_video_ranges(tfcap_device *device) {
  static const table_kind kinds[] = {
      {"LUT_3D_SIZE 5\n", {0}, {0, 1}},
      {"LUT_1D_SIZE 7\n", {0, 1}},
      {"LUT_1D_SIZE 7\nDOMAIN_MIN .1 .1 .1\nDOMAIN_MAX 2 2 2\n", {0.1, 2}},
      {"LUT_1D_SIZE 7\nLUT_1D_INPUT_RANGE -0.25 0.9\nLUT_3D_SIZE 5\nLUT_3D_INPUT_RANGE 0.1 1.1\n",
       {-0.25, 0.9},
       {0.1, 1.1}},
      {"DOMAIN_MAX 2 2 2\nLUT_3D_SIZE 5\nLUT_1D_SIZE 7\n", {0, 2}, {0, 1}},
  };
  const frame *in = frame_new(media_of("RGBA", 40, 30), 0, 1);
  for (size_t i = 0; i < 4 * G_N_ELEMENTS(kinds); i++) {
    g_autofree char *text = graph_with_shaper(&kinds[i / 4], i & 1, i & 2);
    image *expected = frame_decode(in);
    FOR_PIXELS(expected, x, y) {
      grade_with_shaper(image_at(expected, x, y), &kinds[i / 4], i & 1, i & 2);
    }
    assert_picture(run_graph(device, text, in, in->media, DEFAULTS), expected, 0.55);
  }
}

/* A table that any interpolation gives exactly, and in which no two channels are alike. */
static void tint(const double color[3], bool grey, double out[3]) {
  for (int c = 0; c < 3; c++)
    out[c] = grey ? 0.2 * color[0] + 0.8 * color[2] : 0.6 * color[(c + 1) % 3] + 0.2 * c;
}

/* Writes a Hald picture of level 2. Its entries are whole codes, since 255 and 65535 are multiples
 * of 15. */
static char *graph_with_hald(png_uint_32 format, png_uint_32 height) {
  png_image picture = {.version = PNG_IMAGE_VERSION, .width = 8, height, format};
  const size_t channels = PNG_IMAGE_SAMPLE_CHANNELS(format);
  guint8 bytes[64 * 4];
  guint16 words[64 * 4];
  for (size_t i = 0; i < 64 * channels; i++) {
    const size_t at = i / channels;
    double color[] = {(double)(at & 3) / 3, (double)(at >> 2 & 3) / 3, (double)(at >> 4) / 3};
    double entry[4] = {[3] = 1};
    tint(color, channels == 1, entry);
    bytes[i] = (guint8)lround(entry[i % channels] * 255);
    words[i] = (guint16)lround(entry[i % channels] * 65535);
  }
  const char *path = test_file("my hald", "");
  const void *samples = format & PNG_FORMAT_FLAG_LINEAR ? (void *)words : bytes;
  g_assert_true(png_image_write_to_file(&picture, path, false, samples, 0, NULL));
  return g_strdup_printf("lut3d('%s')", path);
}

static void hald_pictures(tfcap_device *device) {
  static const png_uint_32 formats[] = {PNG_FORMAT_RGB, PNG_FORMAT_RGBA, PNG_FORMAT_GRAY,
                                        PNG_FORMAT_LINEAR_RGB};
  const frame *in = frame_new(media_of("RGBA", 40, 30), 0, 1);
  for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
    g_autofree char *text = graph_with_hald(formats[i], 8);
    const image *source = frame_decode(in);
    image *expected = frame_decode(in);
    FOR_PIXELS(expected, x, y) {
      tint(image_at(source, x, y), formats[i] == PNG_FORMAT_GRAY, image_at(expected, x, y));
    }
    assert_picture(run_graph(device, text, in, in->media, DEFAULTS), expected, 0.55);
  }
  g_autofree char *oblong = graph_with_hald(PNG_FORMAT_RGB, 4);
  assert_fails(tfcap_program_parse(oblong, &(tfcap_program *){NULL}), TFCAP_ERROR_INVALID,
               "*my hald: a picture of 8x4 is no Hald table*");
}

static void a_stage_cannot_ignore_a_shaper(void) {
  test_file("mine.cu", "//!tfcap 1\n//!stage mine\n//!param cube file\n"
                       "__device__ Color mine(Color c, Place, Params) { return c; }");
  test_file("curves.cube", "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n");
  assert_fails(tfcap_program_load(test_file("graph", "use 'mine.cu'; mine('curves.cube')"),
                                  &(tfcap_program *){NULL}),
               TFCAP_ERROR_INVALID, "*1-D table, which mine would ignore*");
}

static void damaged_ones_are_refused(void) {
#define FOUR "0 0 0\n0 0 0\n0 0 0\n0 0 0\n"
  static const char *const cases[][2] = {
      {"", "line 1, column 1: the file has no LUT_3D_SIZE or LUT_1D_SIZE"},
      {"0 0 0\n", "line 1, column 1: LUT_3D_SIZE or LUT_1D_SIZE must come before the table"},
      {"LUT_3D_SIZE 2\n" FOUR, "*the table ends after 4 of its 8 entries"},
      {"LUT_3D_SIZE 2\n" FOUR FOUR FOUR,
       "line 10, column 1: the table has more than its 8 entries"},
      {"LUT_3D_SIZE 2\n0 0,5 0\n", "line 2, column 3: expected 3 numbers, with a decimal point"},
      {"LUT_3D_SIZE 2\n0 0\n", "line 2, column 4: expected 3 numbers*"},
      {"LUT_3D_SIZE 2\n0 0 0 0\n", "line 2, column 7: expected 3 numbers*"},
      {"LUT_3D_SIZE 2\n0 nan 0\n", "line 2, column 3: expected 3 numbers*"},
      {"LUT_3D_SIZE 100000\n", "*LUT_3D_SIZE is 100000, outside its range of 2 to 256"},
      {"LUT_1D_SIZE 65537\n", "*LUT_1D_SIZE is 65537, outside its range of 2 to 65536"},
      {"LUT_1D_SIZE 4\nLUT_3D_SIZE 2\n" FOUR FOUR, "*the table ends after 8 of its 12 entries"},
      {"LUT_3D_SIZE 2\n" FOUR FOUR "LUT_1D_SIZE 4\n" FOUR, "line 10*must come before the table"},
      {"LUT_1D_SIZE 4\nLUT_1D_INPUT_RANGE 1 0\n" FOUR, "*domain is empty"},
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
  add_test("shapers-and-video-ranges", shapers_and_video_ranges);
  add_test("hald-pictures", hald_pictures);
  g_test_add_func("/cube/a-stage-cannot-ignore-a-shaper", a_stage_cannot_ignore_a_shaper);
  g_test_add_func("/cube/damaged-ones-are-refused", damaged_ones_are_refused);
  return g_test_run();
}
