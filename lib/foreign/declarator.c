#include "foreign/declarator.h"

#include "foreign/macros.h"

#define ATTRIBUTES                                                                        \
  "__attribute__ __declspec __align__ __builtin_align__ alignas decltype noexcept throw " \
  "__launch_bounds__ __cluster_dims__ __maxnreg__ _Pragma"
#define QUALIFIERS "const volatile override final try"
#define NO_WORD G_MAXUINT

typedef struct {
  const tokens *file;
  GHashTable *macros;
  guint limit;
  declarator out;
  guint word;    /* The latest word, which is a name if the right sign follows. */
  guint key;     /* The `struct`, `class`, `union` or `enum` that may get a body. */
  bool in_value; /* After `=`. */
  /* The reader is among base classes, member initialisers or a trailing return type. */
  bool past_names;
} reader;

static bool is(const reader *self, guint at, const char *choices) {
  return token_is(self->file, at, choices);
}

static guint last_of(const reader *self, guint at) {
  return MAX(token_at(self->file, at)->last, at);
}

static void add_name(reader *self, guint at) {
  const char *text = token_at(self->file, at)->text;
  if (is_identifier(text)) g_ptr_array_add(self->out.names, (void *)text);
}

static void end_name(reader *self) {
  if (!self->past_names) add_name(self, self->word);
  self->word = NO_WORD;
}

/* Each read_ function returns the last token that it took. */

static guint read_angles(const reader *self, guint at) {
  int depth = 0;
  for (guint i = at; i < self->limit && !is(self, i, "; {"); i = last_of(self, i) + 1) {
    depth += is(self, i, "<") - is(self, i, ">");
    if (!depth) return i;
  }
  return at;
}

static guint read_operator(reader *self, guint at) {
  self->word = at;
  while (at + 1 < self->limit && !is(self, at + 1, "( ;")) at++;
  return is(self, at + 2, ")") && is(self, at + 3, "(") ? at + 2 : at;
}

static guint read_word(reader *self, guint at) {
  const char *text = token_at(self->file, at)->text;
  declarator *out = &self->out;
  out->says |= word_says(self->macros, text);
  if (is(self, at, ATTRIBUTES)) return is(self, at + 1, "(") ? last_of(self, at + 1) : at;
  if (self->past_names || is(self, at, QUALIFIERS)) return at;
  if (is(self, at, "operator")) return read_operator(self, at);
  if (is(self, at, "template"))
    *(is(self, at + 1, "<") ? &out->is_template : &out->is_instantiation) = true;
  out->is_type |= is(self, at, "typedef using namespace");
  out->is_static |= is(self, at, "static");
  out->is_container |= is(self, at, "string vector map set");
  if (is(self, at, "struct class union enum") && self->key == NO_WORD) self->key = at;
  /* What looked like a function was a macro before the name, as in `struct ALIGN(8) pair`. */
  if (!macro_words(self->macros, text) && !g_str_has_prefix(text, "__")) out->is_function = false;
  self->word = at;
  return at;
}

static guint read_parentheses(reader *self, guint at) {
  guint last = last_of(self, at);
  if (self->past_names) return last;
  if (is(self, at + 1, "* &") && is(self, last + 1, "( [")) {
    self->word = last - 1;
    for (guint i = last; i > at; i--)
      if (is(self, i, "[")) self->word = i - 1;
  } else if (self->word != NO_WORD) {
    /* This is a function, unless it is a variable with its value, as in `const float
     * half(0.5f)`. */
    const char *inside = token_at(self->file, at + 1)->text;
    self->out.is_function = !g_ascii_isdigit(*inside) && !is_one_of(inside, "- . \"");
    self->out.name = self->word;
  }
  end_name(self);
  return last;
}

static guint read_braces(reader *self, guint at) {
  declarator *out = &self->out;
  guint last = last_of(self, at);
  if (self->key != NO_WORD && !out->is_function && !(out->says & SAYS_KERNEL)) {
    bool is_enum = is(self, self->key, "enum");
    for (guint i = at + 1; is_enum && i < last; i = last_of(self, i) + 1)
      if (is(self, i - 1, "{ ,")) add_name(self, i);
    if (!is_enum) out->members = at;
    out->is_type = true;
    end_name(self);
    self->key = NO_WORD;
    self->past_names = false;
  } else if (is(self, last + 1, ", {") || (!out->is_function && is(self, last + 1, ";"))) {
    end_name(self);
  } else {
    out->has_body = true;
  }
  return last;
}

static guint read_token(reader *self, guint at) {
  if (self->in_value && !is(self, at, ",")) return last_of(self, at);
  if (is_identifier(token_at(self->file, at)->text)) return read_word(self, at);
  if (is(self, at, "<")) return read_angles(self, at);
  if (is(self, at, "(")) return read_parentheses(self, at);
  if (is(self, at, "{")) return read_braces(self, at);
  if (is(self, at, "= , : -> [")) end_name(self);
  self->in_value = is(self, at, "=");
  self->out.is_defaulted |= self->in_value && is(self, at + 1, "default delete");
  self->past_names |= is(self, at, ": ->");
  return last_of(self, at);
}

declarator declarator_read(const tokens *file, GHashTable *macros, guint first, guint limit) {
  reader self = {file, macros, limit, {.names = g_ptr_array_new()}, NO_WORD, NO_WORD};
  guint at = first;
  while (at < limit && !self.out.has_body && !is(&self, at, ";")) at = read_token(&self, at) + 1;
  /* A forward declaration, such as `struct pair;`, also declares a type. */
  self.out.is_type |= self.key != NO_WORD && self.key + 2 == at;
  if (!self.out.is_function) end_name(&self);
  self.out.end = at + (at < limit && is(&self, at, ";"));
  return self.out;
}
