#include "lang/stage_code.h"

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

/* NVRTC has none of these headers, and what stages need of them is there without. */
static bool includes_c_header(const char *line) {
  return g_regex_match_simple(
      "<(c?(math|stdint|stdio|stdlib|stddef|string)(\\.h)?|cuda_runtime\\.h)>", line, 0, 0);
}

/* A kernel holds stages from several folders, so a header beside a stage goes by its whole path. */
static char *resolve_include(const stage *self, const char *line) {
  g_auto(GStrv) parts = g_strsplit(line, "\"", 3);
  g_autofree char *path = parts[1] ? path_from((position){self->origin}, parts[1]) : NULL;
  g_autofree char *whole = path ? g_canonicalize_filename(path, NULL) : NULL;
  if (!whole || strpbrk(whole, "\"\r\n") || !g_file_test(whole, G_FILE_TEST_EXISTS))
    return g_strdup(line);
  return g_strdup_printf("#include \"%s\"", whole);
}

/* One under an #if has to stay where it is. */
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

void stage_take_code(stage *self, const char *text) {
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  /* A stage's macros end with it, so that they never reach the stage it is fused with. */
  g_autoptr(GString) undefine = g_string_new("\n");
  int open_conditions = 0;
  self->uses_clock = may_read_clock(text);
  append_line_marker(self->code, 1, self->origin);
  for (int i = 0; lines[i]; i++) {
    const char *line = g_strchomp(lines[i]), *word = line + strspn(line, " \t");
    /* Nothing, the preprocessor's directive, the name after it, and the rest. */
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

void stage_insert_code(stage *self, const token *code) {
  g_autoptr(GString) body = g_string_new("\n");
  append_line_marker(body, code->at.line, code->at.origin ? code->at.origin : "graph");
  /* Indented as in the graph text, so that the compiler's columns are right too. */
  g_string_append_printf(body, "%*s%s\n;", MIN(code->at.column, 200), "", code->text);
  g_string_replace(self->code, "STATEMENTS;", body->str, 1);
  self->uses_clock = may_read_clock(code->text);
}
