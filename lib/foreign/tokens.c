#include "foreign/tokens.h"

#include <string.h>

typedef struct {
  guint depth;  /* How many brackets were open at the #if. */
  bool skipped; /* In an `#if 0`. */
  bool repeats; /* An earlier branch opened or closed brackets, which this one would do again. */
} branch;

typedef struct {
  const char *text, *at, *file;
  int line;
  tokens out;
  GArray *open;     /* The indices of open brackets. */
  GArray *branches; /* The first stands for the text outside all conditions. */
} lexer;

static bool is_letter(char c) { return g_ascii_isalnum(c) || c == '_' || c == '$' || c & 0x80; }

bool is_identifier(const char *text) { return is_letter(*text) && !g_ascii_isdigit(*text); }

bool is_one_of(const char *text, const char *choices) {
  size_t length = strlen(text);
  for (const char *at = choices; length && (at = strstr(at, text)); at++)
    if ((at == choices || at[-1] == ' ') && (at[length] == ' ' || !at[length])) return true;
  return false;
}

const token *token_at(const tokens *self, guint index) {
  static const token none = {""};
  return index < self->code->len ? &g_array_index(self->code, token, index) : &none;
}

bool token_is(const tokens *self, guint index, const char *choices) {
  return is_one_of(token_at(self, index)->text, choices);
}

const char *directive_word(const directive *self, guint index) {
  return index < self->words->len ? self->words->pdata[index] : "";
}

bool directive_is(const directive *self, const char *choices) {
  return is_one_of(directive_word(self, 0), choices);
}

char *directive_header(const directive *self) {
  const char *word = directive_word(self, 1);
  if (!directive_is(self, "include") || strlen(word) < 3 || !strchr("\"<", *word)) return NULL;
  return g_strndup(word + 1, strlen(word) - 2);
}

void blank(char *text, size_t begin, size_t end) {
  for (size_t i = begin; i < end; i++)
    if (text[i] != '\n') text[i] = ' ';
}

static void move_to(lexer *self, const char *to) {
  for (; self->at < to; self->at++) self->line += *self->at == '\n';
}

/* The length of a backslash with its line end, else 0. */
static size_t splice_length(const char *c) {
  if (*c != '\\') return 0;
  size_t length = 1 + strspn(c + 1, " \t\r");
  return c[length] == '\n' ? length + 1 : 0;
}

static const char *past(const char *c, const char *closing) {
  const char *found = strstr(c, closing);
  return found ? found + strlen(closing) : c + strlen(c);
}

/* Stops at a token or at the end of a line. */
static const char *past_space(const char *c) {
  for (;;) {
    if (splice_length(c))
      c += splice_length(c);
    else if (c[0] == '/' && c[1] == '*')
      c = past(c + 2, "*/");
    else if (c[0] == '/' && c[1] == '/')
      while (*c && *c != '\n') c += MAX(splice_length(c), 1);
    else if (*c != '\n' && g_ascii_isspace(*c))
      c++;
    else
      return c;
  }
}

static const char *past_quoted(const char *c, char closing) {
  for (c++; *c && *c != '\n' && *c != closing; c++)
    if (*c == '\\' && c[1]) c += MAX(splice_length(c), 2) - 1;
  return c + (*c == closing);
}

static const char *past_token(const char *c) {
  const char *end = c;
  if (*c == '"' || *c == '\'') return past_quoted(c, *c);
  if (!is_letter(*c)) return c + (is_one_of((char[]){c[0], c[1], 0}, ":: -> << <= == !=") ? 2 : 1);
  while (is_letter(*end) || (g_ascii_isdigit(*c) && *end == '\'' && is_letter(end[1]))) end++;
  if (*end != '"' || end[-1] != 'R' || end - c > 3 || !strchr("RLuU", *c)) return end;
  g_autofree char *raw_end = g_strdup_printf(")%.*s\"", (int)strcspn(end + 1, "(\n"), end + 1);
  return past(end, raw_end);
}

static char *take_text(lexer *self, const char *end) {
  char *text = g_string_chunk_insert_len(self->out.texts, self->at, end - self->at);
  move_to(self, end);
  return text;
}

static branch *innermost(const lexer *self) {
  return &g_array_index(self->branches, branch, self->branches->len - 1);
}

static void follow_condition(lexer *self, const directive *found) {
  if (directive_is(found, "if ifdef ifndef")) {
    branch inner = *innermost(self);
    inner.depth = self->open->len;
    inner.skipped |= found->words->len == 2 && g_str_equal(directive_word(found, 1), "0");
    g_array_append_val(self->branches, inner);
  } else if (self->branches->len > 1 && directive_is(found, "elif else")) {
    branch *inner = innermost(self);
    inner->skipped = inner[-1].skipped;
    inner->repeats |= inner->depth != self->open->len;
  } else if (self->branches->len > 1 && directive_is(found, "endif")) {
    g_array_set_size(self->branches, self->branches->len - 1);
  }
}

static void scan_directive(lexer *self) {
  directive found = {g_ptr_array_new(), (size_t)(self->at++ - self->text)};
  while (move_to(self, past_space(self->at)), *self->at && *self->at != '\n') {
    bool angled = *self->at == '<' && directive_is(&found, "include");
    g_ptr_array_add(found.words,
                    take_text(self, angled ? past_quoted(self->at, '>') : past_token(self->at)));
  }
  if (directive_is(&found, "line")) {
    self->line = (int)MIN(g_ascii_strtoull(directive_word(&found, 1), NULL, 10), G_MAXINT / 2) - 1;
    if (*directive_word(&found, 2)) self->file = directive_word(&found, 2);
  }
  found.end = (size_t)(self->at - self->text);
  found.next_line = self->line + 1;
  found.next_token = self->out.code->len;
  follow_condition(self, &found);
  if (innermost(self)->skipped && !directive_is(&found, "if ifdef ifndef elif else endif"))
    g_ptr_array_unref(found.words);
  else
    g_array_append_val(self->out.directives, found);
}

static void scan_token(lexer *self) {
  GArray *code = self->out.code, *open = self->open;
  const char *end = past_token(self->at);
  token found = {
      NULL,     (size_t)(self->at - self->text), (size_t)(end - self->text), self->file, self->line,
      code->len};
  found.text = take_text(self, end);
  if (innermost(self)->skipped) return;
  if (innermost(self)->repeats && strchr("([{}])", *found.text)) {
    found.text = "";
  } else if (strchr("([{", *found.text)) {
    g_array_append_val(open, code->len);
  } else if (strchr(")]}", *found.text)) {
    /* A brace also ends what was left open inside it, so that one slip does not spread. */
    while (open->len) {
      token *opening = &g_array_index(code, token, g_array_index(open, guint, open->len - 1));
      if (*opening->text == '{' && *found.text != '}') break;
      opening->last = code->len;
      g_array_set_size(open, open->len - 1);
      if (*opening->text == '{' || *found.text != '}') break;
    }
  }
  g_array_append_val(code, found);
}

tokens tokens_scan(const char *text) {
  g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(guint));
  g_autoptr(GArray) branches = g_array_new(FALSE, TRUE, sizeof(branch));
  tokens out = {g_array_new(FALSE, FALSE, sizeof(token)),
                g_array_new(FALSE, FALSE, sizeof(directive)), 0, g_string_chunk_new(4096)};
  lexer self = {text, text, "the text", 1, out, open, g_array_set_size(branches, 1)};
  for (bool line_start = true; move_to(&self, past_space(self.at)), *self.at;) {
    char first = *self.at;
    if (first == '\n')
      move_to(&self, self.at + 1);
    else if (first == '#' && line_start)
      scan_directive(&self);
    else
      scan_token(&self);
    line_start = first == '\n';
  }
  out.unclosed = open->len ? g_array_index(open, guint, 0) : out.code->len;
  for (guint i = 0; i < open->len; i++)
    g_array_index(out.code, token, g_array_index(open, guint, i)).last = out.code->len - 1;
  return out;
}

void tokens_clear(tokens *self) {
  for (guint i = 0; i < self->directives->len; i++)
    g_ptr_array_unref(g_array_index(self->directives, directive, i).words);
  g_array_unref(self->directives);
  g_array_unref(self->code);
  g_string_chunk_free(self->texts);
}
