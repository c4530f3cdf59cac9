#include "lang/code_function.h"

#include "foreign/tokens.h"

/* The first of the tokens from `first` up to `end` that is one of `choices`, else `end`. Brackets
 * are stepped over. */
static guint find(const tokens *file, guint first, guint end, const char *choices) {
  while (first < end && !token_is(file, first, choices)) first = token_at(file, first)->last + 1;
  return MIN(first, end);
}

static bool has_taps(const tokens *file) {
  return find(file, 0, file->code->len, "Taps") < file->code->len;
}

static const char *guess_kind(const tokens *file, guint name) {
  const guint first = name + 2, end = token_at(file, name + 1)->last;
  const guint comma = find(file, first, end, ",");
  const guint type = find(file, first, comma, "Color Input Picture");
  if (type == comma) return NULL;
  if (token_is(file, type, "Picture")) return "kernel";
  if (token_is(file, type, "Input")) return "sample";
  if (find(file, first, end, "Totals") < end) return "reduce";
  if (find(file, first, end, "void") < end) return "store";
  return has_taps(file) ? "separable" : "pixel";
}

/* Counts a function's parameters, except those with a default value. */
static int count_arguments(const tokens *file, guint open) {
  int count = 0;
  const guint end = token_at(file, open)->last;
  for (guint first = open + 1, comma = 0; first < end; first = comma + 1) {
    comma = find(file, first, end, ",");
    count += find(file, first, comma, "=") == comma;
  }
  return count;
}

bool code_find_function(const char *text, const char *name, code_function *out) {
  g_auto(tokens) file = tokens_scan(text);
  const guint end = file.code->len;
  int count = 0;
  for (guint i = find(&file, 0, end, name); i < end; i = find(&file, i + 1, end, name)) {
    if (!token_is(&file, i + 1, "(") || !token_is(&file, token_at(&file, i + 1)->last + 1, "{"))
      continue;
    *out = (code_function){token_at(&file, i)->line, guess_kind(&file, i),
                           count_arguments(&file, i + 1)};
    count++;
  }
  return count == 1 && out->kind;
}
