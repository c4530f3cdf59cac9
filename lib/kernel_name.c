#include "kernel_name.h"

#include <string.h>

/* The type that a letter stands for in the Itanium C++ ABI, or NULL. */
static const char *builtin_type(char letter) {
  static const char *const types[128] = {['a'] = "signed char", ['b'] = "bool",
                                         ['c'] = "char",        ['d'] = "double",
                                         ['f'] = "float",       ['h'] = "unsigned char",
                                         ['i'] = "int",         ['j'] = "unsigned int",
                                         ['l'] = "long",        ['m'] = "unsigned long",
                                         ['s'] = "short",       ['t'] = "unsigned short",
                                         ['x'] = "long long",   ['y'] = "unsigned long long"};
  return letter > 0 ? types[(int)letter] : NULL;
}

/* Reads a length and that many letters, or gives NULL. */
static char *read_identifier(const char **at) {
  char *letters = NULL;
  if (!g_ascii_isdigit(**at)) return NULL;
  size_t length = g_ascii_strtoull(*at, &letters, 10);
  if (length > strlen(letters)) return NULL;
  *at = letters + length;
  return g_strndup(letters, length);
}

static char *read_template_argument(const char **at) {
  const char *c = *at;
  if (builtin_type(*c)) return g_strdup(builtin_type(*(*at)++));
  if (*c != 'L' || !builtin_type(c[1])) return read_identifier(at);
  bool negative = c[2] == 'n';
  const char *digits = c + 2 + negative;
  size_t length = strspn(digits, "0123456789");
  if (digits[length] != 'E') return NULL;
  *at = digits + length + 1;
  if (c[1] == 'b') return g_strdup(*digits == '0' ? "false" : "true");
  return g_strdup_printf("%s%.*s", negative ? "-" : "", (int)length, digits);
}

static void append_template_arguments(GString *name, const char *at) {
  g_string_append_c(name, '<');
  for (const char *comma = ""; *at != 'E'; comma = ", ") {
    g_autofree char *argument = read_template_argument(&at);
    g_string_append_printf(name, "%s%s", comma, argument ? argument : "...");
    if (!argument) break;
  }
  g_string_append_c(name, '>');
}

/* In relocatable code, nvcc calls a static kernel __nv_static_LENGTH_FILE_SYMBOL. */
static const char *past_static_prefix(const char *symbol) {
  static const char prefix[] = "__nv_static_";
  char *rest = NULL;
  if (!g_str_has_prefix(symbol, prefix)) return symbol;
  size_t length = g_ascii_strtoull(symbol + strlen(prefix), &rest, 10);
  return length < strlen(rest) && rest[length + 1] == '_' ? rest + length + 2 : symbol;
}

char *kernel_name_of_symbol(const char *symbol) {
  const char *at = past_static_prefix(symbol);
  if (!g_str_has_prefix(at, "_Z")) return g_strdup(symbol);
  bool nested = at[2] == 'N';
  at += 2 + nested;
  g_autoptr(GString) name = g_string_new(NULL);
  do {
    at += *at == 'L';
    g_autofree char *part = read_identifier(&at);
    if (!part) break;
    if (!g_str_has_prefix(part, "_GLOBAL__N") && !g_str_has_prefix(part, "_INTERNAL"))
      g_string_append_printf(name, "%s%s", name->len ? "::" : "", part);
  } while (nested);
  if (!name->len) return g_strdup(symbol);
  if (*at == 'I') append_template_arguments(name, at + 1);
  return g_strdup(name->str);
}

/* Gives the name without spaces and with a leading "::", so that a suffix can only match whole
 * parts of another name. */
static char *comparable(const char *name, bool with_arguments) {
  GString *out = g_string_new(g_str_has_prefix(name, "::") ? "" : "::");
  for (const char *c = name; *c && (with_arguments || *c != '<'); c++)
    if (!g_ascii_isspace(*c)) g_string_append_c(out, *c);
  return g_string_free(out, FALSE);
}

typedef enum { MATCH_NONE, MATCH_END, MATCH_WHOLE } match;

static match match_name(const char *name, const char *wanted) {
  if (!wanted) return MATCH_WHOLE;
  g_autofree char *whole = comparable(name, strchr(wanted, '<')), *end = comparable(wanted, true);
  if (g_str_equal(whole, end)) return MATCH_WHOLE;
  return g_str_has_suffix(whole, end) ? MATCH_END : MATCH_NONE;
}

static char *list_names(GStrv names, GStrv symbols) {
  GString *list = g_string_new(NULL);
  for (size_t i = 0; names[i]; i++) {
    g_string_append_printf(list, "%s%s", i ? ", " : "", names[i]);
    if (symbols && !g_str_equal(symbols[i], names[i]))
      g_string_append_printf(list, " (%s)", symbols[i]);
  }
  return g_string_free(list, FALSE);
}

tfcap_status kernel_name_choose(GStrv names, GStrv symbols, const char *wanted, size_t *index) {
  if (!*names) return FAIL(TFCAP_ERROR_INVALID, "there is no __global__ kernel in it");
  match best = MATCH_NONE;
  size_t count = 0;
  for (size_t i = 0; names[i]; i++) {
    match found = match_name(names[i], wanted);
    if (found > best) best = found, count = 0, *index = i;
    count += found == best;
  }
  if (best != MATCH_NONE && count == 1) return TFCAP_OK;
  g_autofree char *list = list_names(names, symbols);
  if (!wanted) return FAIL(TFCAP_ERROR_INVALID, "name one of its kernels: %s", list);
  return FAIL(TFCAP_ERROR_INVALID, "%s '%s'; its kernels are: %s",
              best == MATCH_NONE ? "it has no kernel" : "more than one kernel is called", wanted,
              list);
}
