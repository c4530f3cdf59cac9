/* Users' stage files. */
#include "filter/frame.h"

#define HEAD "//!tfcap 1\n//!stage mine\n"

static char *using(const char *stage_text, const char *graph) {
  char *text = g_strdup_printf("use '%s'; %s", test_file("my \"stäge\\.cu", stage_text), graph);
  g_test_queue_free(text);
  return text;
}

static void check_all_three_give(tfcap_device *device, const char *stage_text, const char *graph) {
  const frame *in = frame_new(media_of("NV12", 21, 19), 0, 1);
  const image *picture = frame_decode(in);
  image *expected = image_new(10, 19);
  FOR_PIXELS(expected, x, y) {
    for (int c = 0; c < 3; c++) image_at(expected, x, y)[c] = 0.25 * image_at(picture, 2 * x, y)[c];
  }
  assert_picture(run_graph(device, using(stage_text, graph), in, media_of("RGB", 0, 0), DEFAULTS),
                 expected, 0.55);
}

static void come_in_three_kinds(tfcap_device *device) {
  check_all_three_give(device,
                       HEAD
                       "//!param float gain = 0.5\n"
                       "__device__ Color mine(Color c, Place, Params p) { return c * p.gain; }",
                       "mine | mine | remap(crop(0, 0, 10, 19) | pixel{ c.r = 2 * x; c.g = y; })");
  check_all_three_give(device,
                       HEAD "//!kind sample\n//!param int every in [1, 9]\n//!param bool dim = "
                            "false\n//!size in.width / every, in.height\n"
                            "__device__ Color mine(Input in, Place at, Params p) {\n"
                            "  return in(at.x * p.every, at.y) * (p.dim ? 0.25f : 1); }",
                       "mine(2, dim=true)");
  check_all_three_give(
      device,
      HEAD "//!kind kernel\n//!inputs a, b\n//!block 8, 4\n//!param float[2] gains\n//!size "
           "a.width / 2, a.height\n"
           "__global__ void mine(Picture a, Picture b, Picture out, Frame, Params p) {\n"
           "  int x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 4 + threadIdx.y;\n"
           "  out.store(x, y, a(2 * x, y) * p.gains[0] + (1 - b(2 * x, y)) * p.gains[1]); }",
      "mine(in, invert, [0.5, -0.25])");
}

/* Its weights need not sum to 1, and its taps may lie outside the picture. */
static void separable_ones_give_weights(tfcap_device *device) {
  const char *text = using(
      HEAD
      "//!kind separable\n//!reach 3\n"
      "struct Taps {\n  int first, last;\n"
      "  Taps(int axis, int, Place at, Params) : first((axis ? at.y : at.x) - 3), last(first + 6) "
      "{}\n"
      "  float weight(int tap) const { return 7 * expf(-0.5f * powf(tap - first - 3, 2)); }\n};\n"
      "Color mine(Color c, Place, Params) { return with_alpha(1 - c, c); }",
      "mine | invert");
  const frame *in = frame_new(media_of("RGBA", 70, 50), 0, 1);
  assert_picture(run_graph(device, text, in, in->media, DEFAULTS),
                 reference_plain_blur(frame_decode(in), 1), 0.55);
}

static void headers_may_use_common_names(tfcap_device *device) {
  const frame *in = frame_new(media_of("RGBA", 8, 8), 0, 1);
  test_file("common.h", "#define BLOCK_WIDTH 16\n#define TILE_HEIGHT 4\n#define rows 2\n"
                        "constexpr int ALIGNED = 1, PATCH_WIDTH = 1;\nstruct Tile {}; struct Box "
                        "{}; struct Sampling {};\n"
                        "inline float run(float x) { return x * ALIGNED * PATCH_WIDTH; }");
  const char *text =
      using(HEAD "#include \"common.h\"\nColor mine(Color c, Place, Params) { return c * run(1); }",
            "mine");
  assert_picture(run_graph(device, text, in, in->media, DEFAULTS), frame_decode(in), 0.01);
}

static void whole_kernels_share_memory(tfcap_device *device) {
  const frame *in = frame_new(media_of("RGB", 16, 16), 0, 1);
  const char *text =
      using(HEAD "//!kind kernel\n"
                 "__global__ void mine(Picture in, Picture out, Frame, Params) {\n"
                 "  __shared__ Color tile[16][16];\n"
                 "  tile[threadIdx.y][threadIdx.x] = in(threadIdx.x, threadIdx.y);\n"
                 "  __syncthreads();\n"
                 "  out.store(threadIdx.x, threadIdx.y, tile[threadIdx.x][threadIdx.y]); }",
            "mine");
  tfcap_filter *filter = NULL;
  if (on_gpu(device))
    assert_picture(run_graph(device, text, in, in->media, DEFAULTS),
                   image_transposed(frame_decode(in)), 0.01);
  else
    assert_fails(try_filter(device, text, (tfcap_filter_config){.input = &in->media}, &filter),
                 TFCAP_ERROR_COMPILE, "*__shared__ needs a GPU*");
}

static void load_as_people_save_them(tfcap_device *device) {
  const frame *in = frame_new(media_of("GRAY8", 2, 2), 0, 1);
  const char *text = using(
      "\xef\xbb\xbf\r\n//!tfcap 1 \r\n// Gr\xf6\xdf"
      "e\r\n  //! stage gray\r\n#include \"level.h\"\r\n"
      "__device__ Color gray(Color, Place, Params) { \\\r\n return Color{1, 1, 1, 1} * level(); }",
      "gray | gray");
  for (int level = 1; level <= 2; level++) {
    g_autofree char *header =
        g_strdup_printf("__device__ float level() { return %d / 255.0f; }", level);
    test_file("level.h", header);
    g_assert_cmpint(*run_graph(device, text, in, in->media, DEFAULTS)->data, ==, level);
  }
}

static void take_everyday_code(tfcap_device *device) {
  const frame *in = frame_new(media_of("GRAY16_LE", 2, 2), 0, 1);
  g_assert_cmpint(*run_graph(device,
                             using(EVERYDAY_STAGE, "mine | " EVERYDAY_MATH " | gamma(1 / 2)"), in,
                             media_of("GRAY8", 0, 0), DEFAULTS)
                       ->data,
                  ==, 64);
}

/* It runs on the chroma plane, which has half the width. */
static void linear_stages_see_the_picture(tfcap_device *device) {
  const frame *in = frame_new(media_of("NV12", 84, 48), 0, 1);
  image *expected = reference_blur(frame_decode(in), 1);
  const image *sharp = frame_decode(in);
  FOR_PIXELS(expected, x, y) {
    for (int c = 0; c < 3; c++)
      image_at(expected, x, y)[c] =
          0.84 * image_at(expected, x, y)[c] + 0.16 * image_at(sharp, x, y)[c];
  }
  const char *text = using(
      HEAD
      "//!inputs a, b\n//!linear\n"
      "Color mine(Color a, Color b, Place at, Params) { return lerp(a, b, at.width / 100.0f); }",
      "mine(in, blur(1))");
  assert_picture(run_graph(device, text, in, in->media, DEFAULTS), expected, 0.55);
}

/* Loops get hints for the compiler, but not one that a macro takes as text. */
static void macros_get_loops_as_written(tfcap_device *device) {
  const frame *in = frame_new(media_of("GRAY8", 4, 4), 0, 1);
  const char *text =
      using(HEAD "//!kind sample\n#define TEXT(x) #x\n"
                 "Color mine(Input, Place, Params) {\n"
                 "  return Color{} + sizeof TEXT(for (int i = 0; i < 2; i++);) / 255.0f; }",
            "mine");
  g_assert_cmpint(frame_code(run_graph(device, text, in, in->media, DEFAULTS), 0, 0, 0), ==,
                  sizeof "for (int i = 0; i < 2; i++);");
}

static void compile_errors_point_at_the_file(tfcap_device *device) {
  tfcap_media media = media_of("RGBA", 4, 4);
  tfcap_filter *filter = NULL;
  const char *text =
      using(HEAD "\n__device__ Color mine(Color c, Place, Params p) {\n  return c * p.gian;\n}",
            "blur | mine");
  assert_fails(try_filter(device, text, (tfcap_filter_config){.input = &media}, &filter),
               TFCAP_ERROR_COMPILE,
               on_gpu(device) ? "*.cu(5): error*gian*" : "*.cu:5:*error*gian*");
  text = using(HEAD "//!kind kernel\n__global__ void mine(Picture, Picture, Params) {}", "mine");
  assert_fails(try_filter(device, text, (tfcap_filter_config){.input = &media}, &filter),
               TFCAP_ERROR_COMPILE, "*.cu?1*must take (Picture, Picture, Frame, Params)*");
  text = using(HEAD "__device__ Color other(Color c) { return c; }", "mine");
  assert_fails(try_filter(device, text, (tfcap_filter_config){.input = &media}, &filter),
               TFCAP_ERROR_COMPILE, "*.cu?*error*mine*");
}

static void a_function_of_another_kind_is_explained(tfcap_device *device) {
  static const char *const cases[][2] = {
      {HEAD "\nColor mine(Input in, Place at, Params) { return in(0, 0); }",
       "line 4: mine looks like a sample stage, but its kind is pixel. Write '//!kind sample', or "
       "make it Color mine(Color, Place, Params): *"},
      {HEAD "//!kind sample\nColor mine(const Color &c, Place, Params) { return c; }",
       "line 4: mine looks like a pixel stage*Color mine(Input, Place, Params)*"},
      {HEAD "//!kind separable\nColor mine(Color c, Place, Params) { return c; }",
       "line 4: mine looks like a pixel stage*with a struct Taps*"},
      {HEAD "__global__ void mine(Picture, Picture, Frame, Params) {}", "*like a kernel stage*"},
      {HEAD "void mine(Color, void *, Place, Params) {}", "*like a store stage*"},
      {HEAD "void mine(Color, Totals &, Place, Params) {}", "*like a reduce stage*"},
      {HEAD "Color mine(Color a, Color b, Place, Params) { return a; }",
       "line 3: mine does not fit its directives, by which it is Color mine(Color, Place, "
       "Params)*"},
  };
  const tfcap_media media = media_of("RGBA", 4, 4);
  tfcap_filter *filter = NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *pattern = g_strconcat("*.cu, ", cases[i][1], NULL);
    assert_fails(try_filter(device, using(cases[i][0], "mine"),
                            (tfcap_filter_config){.input = &media}, &filter),
                 TFCAP_ERROR_COMPILE, pattern);
  }
  /* A function that fits is not blamed for another mistake. */
  assert_fails(
      try_filter(device,
                 using(HEAD
                       "struct Taps {};\nColor mine(Color c, Place, Params, int = 0) { return q; }",
                       "mine"),
                 (tfcap_filter_config){.input = &media}, &filter),
      TFCAP_ERROR_COMPILE, "the kernel does not compile*");
}

static void bad_directives_are_refused(void) {
  static const char *const cases[][2] = {
      {"", "line 1, column 1: a stage file starts with '//!tfcap 1'"},
      {"int x;\n//!tfcap 1", "line 1, column 1: a stage file starts with*"},
      {"//!tfcap 2", "*reads stage files of version 1, not 2"},
      {"//!tfcap 1", "*needs a line '//!stage NAME'"},
      {HEAD "//!parma float x",
       "line 3, column 4: unknown directive 'parma'; the nearest is 'param'"},
      {HEAD "//!center", "*'//!center' and '//!combine' are for separable stages"},
      {HEAD "//!kind sample\n//!linear", "*'//!linear' is for pixel and separable stages*"},
      {HEAD "//!kind separable\n//!combine min\n//!linear", "*'//!linear' is for*"},
      {HEAD "//!kind sample\n//!planes\n//!inputs a, b\n//!gate b", "*'//!gate' is for*"},
      {HEAD "//!near", "*'//!near' is for pixel stages with a parameter of regions"},
      {HEAD "//!average", "*'//!average' is for reduce stages*"},
      {HEAD "//!stage again", "line 3, column 4: 'stage' is given twice"},
      {HEAD "//!param flaot x", "line 3, column 10: unknown type 'flaot'; the nearest is 'float'"},
      {HEAD "//!param float x = 3 in [0, 1]",
       "line 3, column 20: x is 3, outside its range of 0 to 1"},
      {HEAD "//!param float x in [1, 0]", "*the range is empty"},
      {HEAD "//!param float x\n//!param int x", "line 4, column 14: 'x' is declared twice"},
      {HEAD "//!param enum x", "*expected 'in [CHOICE, ...]'*"},
      {HEAD "//!param float[0] x", "*the length is 0, outside*"},
      {HEAD "//!param float x extra", "line 3, column 18: expected the end of the line*"},
      {HEAD "//!kind fast",
       "*expected pixel, sample, separable, kernel, store or reduce, but found 'fast'"},
      {HEAD "//!size 1, 1", "*only sample, separable and kernel stages have a size*"},
      {HEAD "//!param enum a in [x, y]\n//!param enum b in [y, x]\n//!require b == x, ''",
       "*'x' has different places*"},
      {HEAD "//!reach 1", "*only sample and separable stages have a reach"},
      {HEAD "//!kind sample\n//!reach far", "*unknown name 'far'*"},
      {HEAD "//!kind separable\n//!inputs a, b", "*a separable stage has one input"},
      {HEAD "//!kind separable\n//!passes 2", "*only sample stages have passes"},
      {HEAD "//!kind sample\n//!size in.widht, 1",
       "line 4, column 9: unknown name 'in.widht'; the nearest is 'in.width'"},
      {HEAD "//!param float x\n//!inputs a, b", "*the inputs must come before*"},
      {HEAD "//!block 64, 64", "*the block's height is 64, outside its range of 1 to 16"},
      {HEAD "//!kind store\n//!array float[2]", "*'float' is no array type"},
  };
  tfcap_program *program = NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *pattern = g_strconcat("*.cu, ", cases[i][1], NULL);
    assert_fails(tfcap_program_parse(using(cases[i][0], "mine"), &program), TFCAP_ERROR_INVALID,
                 pattern);
  }
  assert_fails(tfcap_program_parse("use 'absent.cu'; in", &program), TFCAP_ERROR_FILE,
               "graph, line 1, column 5: *absent.cu*");
}

static void describe_themselves(void) {
  const tfcap_stage *stage = NULL;
  assert_ok(tfcap_stage_load(
      test_file(
          "a.cu",
          HEAD "//!about One\n//!about two.\n//!kind sample\n//!param int w = 4 in [1, 9] # Wide.\n"
               "//!param color tint = 0xff0000\n//!size w, 1"),
      &stage));
  g_assert_cmpstr(stage->about, ==, "One two.");
  const tfcap_param *width = stage->params[0], *tint = stage->params[1];
  g_assert_true(!width->live && width->min == 1 && width->max == 9 && width->defaults[0] == 4);
  g_assert_cmpstr(width->about, ==, "Wide.");
  g_assert_true(tint->live && tint->count == 4 && !stage->params[2]);
  tfcap_stage_free(stage);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("separable-ones-give-weights", separable_ones_give_weights);
  add_test("headers-may-use-common-names", headers_may_use_common_names);
  add_test("come-in-three-kinds", come_in_three_kinds);
  add_test("whole-kernels-share-memory", whole_kernels_share_memory);
  add_test("load-as-people-save-them", load_as_people_save_them);
  add_test("take-everyday-code", take_everyday_code);
  add_test("linear-stages-see-the-picture", linear_stages_see_the_picture);
  add_test("macros-get-loops-as-written", macros_get_loops_as_written);
  add_test("compile-errors-point-at-the-file", compile_errors_point_at_the_file);
  add_test("a-function-of-another-kind-is-explained", a_function_of_another_kind_is_explained);
  g_test_add_func("/stage-files/bad-directives-are-refused", bad_directives_are_refused);
  g_test_add_func("/stage-files/describe-themselves", describe_themselves);
  return g_test_run();
}
