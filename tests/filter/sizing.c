/* What the library says decides an output's size, against the sizes that it then gives. */
#include "filter/frame.h"

/* FILE is a grey picture of 3x2 for `load`, and KERNEL a file of CUDA code. */
static tfcap_status try_parse(const char *text, tfcap_program **out) {
  static const char npy[] = "\x93NUMPY\x01\x00\x3a\x00"
                            "{'descr': '|u1', 'fortran_order': False, 'shape': (2, 3)}\nabcdef";
  g_autofree char *picture = g_build_filename(test_folder(), "m.npy", NULL);
  g_autofree char *code = g_build_filename(test_folder(), "k.cu", NULL);
  g_autoptr(GString) whole = g_string_new(text);
  if (!g_file_test(picture, G_FILE_TEST_EXISTS)) {
    g_assert_true(g_file_set_contents(picture, npy, sizeof npy - 1, NULL));
    test_file("k.cu", "__global__ void k(char *, char *) {}");
  }
  g_string_replace(whole, "KERNEL", code, 0);
  g_string_replace(whole, "FILE", picture, 0);
  return tfcap_program_parse(whole->str, out);
}

static tfcap_program *parse(const char *text) {
  tfcap_program *program = NULL;
  if (try_parse(text, &program) != TFCAP_OK) g_error("%s: %s", text, tfcap_last_error());
  return program;
}

static tfcap_sizing sizing_of(tfcap_program *program) {
  tfcap_sizing sizing = {sizeof sizing};
  assert_ok(tfcap_program_sizing(program, NULL, &sizing));
  return sizing;
}

/* A derived side is written f(iw), with a letter for the input's size and for the wanted one. */
static void append_side(GString *text, const tfcap_side *side) {
  if (side->rule == TFCAP_SIDE_FIXED)
    g_string_append_printf(text, " %d", side->value);
  else if (side->rule == TFCAP_SIDE_DERIVED)
    g_string_append_printf(text, " f(%s%s)", side->uses_input ? "i" : "",
                           side->uses_wanted ? "w" : "");
  else
    g_string_append(text, side->rule == TFCAP_SIDE_INPUT ? " input" : " wanted");
}

static void assert_sizing(tfcap_program *program, const char *name, const char *expected) {
  const tfcap_sizing sizing = sizing_of(program);
  g_autoptr(GString) text = g_string_new(sizing.is_array ? "array" : "picture");
  append_side(text, &sizing.width);
  append_side(text, &sizing.height);
  if (!g_str_equal(text->str, expected)) g_error("%s: %s, not %s", name, text->str, expected);
}

static void knows_the_rules(void) {
  static const char *const cases[][2] = {
      {"", "picture wanted wanted"},
      {"in", "picture input input"},
      {"mean | report; in", "picture input input"},
      {"rotate(180) | flip | pad(0) | warp | blur", "picture input input"},
      {"rotate(90) | rotate(-90)", "picture input input"},
      {"pad(2, 2, 2, 2) | crop(2, 2, width - 4, height - 4)", "picture input input"},
      {"scale(64, 64) | scale(in.width, in.height)", "picture input input"},
      {"mix(scale, in)", "picture input input"},
      {"crop(0, 0, 1920, 2160) | scale", "picture wanted wanted"},
      {"mix(in, load('FILE')) | scale", "picture wanted wanted"},
      {"scale(fit=letterbox) | invert", "picture wanted wanted"},
      {"scale | pad(2, 2, 2, 2)", "picture f(w) f(w)"},
      {"scale | pad(top=2)", "picture wanted f(w)"},
      {"scale | rotate(90)", "picture f(w) f(w)"},
      {"scale | pad(in.width)", "picture f(iw) wanted"},
      {"rotate(90)", "picture f(i) f(i)"},
      {"rotate(30)", "picture f(i) f(i)"},
      {"scale(640)", "picture 640 f(i)"},
      {"scale(640) | rotate(90)", "picture f(i) 640"},
      {"scale(width / 2)", "picture f(i) f(i)"},
      {"crop(width / 4, 0, width / 2, height)", "picture f(i) input"},
      {"scale | scale(64, 32) | scale(width / 2)", "picture 32 16"},
      {"load('FILE')", "picture 3 2"},
      {"remap(in, load('FILE'))", "picture 3 2"},
      {"scale | tensor(nhwc, uint8)", "array wanted wanted"},
      {"histogram", "array input input"},
      {"state(float32[4])", "array 0 0"},
      {"kernel('KERNEL', args=[in, out])", "picture input input"},
      {"kernel('KERNEL', args=[in, out], size=[width * 2, 8])", "picture f(i) 8"},
      {"kernel('KERNEL', args=[in, out], output=uint8[height, width]) | invert",
       "picture input input"},
      {"scale | tensor | kernel('KERNEL', args=[in, out])", "array wanted wanted"},
      {"kernel('KERNEL', args=[in, out], format=float32)", "array 0 0"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(tfcap_program) program = parse(cases[i][0]);
    assert_sizing(program, cases[i][0], cases[i][1]);
  }
}

static void follows_values_and_stage_files(void) {
  g_autoptr(tfcap_program) program = parse("scale(width / 2)"), own = NULL;
  assert_ok(tfcap_program_set(program, "scale", "width", &(double){0}, 1));
  assert_sizing(program, "scale(0)", "picture wanted wanted");
  own = parse(with_source("use FILE; mine",
                          "//!tfcap 1\n//!stage mine\n//!kind sample\n"
                          "//!size wanted.width > 0 ? wanted.width : 8, 2 * in.height / 2\n"));
  assert_sizing(own, "mine", "picture wanted input");
}

static void refuses(void) {
  g_autoptr(tfcap_program) program = parse("small = scale(8); small");
  tfcap_sizing sizing = {sizeof sizing};
  assert_fails(tfcap_program_sizing(program, "small", &sizing), TFCAP_ERROR_INVALID,
               "the graph has no output called 'small'");
  assert_fails(tfcap_program_sizing(NULL, NULL, &sizing), TFCAP_ERROR_INVALID, "*program is NULL");
  assert_fails(tfcap_program_sizing(program, NULL, NULL), TFCAP_ERROR_INVALID, "*tfcap_sizing*");
}

#define PICK(random, list) (list)[g_rand_int_range(random, 0, G_N_ELEMENTS(list))]

/* Each % in a pattern becomes a random expression. */
static void append_pattern(GString *text, GRand *random, const char *pattern, int depth) {
  static const char *const leaves[] = {
      "width", "height", "in.width", "in.height", "first.width", "first.height",
      "0",     "1",      "2",        "3",         "24",          "(0.5 + 0 * width)"};
  static const char *const forms[] = {"(% + %)",         "(% - %)",      "(% * %)",
                                      "(width * % / %)", "(height / 2)", "min(%, %)",
                                      "max(%, %)",       "floor(%)",     "ceil(%)",
                                      "round(%)",        "abs(%)",       "(% ? % : %)",
                                      "(% > % ? % : %)", "(% <= %)",     "(% != %)",
                                      "(% && %)",        "(% || %)",     "(!%)",
                                      "(- -%)",          "(width - %)",  "sqrt(width * %)"};
  for (const char *c = pattern; *c; c++) {
    if (*c != '%')
      g_string_append_c(text, *c);
    else if (depth > 0 && g_rand_boolean(random))
      append_pattern(text, random, PICK(random, forms), depth - 1);
    else
      g_string_append(text, PICK(random, leaves));
  }
}

static char *random_graph(GRand *random) {
  static const char *const starts[] = {"in", "scale", "scale(20)", "rotate(90)", "load('FILE')"};
  static const char *const stages[] = {
      "scale",
      "scale(%)",
      "scale(0, %)",
      "scale(%, %)",
      "scale(fit=cover)",
      "crop(0, 0, %, %)",
      "pad(%, %)",
      "pad(0)",
      "rotate(90)",
      "rotate(180)",
      "rotate(30)",
      "rotate(90 * %)",
      "flip",
      "warp(width=%)",
      "blur",
      "mix(first)",
      "overlay(first)",
      "remap(first)",
      "kernel('KERNEL', args=[in, out], size=[height, width / 2 + 1])",
      "kernel('KERNEL', args=[in, out], output=uint8[height, width + 1, 3])"};
  static const char *const ends[] = {
      "",
      "",
      "",
      " | tensor",
      " | mean | report",
      " | tensor | kernel('KERNEL', args=[in, out], output=uint8[count])"};
  GString *text = g_string_new(NULL);
  g_string_printf(text, "first = %s; overlay(%s)", PICK(random, starts),
                  g_rand_boolean(random) ? "first, in" : "in, first");
  for (int i = g_rand_int_range(random, 1, 4); i > 0; i--) {
    g_string_append(text, " | ");
    append_pattern(text, random, PICK(random, stages), 2);
  }
  return g_string_free(g_string_append(text, PICK(random, ends)), FALSE);
}

enum { SIZES = 4 };

/* `made` has one side of the output for each input and each wanted size, or -1 where they fail. */
static bool side_holds(const tfcap_side *side, const int *inputs, const int *wanted,
                       int made[SIZES][SIZES]) {
  bool holds = true;
  for (int at = 0; at < SIZES * SIZES; at++) {
    const int i = at / SIZES, w = at % SIZES, size = made[i][w];
    if (size < 0) continue;
    holds &= side->rule != TFCAP_SIDE_INPUT || size == inputs[i];
    holds &= side->rule != TFCAP_SIDE_WANTED || size == wanted[w];
    holds &= side->rule != TFCAP_SIDE_FIXED || size == side->value;
    for (int other = 0; other < SIZES; other++) {
      holds &= side->uses_input || made[other][w] < 0 || made[other][w] == size;
      holds &= side->uses_wanted || made[i][other] < 0 || made[i][other] == size;
    }
  }
  return holds;
}

/* Gives how many of the sizes that it tried the program took. */
static int check_program(tfcap_program *program, const char *text, GRand *random) {
  const tfcap_sizing sizing = sizing_of(program);
  int inputs[2][SIZES], wanted[2][SIZES], made[2][SIZES][SIZES], taken = 0;
  /* Half of the sides are tiny, because that is where rounding and zeros show. */
  for (int at = 0; at < 2 * SIZES; at++) {
    inputs[at % 2][at / 2] = g_rand_int_range(random, 1, at < SIZES ? 4 : 200);
    wanted[at % 2][at / 2] = g_rand_int_range(random, 1, at < SIZES ? 4 : 200);
  }
  for (int at = 0; at < SIZES * SIZES; at++) {
    const int i = at / SIZES, w = at % SIZES;
    const tfcap_media in = media_of("RGBA", inputs[0][i], inputs[1][i]);
    tfcap_media out = {sizeof out, .width = wanted[0][w], .height = wanted[1][w]};
    const bool good = tfcap_program_output(program, &in, &out) == TFCAP_OK;
    made[0][i][w] = good ? out.width : -1;
    made[1][i][w] = good ? out.height : -1;
    taken += good;
    if (good && sizing.is_array != (out.rank > 0)) g_error("the kind is wrong for %s", text);
  }
  if (!side_holds(&sizing.width, inputs[0], wanted[0], made[0]) ||
      !side_holds(&sizing.height, inputs[1], wanted[1], made[1]))
    g_error("the size is wrong for %s", text);
  return taken;
}

static void agrees_with_inference(void) {
  enum { GRAPHS = 4000 };
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  int taken = 0;
  for (int i = 0; i < GRAPHS; i++) {
    g_autofree char *text = random_graph(random);
    /* A constant among the arguments may be out of its range, which parsing refuses. */
    g_autoptr(tfcap_program) program = NULL;
    if (try_parse(text, &program) == TFCAP_OK) taken += check_program(program, text, random);
  }
  g_assert_cmpint(taken, >, GRAPHS * SIZES * SIZES / 2);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/sizing/knows-the-rules", knows_the_rules);
  g_test_add_func("/sizing/follows-values-and-stage-files", follows_values_and_stage_files);
  g_test_add_func("/sizing/refuses", refuses);
  g_test_add_func("/sizing/agrees-with-inference", agrees_with_inference);
  return g_test_run();
}
