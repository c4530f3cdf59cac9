/* Built-in stages that are added after 1.0 give way to every other meaning of their names. */
#include "lang/builtins.h"
#include "lang/directives.h"
#include "lang/parse.h"
#include "support/check.h"

/* Parses as a release would that has more built-in stages, with names that graphs already use. */
static tfcap_status parse_later(const char *text, tfcap_program **out) {
  static const char *const names[] = {"future", "vertical", "abs", "i32", "out", "width"};
  g_autoptr(GPtrArray) stages = g_ptr_array_new_with_free_func(stage_unref);
  for (guint i = 0; i < builtin_stages()->len; i++)
    g_ptr_array_add(stages, stage_ref(builtin_stages()->pdata[i]));
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autofree char *file = g_strdup_printf("//!tfcap 1\n//!stage %s\n", names[i]);
    stage *added = NULL;
    assert_ok(stage_parse(file, "later.cu", true, &added));
    g_ptr_array_add(stages, added);
  }
  return program_parse(text, NULL, stages, NULL, out);
}

/* Each node's label, inputs and numbers, and then the output. */
static char *describe(const tfcap_program *program) {
  GString *text = g_string_new(NULL);
  for (int i = 1; i < (int)program->nodes->len; i++) {
    const node *each = program_node(program, i);
    g_string_append_printf(text, "%s%s", each->stage->builtin ? "" : "own ", each->label);
    for (int k = 0; k < each->stage->num_inputs; k++)
      g_string_append_printf(text, " <%d", each->inputs[k]);
    for (guint p = 0; p < each->stage->params->len; p++)
      g_string_append_printf(text, " %g", each->values[p].numbers[0]);
    g_string_append(text, "; ");
  }
  g_string_append_printf(text, "%d", program_output(program, 0)->node);
  return g_string_free(text, FALSE);
}

static void assert_same_meaning(const char *text) {
  g_autoptr(tfcap_program) now = NULL, later = NULL;
  assert_ok(tfcap_program_parse(text, &now));
  assert_ok(parse_later(text, &later));
  g_autofree char *expected = describe(now), *actual = describe(later);
  g_assert_cmpstr(actual, ==, expected);
}

static void old_graphs_keep_their_meaning(void) {
  static const char *const graphs[] = {
      "future = invert; future",
      "future = invert; future | blur",
      "future = invert; same = future; mix(same, future)",
      "future = invert; mix(b=future)",
      "vertical = invert; flip(vertical)",
      "vertical = invert; flip(vertical, vertical)",
      "flip(vertical)",
      "blur(abs(-2))",
      "scale(width)",
      "abs = invert; blur(abs, abs(-2))",
  };
  for (size_t i = 0; i < G_N_ELEMENTS(graphs); i++) assert_same_meaning(graphs[i]);
  assert_same_meaning(with_source("future = invert; kernel(FILE, future, [in, future, out, "
                                  "i32(future.width)])",
                                  "__global__ void future(char *, char *, char *, int) {}"));
  assert_same_meaning(with_source("use FILE; blur(future)", "//!tfcap 1\n//!stage future\n"));
}

static void they_work_until_the_name_is_taken(void) {
  g_autoptr(tfcap_program) program = NULL, refused = NULL;
  assert_ok(parse_later("future = blur(future, 2) | future; future | invert", &program));
  g_autofree char *nodes = describe(program);
  g_assert_cmpstr(nodes, ==, "future <0; blur <1 2 1; future2 <2; invert <3; 4");
  assert_fails(parse_later("future = blur; future | future", &refused), TFCAP_ERROR_INVALID,
               "*column 25: 'future' is a result, not a stage");
  assert_fails(parse_later("blur = future", &refused), TFCAP_ERROR_INVALID, "*'blur' is a stage*");
  assert_fails(parse_later(with_source("use FILE; future = blur", "//!tfcap 1\n//!stage future\n"),
                           &refused),
               TFCAP_ERROR_INVALID, "*'future' is a stage*");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/later-stages/old-graphs-keep-their-meaning", old_graphs_keep_their_meaning);
  g_test_add_func("/later-stages/they-work-until-the-name-is-taken",
                  they_work_until_the_name_is_taken);
  return g_test_run();
}
