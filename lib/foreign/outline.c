#include "foreign/outline.h"

#include "foreign/declarator.h"
#include "foreign/macros.h"

enum { MAX_NESTING = 64 };

typedef struct {
  const tokens *file;
  GHashTable *macros;
  GHashTable *namespaces; /* The namespaces that will exist when the file is compiled. */
  GArray *out;
} parser;

typedef struct {
  const char *prefix; /* Such as "fx::". NULL in a class. */
  guint end;
  int nesting;
} scope;

static void parse_scope(parser *self, guint at, scope in);

static void declaration_clear(void *data) {
  declaration *self = data;
  g_clear_pointer(&self->names, g_ptr_array_unref);
  g_free(self->kernel);
}

static void add(parser *self, declaration found, scope in) {
  found.is_member = !in.prefix;
  if (found.is_member && found.role != ROLE_HOST)
    declaration_clear(&found);
  else
    g_array_append_val(self->out, found);
}

/* Each parse_ function returns the token after those that it took, or `at` if the text there is
 * something else. */

static guint parse_namespace(parser *self, guint at, scope in) {
  const tokens *file = self->file;
  g_autoptr(GString) prefix = g_string_new(in.prefix);
  guint brace = at + token_is(file, at, "inline");
  if (token_is(file, at, "extern") && *token_at(file, at + 1)->text == '"') {
    brace += 2;
  } else if (token_is(file, brace, "namespace")) {
    for (brace++; is_identifier(token_at(file, brace)->text);) {
      const char *name = token_at(file, brace)->text;
      g_hash_table_add(self->namespaces, (void *)name);
      g_string_append_printf(prefix, "%s::", name);
      brace += 1U + token_is(file, brace + 1, "::");
    }
  }
  if (brace == at || !token_is(file, brace, "{")) return at;
  guint last = token_at(file, brace)->last;
  parse_scope(self, brace + 1, (scope){prefix->str, last, in.nesting + 1});
  return last + 1;
}

static guint parse_using_namespace(parser *self, guint at, scope in) {
  if (!token_is(self->file, at, "using") || !token_is(self->file, at + 1, "namespace")) return at;
  guint end = at + 2;
  while (end < in.end && !token_is(self->file, end, ";")) end++;
  const char *name = token_at(self->file, end - 1)->text;
  bool exists = g_hash_table_contains(self->namespaces, name) ||
                is_one_of(name, "std cooperative_groups nvcuda wmma cub");
  add(self, (declaration){exists ? ROLE_UNNAMED : ROLE_HOST, at, end + 1}, in);
  return end + 1;
}

/* Drops a declaration such as `using std::vector;` if standard.cuh lacks the name, which a kernel
 * may well use for something else. */
static guint parse_using_absent(parser *self, guint at, scope in) {
  const tokens *file = self->file;
  const char *name = token_at(file, at + 3)->text;
  if (!token_is(file, at, "using") || !token_is(file, at + 1, "std") || !is_identifier(name) ||
      !token_is(file, at + 4, ";"))
    return at;
  g_autofree char *pattern = g_strdup_printf("(?s)namespace std \\{.*\\b\\Q%s\\E\\b", name);
  if (g_regex_match_simple(pattern, embedded_text("foreign/standard.cuh"), G_REGEX_RAW, 0))
    return at;
  add(self, (declaration){ROLE_HOST, at, at + 5}, in);
  return at + 5;
}

/* A macro that stands for whole declarations. */
static guint parse_macro(parser *self, guint at, scope in) {
  const token *word = token_at(self->file, at);
  if (!is_identifier(word->text)) return at;
  bool is_call = token_is(self->file, at + 1, "(");
  guint end = is_call ? token_at(self->file, at + 1)->last + 1 : at + 1;
  unsigned says = word_says(self->macros, word->text);
  if (!macro_words(self->macros, word->text)) {
    /* A macro from a header that is left out has no definition here. It is recognized as a call in
     * capitals that stands on lines of its own. */
    const token *next = token_at(self->file, end);
    if (!in.prefix || !is_call || !g_ascii_isupper(*word->text) || !is_identifier(next->text) ||
        next->line == token_at(self->file, end - 1)->line)
      return at;
  } else if (!(says & SAYS_END)) {
    return at;
  }
  role found = ROLE_HOST;
  if (!in.prefix || says & (SAYS_DEVICE | SAYS_TYPE | SAYS_SCOPE)) found = ROLE_UNNAMED;
  if (says & SAYS_KERNEL) found = ROLE_GENERATOR;
  add(self, (declaration){found, at, end}, in);
  return end;
}

static role role_of(const parser *self, const declarator *read, scope in) {
  const char *name = token_at(self->file, read->name)->text;
  bool is_made = read->is_function && macro_words(self->macros, name);
  if (read->is_instantiation) return ROLE_HOST;
  if (read->says & SAYS_KERNEL) return is_made || !read->is_function ? ROLE_GENERATOR : ROLE_KERNEL;
  if (read->says & SAYS_DEVICE)
    return is_made || g_str_equal(name, "operator") ? ROLE_UNNAMED : ROLE_NAMED;
  if (is_made && !read->has_body && (!in.prefix || read->says & SAYS_TYPE)) return ROLE_UNNAMED;
  if (read->is_type) return ROLE_NAMED;
  if (read->is_function) return !in.prefix && read->is_defaulted ? ROLE_NAMED : ROLE_HOST;
  if (!in.prefix && !read->is_static) return ROLE_NAMED;
  return read->says & SAYS_CONST && !read->is_container ? ROLE_NAMED : ROLE_HOST;
}

static char *qualified_name(const tokens *file, guint name, const char *prefix) {
  GString *text = g_string_new(token_at(file, name)->text);
  for (; token_is(file, name - 1, "::") && !token_is(file, name - 2, "void"); name -= 2)
    g_string_prepend(g_string_prepend(text, "::"), token_at(file, name - 2)->text);
  return g_string_free(g_string_prepend(text, prefix), FALSE);
}

static guint parse_declaration(parser *self, guint at, scope in) {
  declarator read = declarator_read(self->file, self->macros, at, in.end);
  declaration found = {role_of(self, &read, in), at, read.end, read.names, NULL, read.is_template};
  if (found.role == ROLE_KERNEL && read.has_body && in.prefix)
    found.kernel = qualified_name(self->file, read.name, in.prefix);
  add(self, found, in);
  if (read.members)
    parse_scope(self, read.members + 1,
                (scope){NULL, token_at(self->file, read.members)->last, in.nesting + 1});
  return read.end;
}

static guint parse_label(parser *self, guint at, scope in G_GNUC_UNUSED) {
  return at + token_is(self->file, at, "public protected private : ; }");
}

static void parse_scope(parser *self, guint at, scope in) {
  static guint (*const forms[])(parser *, guint, scope) = {
      parse_label,        parse_namespace, parse_using_namespace,
      parse_using_absent, parse_macro,     parse_declaration};
  while (at < in.end && in.nesting < MAX_NESTING) {
    guint next = at;
    for (size_t i = 0; i < G_N_ELEMENTS(forms) && next == at; i++) next = forms[i](self, at, in);
    at = next;
  }
}

GArray *outline_parse(const tokens *file, GHashTable *macros) {
  g_autoptr(GHashTable) namespaces = g_hash_table_new(g_str_hash, g_str_equal);
  parser self = {file, macros, namespaces, g_array_new(FALSE, FALSE, sizeof(declaration))};
  g_array_set_clear_func(self.out, declaration_clear);
  parse_scope(&self, 0, (scope){"", file->code->len});
  return self.out;
}
