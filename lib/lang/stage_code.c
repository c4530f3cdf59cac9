#include "lang/stage_code.h"

#include "lang/code_function.h"
#include "media/format.h"

#include <string.h>

static void append_line_marker(GString *out, int line, const char *origin) {
  g_string_append_printf(out, "#line %d ", line);
  append_c_string(out, origin);
  g_string_append_c(out, '\n');
}

static bool may_read_clock(const char *code) {
  return g_regex_match_simple("^(?!\\s*//).*(\\bframe\\b|\\btime\\b|#\\s*include)", code,
                              G_REGEX_MULTILINE, 0);
}

/* Guesses from the code's text whether it sets alpha. The answer decides what format an output
 * prefers, and whether later filters weigh by alpha. */
static bool may_make_alpha(const char *code) {
  return g_regex_match_simple(
      "^(?!\\s*//).*\\.a\\s*[-*/]?=(?!=|\\s*(1(\\.0*f?)?|\\w+\\.a)\\s*[;,])", code,
      G_REGEX_MULTILINE, 0);
}

/* NVRTC has none of these headers, and stages get what they need from them anyway. */
static bool includes_c_header(const char *line) {
  return g_regex_match_simple(
      "<(c?(math|stdint|stdio|stdlib|stddef|string)(\\.h)?|cuda_runtime\\.h)>", line, 0, 0);
}

/* A kernel holds stages from several folders, so a header beside a stage is included by its whole
 * path. */
static char *resolve_include(const stage *self, const char *line) {
  g_auto(GStrv) parts = g_strsplit(line, "\"", 3);
  g_autofree char *path = parts[1] ? path_from((position){self->origin}, parts[1]) : NULL;
  g_autofree char *whole = path ? g_canonicalize_filename(path, NULL) : NULL;
  if (!whole || strpbrk(whole, "\"\r\n") || !g_file_test(whole, G_FILE_TEST_EXISTS))
    return g_strdup(line);
  return g_strdup_printf("#include \"%s\"", whole);
}

/* Moves an #include to the stage's `includes`. An #include under an #if has to stay where it is. */
static void take_include(stage *self, const char *line, int number, bool conditional) {
  if (includes_c_header(line)) return;
  g_autofree char *resolved = resolve_include(self, line);
  if (conditional) {
    g_string_append(self->code, resolved);
    return;
  }
  GString *marked = g_string_new(NULL);
  append_line_marker(marked, number, self->origin);
  g_string_append_printf(marked, "%s\n", resolved);
  g_ptr_array_add(self->includes, g_string_free(marked, FALSE));
}

/* A loop over a few taps is quick only if it is unrolled: the compiler then knows that each read
 * lies in the tile. It does not unroll them by itself, so each loop that counts between simple
 * bounds gets a hint, which stage.cuh turns into a pragma if the count is a small constant. */
static char *hint_unrolling(const char *text) {
/* What the line has before the loop: no text, no directive, and no call that is still open. */
/* If there are more loops than this, they may be nested too deeply to unroll as far. */
#define BEFORE "^((?:[^\"#\\n(]|\\bfor *\\(|\\([^\"#\\n()]*\\))*?)"
#define BOUND "-?(?!\\2\\b)[\\w:.]+"
  enum { FEW_LOOPS = 3 };
  static const char *const patterns[][2] = {
      {BEFORE "\\bfor *\\( *int +(\\w+) *= *(" BOUND ") *; *\\2 *<=? *(" BOUND ") *;",
       "(\\4) - (\\3)"},
      {BEFORE "\\bfor *\\( *int +(\\w+) *= *([\\w.]+) *- *(" BOUND
              ") *; *\\2 *<=? *\\3 *\\+ *(" BOUND ") *;",
       "(\\4) + (\\5)"}};
#undef BEFORE
#undef BOUND
  g_autofree char *hinted = g_strdup(text);
  g_auto(GStrv) loops = g_regex_split_simple("\\bfor *\\(", text, 0, 0);
  if (strstr(text, "unroll")) return g_steal_pointer(&hinted);
  for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
    g_autofree char *pattern = g_strconcat("(?=", patterns[i][0], ")\\1", NULL);
    g_autofree char *hint = g_strdup_printf("\\1TFCAP_UNROLL(%s, %d) ", patterns[i][1],
                                            g_strv_length(loops) - 1 <= FEW_LOOPS ? 7 : 3);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *before = g_steal_pointer(&hinted);
    hinted = g_regex_replace(regex, before, -1, 0, hint, 0, NULL);
  }
  return g_steal_pointer(&hinted);
}

void stage_take_code(stage *self, const char *text) {
  g_autofree char *hinted = stage_is(self, STAGE_SAMPLE) ? hint_unrolling(text) : g_strdup(text);
  g_auto(GStrv) lines = g_strsplit(hinted, "\n", -1);
  /* A stage's macros end with it, so that they never reach the stage it is fused with. */
  g_autoptr(GString) undefine = g_string_new("\n");
  int open_conditions = 0;
  self->uses_clock = may_read_clock(text);
  self->makes_alpha |= !self->builtin && may_make_alpha(text);
  append_line_marker(self->code, 1, self->origin);
  for (int i = 0; lines[i]; i++) {
    const char *line = g_strchomp(lines[i]), *word = line + strspn(line, " \t");
    /* The parts are an empty string, the preprocessor's directive, the name after it, and the
     * rest. */
    g_auto(GStrv) parts =
        *word == '#' ? g_regex_split_simple("^#\\s*(\\w*)\\s*(\\w*)", word, 0, 0) : NULL;
    const char *directive = parts && parts[1] ? parts[1] : "";
    open_conditions += g_str_has_prefix(directive, "if") - g_str_equal(directive, "endif");
    if (parts && g_str_equal(directive, "define") && parts[2] && *parts[2])
      g_string_append_printf(undefine, "#undef %s\n", parts[2]);
    if (g_str_equal(directive, "include"))
      take_include(self, line, i + 1, open_conditions > 0);
    else if (!g_str_has_prefix(word, "//!"))
      g_string_append(self->code, line);
    g_string_append_c(self->code, '\n');
  }
  g_string_append(self->code, undefine->str);
}

void stage_insert_code(stage *self, const char *locals, const token *code) {
  g_autoptr(GString) body = g_string_new(locals);
  g_string_append_c(body, '\n');
  append_line_marker(body, code->at.line, code->at.origin ? code->at.origin : "graph");
  /* Indented as in the graph text, so that the compiler's columns are right too. */
  g_string_append_printf(body, "%*s%s\n;", MIN(code->at.column, 200), "", code->text);
  g_string_replace(self->code, "STATEMENTS;", body->str, 1);
  self->uses_clock = may_read_clock(code->text);
  self->makes_alpha = may_make_alpha(code->text);
  self->code_is_ours = false;
}

/* Appends the declaration that the directives call for, and returns its count of arguments. */
static int append_signature(GString *out, const stage *self, int pictures) {
  static const struct {
    const char *result, *picture, *rest;
    int count; /* Of the arguments in `rest`. */
  } forms[] = {[STAGE_PIXEL] = {"Color", "Color", "Place", 1},
               [STAGE_SAMPLE] = {"Color", "Input", "Place", 1},
               [STAGE_SEPARABLE] = {"Color", "Color", "Place", 1},
               [STAGE_KERNEL] = {"__global__ void", "Picture", "Frame", 1},
               [STAGE_STORE] = {"void", "Color", "void *, Place", 2},
               [STAGE_REDUCE] = {"void", "Color", "Totals &, Place", 2}};
  const stage_kind kind = self->class->kind;
  g_string_append_printf(out, "%s %s(", forms[kind].result, self->info.name);
  for (int i = 0; i < pictures; i++) {
    const char *type = i < self->num_inputs ? self->arrays[i].type : NULL;
    if (type)
      g_string_append_printf(out, "Array<%s>, ", array_type_in_code(type));
    else
      g_string_append_printf(out, "%s, ", forms[kind].picture);
  }
  g_string_append_printf(out, "%s, Params)", forms[kind].rest);
  return pictures + forms[kind].count + 1;
}

bool stage_explain_misfit(const stage *self) {
  code_function found;
  if (!self || self->builtin || !code_find_function(self->code->str, self->info.name, &found))
    return false;
  const char *kind = self->class->name;
  const int pictures = self->num_inputs + self->center + stage_is(self, STAGE_KERNEL);
  g_autoptr(GString) wanted = g_string_new(NULL);
  const int arguments = append_signature(wanted, self, pictures);
  /* A pixel stage is free to have a struct Taps. */
  const bool has_spare_taps = stage_is(self, STAGE_PIXEL) && g_str_equal(found.kind, "separable") &&
                              found.arguments == arguments;
  if (!g_str_equal(found.kind, kind) && !has_spare_taps)
    error_prefix(
        "%s, line %d: %s looks like a %s stage, but its kind is %s. Write '//!kind %s', or "
        "make it %s%s",
        self->origin, found.line, self->info.name, found.kind, kind, found.kind, wanted->str,
        stage_is(self, STAGE_SEPARABLE) ? " with a struct Taps" : "");
  else if (found.arguments != arguments)
    error_prefix("%s, line %d: %s does not fit its directives, by which it is %s", self->origin,
                 found.line, self->info.name, wanted->str);
  else
    return false;
  return true;
}
