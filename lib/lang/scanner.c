#include "lang/scanner.h"

#include <math.h>
#include <string.h>

static void move_to(scanner *self, const char *end) {
  for (; self->next < end; self->next++) {
    if (*self->next == '\n')
      self->at.line++, self->at.column = 1;
    else if ((*self->next & 0xc0) != 0x80)
      self->at.column++;
  }
}

/* Skips spaces and comments. Returns the position of the first line end among them, with a line of
 * 0 if there is none. */
static position skip_blanks(scanner *self) {
  position line_end = {0};
  for (;;) {
    if (*self->next == '#') {
      self->comment = self->next + 1;
      move_to(self, self->next + strcspn(self->next, "\n"));
    } else if (g_unichar_isspace(g_utf8_get_char(self->next))) {
      if (*self->next == '\n' && !line_end.line) line_end = self->at;
      move_to(self, g_utf8_next_char(self->next));
    } else {
      return line_end;
    }
  }
}

static tfcap_status emit(scanner *self, token_kind kind, const char *end, int quotes) {
  self->token.kind = kind;
  self->token.text = g_string_chunk_insert_len(self->strings, self->next + quotes,
                                               end - self->next - quotes - quotes);
  move_to(self, end);
  return TFCAP_OK;
}

static bool in_name(char c) { return g_ascii_isalnum(c) || c == '_'; }

static const char *end_of_word(const char *c) {
  while (in_name(*c) || (*c == '.' && in_name(c[1]))) c++;
  return c;
}

/* The size of an item, as in `in[0].width`, is one name. */
static const char *end_of_name(const char *c) {
  const char *end = end_of_word(c);
  const size_t digits = *end == '[' ? strspn(end + 1, "0123456789") : 0;
  return digits && end[digits + 1] == ']' && end[digits + 2] == '.' ? end_of_word(end + digits + 2)
                                                                    : end;
}

static tfcap_status scan_number(scanner *self) {
  char *end = NULL;
  self->token.number = g_ascii_strtod(self->next, &end);
  if (end_of_word(end) != end || !isfinite(self->token.number))
    return FAIL_AT(self->at, "'%.*s' is not a number", (int)MIN(end_of_word(end) - self->next, 64),
                   self->next);
  return emit(self, TOKEN_NUMBER, end, 0);
}

static tfcap_status scan_string(scanner *self) {
  const char *end = self->next + 1 + strcspn(self->next + 1, *self->next == '"' ? "\"\n" : "'\n");
  if (*end != *self->next) return FAIL_AT(self->at, "the string is not closed on its line");
  return emit(self, TOKEN_STRING, end + 1, 1);
}

/* The last character of the C comment or literal that starts at `c`; else `c` itself. */
static const char *last_of_c_token(const char *c) {
  if (c[0] == '/' && c[1] == '/') return c + strcspn(c, "\n") - 1;
  if (c[0] == '/' && c[1] == '*') {
    const char *close = strstr(c + 2, "*/");
    return close ? close + 1 : c + strlen(c) - 1;
  }
  /* An apostrophe after a digit is a separator. */
  if (*c != '"' && (*c != '\'' || g_ascii_isdigit(c[-1]))) return c;
  const char *end = c + 1;
  while (*end && *end != *c && *end != '\n') end += end[0] == '\\' && end[1] ? 2 : 1;
  return *end ? end : end - 1;
}

static tfcap_status scan_code(scanner *self) {
  int depth = 0;
  for (const char *c = self->next; *c; c = last_of_c_token(c) + 1) {
    depth += (*c == '{') - (*c == '}');
    if (depth == 0) return emit(self, TOKEN_CODE, c + 1, 1);
  }
  return FAIL_AT(self->at, "this '{' is never closed");
}

static tfcap_status scan_symbol(scanner *self) {
  static const char *const pairs[] = {"==", "!=", "<=", ">=", "&&", "||"};
  const char *c = self->next;
  for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
    if (strncmp(c, pairs[i], 2) == 0) return emit(self, TOKEN_SYMBOL, c + 2, 0);
  if (c[0] == '/' && (c[1] == '/' || c[1] == '*'))
    return FAIL_AT(self->at, "a comment here starts with '#'");
  if (!strchr("|;=@()[],+-*/%<>!?:", *c))
    return FAIL_AT(self->at, "unexpected character '%.*s'", (int)(g_utf8_next_char(c) - c), c);
  self->open_brackets += (*c == '(' || *c == '[') - (*c == ')' || *c == ']');
  return emit(self, TOKEN_SYMBOL, c + 1, 0);
}

tfcap_status scanner_advance(scanner *self) {
  bool continues = self->open_brackets > 0 || scanner_sees(self, "|");
  position line_end = skip_blanks(self);
  const char *c = self->next;
  self->token = (token){TOKEN_END, self->at, ""};
  if (line_end.line && !continues && *c != '|') self->token = (token){TOKEN_LINE_END, line_end, ""};
  if (!*c || self->token.kind == TOKEN_LINE_END) return TFCAP_OK;
  if (g_ascii_isdigit(c[*c == '.'])) return scan_number(self);
  if (in_name(*c)) return emit(self, TOKEN_NAME, end_of_name(c), 0);
  if (*c == '"' || *c == '\'') return scan_string(self);
  return *c == '{' ? scan_code(self) : scan_symbol(self);
}

tfcap_status scanner_start(scanner *self, const char *text, position at, GStringChunk *strings) {
  *self = (scanner){.next = text, .at = at, .strings = strings};
  return scanner_advance(self);
}

bool scanner_sees(const scanner *self, const char *text) {
  return (self->token.kind == TOKEN_SYMBOL || self->token.kind == TOKEN_NAME) &&
         g_str_equal(self->token.text, text);
}

tfcap_status scanner_unexpected(const scanner *self, const char *what) {
  const token *found = &self->token;
  if (found->kind == TOKEN_END || found->kind == TOKEN_LINE_END)
    return FAIL_AT(found->at, "expected %s, but the %s ends", what,
                   found->kind == TOKEN_END ? "text" : "line");
  return FAIL_AT(found->at, "expected %s, but found '%.64s'", what,
                 found->kind == TOKEN_CODE ? "{" : found->text);
}

tfcap_status scanner_expect(scanner *self, const char *text) {
  if (scanner_sees(self, text)) return scanner_advance(self);
  g_autofree char *quoted = g_strdup_printf("'%s'", text);
  return scanner_unexpected(self, quoted);
}

tfcap_status scanner_take_name(scanner *self, const char *what, const char **out) {
  *out = self->token.text;
  if (self->token.kind != TOKEN_NAME || strchr(*out, '.')) return scanner_unexpected(self, what);
  return scanner_advance(self);
}
