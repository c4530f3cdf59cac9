/* The graph text's grammar and its errors. */
#include "filter/frame.h"

#include <locale.h>

static char *labels_of(const char *text) {
  g_autoptr(tfcap_program) program = NULL;
  GString *labels = g_string_new(NULL);
  assert_ok(tfcap_program_parse(text, &program));
  for (size_t i = 0; tfcap_program_label(program, i); i++)
    g_string_append_printf(labels, i ? " %s" : "%s", tfcap_program_label(program, i));
  return g_string_free(labels, FALSE);
}

static double value_of(const char *text, const char *label, const char *param) {
  g_autoptr(tfcap_program) program = NULL;
  double value = 0;
  assert_ok(tfcap_program_parse(text, &program));
  g_assert_cmpuint(tfcap_program_get(program, label, param, &value, 1), >, 0);
  return value;
}

static void accepts(void) {
  static const char *const cases[][2] = {
      {NULL, ""},
      {" # nothing\n;", ""},
      {"in", ""},
      {"# old line ends\rblur\r", "blur"},
      {"blur", "blur"},
      {"blur() | blur@blur2 | blur", "blur blur2 blur3"},
      {"soft = blur@a(3); soft | scale(8, 8)", "a scale"},
      {"soft = in | blur\nsame = soft\n\nscale(same, 8, 8,)\n", "blur scale"},
      {"blur |\n scale # why\n # more\n | blur(\n sigma = 1 # px\n)", "blur scale blur2"},
      {"scale(blur(1) | blur(2), width=8)", "blur blur2 scale"},
      {"(blur | blur) | scale(method='lanczos', fit=\"cover\")", "blur blur2 scale"},
      {"pixel@p{ if (x) { c.r = '}'; } /* } */ const char *s = \"\\\"}\"; // }\n } | blur",
       "p blur"},
      {"pixel(blur, gain=2){} | pixel(a=1){}; ", "blur pixel pixel2"},
      {"pixel(in=blur){}", "blur pixel"},
      {"\xef\xbb\xbf# caf\xe9\r\na = blur\xc2\xa0|\r\n blur\r\na\r\n", "blur blur2"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *labels = labels_of(cases[i][0]);
    g_assert_cmpstr(labels, ==, cases[i][1]);
  }
}

static void reads_numbers(void) {
  /* Where it is installed, a locale that writes a decimal comma. */
  (void)setlocale(LC_ALL, "de_DE.UTF-8");
  g_assert_cmpfloat(value_of("blur(1.5)", "blur", "sigma"), ==, 1.5);
  g_assert_cmpfloat(value_of("blur(.25e1)", "blur", "sigma"), ==, 2.5);
  g_assert_cmpfloat(value_of("blur(+1 + 2 * (3 - -1) / 8)", "blur", "sigma"), ==, 2);
  g_assert_cmpfloat(value_of("scale(round(1920 / 7))", "scale", "width"), ==, 274);
  g_assert_cmpfloat(value_of("scale(fill=0x330000)", "scale", "fill"), ==, 0.2);
  g_assert_cmpfloat(value_of("scale(fit=cover)", "scale", "fit"), ==, 2);
  (void)setlocale(LC_ALL, "C");
}

static void refuses(void) {
  static const char *const cases[][2] = {
      {"blru(2)", "graph, line 1, column 1: unknown stage 'blru'; the nearest is 'blur'"},
      {"blur(sgima=2)", "*column 6: unknown blur parameter 'sgima'; the nearest is 'sigma'"},
      {"soft = blur\nsfot | blur",
       "*line 2, column 1: unknown stage or name 'sfot'; the nearest is 'soft'"},
      {"# é\nblur('é') ", "*line 2, column 6: expected a number"},
      {"blur('é' 2)", "*line 1, column 10: expected ')', but found '2'"},
      {"blur(-1)", "*column 6: sigma is -1, outside its range of 0 to 256"},
      {"blur(0 / 0)", "*column 6: sigma is *nan, outside*"},
      {"scale(1.5)", "*column 7: width is 1.5, and must be a whole number"},
      {"scale(16385)", "*width is 16385, outside its range of 0 to 16384"},
      {"scale(method=cubic)",
       "*column 14: method is 'cubic', and must be one of nearest, bilinear, *"},
      {"scale(fill=12)", "*column 12: fill is a colour*"},
      {"blur([1])", "*sigma is one number, not a list"},
      {"gamma(1,5)", "*column 9: too many arguments for gamma"},
      {"blur(1, sigma=2)", "*column 9: 'sigma' is given twice"},
      {"scale(width=1, 2)", "*column 16: an argument after a named one needs a name too"},
      {"blur(2px)", "*column 6: '2px' is not a number"},
      {"blur(2", "*column 7: expected ')', but the text ends"},
      {"blur |", "*column 7: expected a stage, a name or a value, but the text ends"},
      {"blur ! scale", "*column 6: expected '|', ';' or the end of the line, but found '!'"},
      {"blur $", "*column 6: unexpected character '$'"},
      {"blur | 2", "*column 8: expected a stage or the name of a result"},
      {"use 'a.cu", "*column 5: the string is not closed on its line"},
      {"pixel{ c.r = 1;", "*column 6: this '{' is never closed"},
      {"pixel", "*pixel needs statements in braces"},
      {"pixel(2){}", "*column 7: a parameter of pixel needs a name*"},
      {"pixel(x=2){}", "*column 7: the code of pixel has 'x' already*"},
      {"pixel(float=2){}", "*column 7: 'float' is reserved in the code*"},
      {"pixel(tfcap_params=2){}", "*'tfcap_params' is reserved in the code*"},
      {"pixel(_a=2){}", "*column 7: a parameter's name starts with a letter"},
      {"pixel(a=1, a=2){}", "*column 12: 'a' is given twice"},
      {"pixel(a=[1], a_count=2){}", "*column 14: 'a_count' is the length of the list 'a'*"},
      {"pixel(a=[]){}", "*column 9: a needs at least one value"},
      {"pixel(a='red'){}", "*column 9: expected a number*"},
      {"blur{}", "*column 5: only pixel takes code"},
      {"blur; scale", "*column 1: the result of blur is never used"},
      {"a = blur; a = blur", "*column 11: 'a' already names a result"},
      {"in = blur", "*'in' already names a result"},
      {"scale = blur", "*column 1: 'scale' is a stage, so it cannot name a result"},
      {"a = blur; blur | a", "*column 18: 'a' is a result, not a stage"},
      {"blur@a | blur@a", "*column 15: the label 'a' is used twice"},
      {"mix(in, blurr(3))", "*column 9: unknown stage 'blurr'; the nearest is 'blur'"},
      {"pad(fill=0x00ff00ff)", "*fill is a colour*"},
      {"convolve([[1, 2, 3], [4]])", "*column 22: the rows differ in length"},
      {"blur // soft", "*column 6: a comment here starts with '#'"},
      {"blur(1) = blur", "*only a name can stand before '='"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    tfcap_program *program = NULL;
    assert_fails(tfcap_program_parse(cases[i][0], &program), TFCAP_ERROR_INVALID, cases[i][1]);
    g_assert_null(program);
  }
}

static tfcap_status parse_repeated(const char *start, const char *piece, int times,
                                   const char *end) {
  g_autoptr(GString) text = g_string_new(start);
  g_autoptr(tfcap_program) program = NULL;
  for (int i = 0; i < times; i++) g_string_append(text, piece);
  return tfcap_program_parse(g_string_append(text, end)->str, &program);
}

static void has_limits(void) {
  assert_ok(parse_repeated("", "blur | ", 1023, "blur"));
  assert_fails(parse_repeated("", "blur | ", 1024, "blur"), TFCAP_ERROR_LIMIT,
               "*limit of 1024 stages");
  assert_fails(parse_repeated("", "blur(", 100000, ""), TFCAP_ERROR_LIMIT,
               "*nesting is past the limit of 32");
  assert_fails(parse_repeated("blur(", "-", 100000, "1)"), TFCAP_ERROR_LIMIT, "*operators");
  assert_fails(parse_repeated("blur(", "1?1:", 100000, "1)"), TFCAP_ERROR_LIMIT, "*operators");
  assert_ok(parse_repeated("pixel(a=[", "1, ", 1024, "]){}"));
  assert_ok(parse_repeated("", " ", 1 << 20, ""));
  assert_fails(parse_repeated(" ", " ", 1 << 20, ""), TFCAP_ERROR_LIMIT, "*limit of 1 MiB");
}

static void files_are_named_in_errors(void) {
  tfcap_program *program = NULL;
  assert_fails(tfcap_program_load(test_file("my gráph.txt", "blur |\r\n  nope\r\n"), &program),
               TFCAP_ERROR_INVALID, "*my gráph.txt, line 2, column 3: unknown*");
  assert_fails(tfcap_program_load(test_file("empty", "# blur"), &program), TFCAP_ERROR_INVALID,
               "*holds no graph");
  assert_fails(tfcap_program_load("absent.txt", &program), TFCAP_ERROR_FILE, "*absent.txt*");
  assert_fails(tfcap_program_load(test_folder(), &program), TFCAP_ERROR_FILE,
               "*not a regular file");
}

static void compile_errors_point_into_the_text(tfcap_device *device) {
  tfcap_media media = media_of("RGBA", 4, 4);
  tfcap_filter *filter = NULL;
  assert_fails(try_filter(device, "blur |\npixel{\n c.q = 1; }",
                          (tfcap_filter_config){.input = &media}, &filter),
               TFCAP_ERROR_COMPILE, on_gpu(device) ? "*graph(3)*\"q\"*" : "*graph:3:4*q*");
}

static void pixel_parameters_are_live(tfcap_device *device) {
  const frame *in = frame_new(media_of("GRAY8", 2, 2), 0, 1), *out = frame_new(in->media, 0, 2);
  const tfcap_frame pair = frame_pair(in, out);
  g_autoptr(tfcap_program) program = NULL;
  g_autoptr(tfcap_filter) filter = NULL;
  assert_ok(
      tfcap_program_parse("pixel(gain=2, v=[3, 4]){ c = 0 * c + gain * v.y / 255; }", &program));
  assert_ok(tfcap_filter_new(
      device, program, &(tfcap_filter_config){sizeof(tfcap_filter_config), &in->media}, &filter));
  run_frame(filter, &pair);
  g_assert_cmpint(*out->data, ==, 8);
  assert_ok(tfcap_program_set(program, "pixel", "gain", &(double){2.5}, 1));
  assert_ok(tfcap_program_set(program, "pixel", "v", (double[]){0, 10}, 2));
  run_frame(filter, &pair);
  g_assert_cmpint(*out->data, ==, 25);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/text/accepts", accepts);
  g_test_add_func("/text/reads-numbers", reads_numbers);
  g_test_add_func("/text/refuses", refuses);
  g_test_add_func("/text/has-limits", has_limits);
  g_test_add_func("/text/files-are-named-in-errors", files_are_named_in_errors);
  add_test("compile-errors-point-into-the-text", compile_errors_point_into_the_text);
  add_test("pixel-parameters-are-live", pixel_parameters_are_live);
  return g_test_run();
}
