#include "lang/syntax.h"

#include <string.h>

/* A run of operators nests as deep as it is long, so its length is limited like the depth of
 * brackets. */
enum { MAX_OPERATORS = 256 };

typedef struct {
  syntax *tree;
  scanner *in;
  int nesting, operators;
} parser;

void syntax_init(syntax *self) {
  *self = (syntax){g_ptr_array_new_with_free_func(g_free), g_string_chunk_new(256)};
}

void syntax_clear(syntax *self) {
  g_ptr_array_unref(self->terms);
  g_string_chunk_free(self->strings);
}

size_t term_count_parts(const term *self) {
  size_t count = 0;
  for (const term *part = self->parts; part; part = part->next) count++;
  return count;
}

bool term_is_hex_color(const term *self) {
  return self->kind == TERM_NUMBER &&
         g_regex_match_simple("^0[xX][0-9a-fA-F]{6}$", self->text, 0, 0);
}

/* Makes a term at the present token. */
static term *term_new(parser *self, term_kind kind) {
  term *made = g_new(term, 1);
  *made = (term){kind, self->in->token.at, self->in->token.text, self->in->token.number};
  g_ptr_array_add(self->tree->terms, made);
  return made;
}

static tfcap_status parse_chain(parser *self, term **out);

static tfcap_status parse_keyed(parser *self, term **out) {
  TRY(parse_chain(self, out));
  if (!scanner_sees(self->in, "=")) return TFCAP_OK;
  const term *key = *out;
  if (key->kind != TERM_NAME || strchr(key->text, '.'))
    return FAIL_AT(key->at, "only a name can stand before '='");
  TRY(scanner_advance(self->in));
  TRY(parse_chain(self, out));
  (*out)->key = (token){TOKEN_NAME, key->at, key->text};
  return TFCAP_OK;
}

static tfcap_status open_bracket(parser *self) {
  if (++self->nesting > MAX_NESTING)
    return FAIL_AS(self->in->token.at, TFCAP_ERROR_LIMIT, "nesting is past the limit of %d",
                   MAX_NESTING);
  return scanner_advance(self->in);
}

static tfcap_status close_bracket(parser *self, const char *bracket) {
  self->nesting--;
  return scanner_expect(self->in, bracket);
}

static tfcap_status parse_parts(parser *self, const char *close, term *whole) {
  TRY(open_bracket(self));
  for (term **part = &whole->parts; !scanner_sees(self->in, close); part = &(*part)->next) {
    TRY(parse_keyed(self, part));
    if (!scanner_sees(self->in, ",")) break;
    TRY(scanner_advance(self->in));
  }
  return close_bracket(self, close);
}

static tfcap_status parse_after_name(parser *self, term *named) {
  scanner *in = self->in;
  if (scanner_sees(in, "[")) {
    named->kind = TERM_INDEX;
    return parse_parts(self, "]", named);
  }
  if (scanner_sees(in, "@") || scanner_sees(in, "(") || in->token.kind == TOKEN_CODE)
    named->kind = TERM_CALL;
  if (scanner_sees(in, "@")) {
    TRY(scanner_advance(in));
    named->label = in->token;
    TRY(scanner_take_name(in, "a label", &named->label.text));
  }
  if (scanner_sees(in, "(")) TRY(parse_parts(self, ")", named));
  if (in->token.kind != TOKEN_CODE) return TFCAP_OK;
  named->code = in->token;
  return scanner_advance(in);
}

static tfcap_status parse_primary(parser *self, term **out) {
  scanner *in = self->in;
  token_kind kind = in->token.kind;
  *out = term_new(self, kind == TOKEN_NUMBER   ? TERM_NUMBER
                        : kind == TOKEN_STRING ? TERM_STRING
                        : kind == TOKEN_NAME   ? TERM_NAME
                                               : TERM_LIST);
  if (scanner_sees(in, "[")) return parse_parts(self, "]", *out);
  if (scanner_sees(in, "(")) {
    TRY(open_bracket(self));
    TRY(parse_chain(self, out));
    return close_bracket(self, ")");
  }
  if ((*out)->kind == TERM_LIST) return scanner_unexpected(in, "a stage, a name or a value");
  TRY(scanner_advance(in));
  return kind == TOKEN_NAME ? parse_after_name(self, *out) : TFCAP_OK;
}

/* Makes `*left`, which may be NULL, the first part of the operator at the present token. */
static tfcap_status take_operator(parser *self, term **left) {
  term *made = term_new(self, TERM_OPERATOR);
  made->parts = *left;
  if (*left) made->at = (*left)->at;
  *left = made;
  if (++self->operators > MAX_OPERATORS)
    return FAIL_AS(made->at, TFCAP_ERROR_LIMIT, "an expression is past the limit of %d operators",
                   MAX_OPERATORS);
  return scanner_advance(self->in);
}

static tfcap_status parse_unary(parser *self, term **out) {
  if (!scanner_sees(self->in, "-") && !scanner_sees(self->in, "+") && !scanner_sees(self->in, "!"))
    return parse_primary(self, out);
  *out = NULL;
  TRY(take_operator(self, out));
  return parse_unary(self, &(*out)->parts);
}

/* How tightly the present token binds as a binary operator, as in C. 0 if it is none. */
static int binding(const scanner *in) {
  static const char *const levels[][5] = {
      {"||"}, {"&&"}, {"==", "!="}, {"<", "<=", ">", ">="}, {"+", "-"}, {"*", "/", "%"}};
  for (size_t level = 0; in->token.kind == TOKEN_SYMBOL && level < G_N_ELEMENTS(levels); level++)
    if (g_strv_contains(levels[level], in->token.text)) return (int)level + 1;
  return 0;
}

static tfcap_status parse_binary(parser *self, int looser, term **out) {
  TRY(parse_unary(self, out));
  for (int level = 0; (level = binding(self->in)) > looser;) {
    TRY(take_operator(self, out));
    TRY(parse_binary(self, level, &(*out)->parts->next));
  }
  return TFCAP_OK;
}

static tfcap_status parse_conditional(parser *self, term **out) {
  int outer_operators = self->operators;
  TRY(parse_binary(self, 0, out));
  if (scanner_sees(self->in, "?")) {
    TRY(take_operator(self, out));
    term **then = &(*out)->parts->next;
    TRY(parse_conditional(self, then));
    TRY(scanner_expect(self->in, ":"));
    TRY(parse_conditional(self, &(*then)->next));
  }
  self->operators = outer_operators;
  return TFCAP_OK;
}

static tfcap_status parse_chain(parser *self, term **out) {
  TRY(parse_conditional(self, out));
  if (!scanner_sees(self->in, "|")) return TFCAP_OK;
  term *chain = term_new(self, TERM_CHAIN), *last = *out;
  chain->at = last->at;
  chain->parts = last;
  *out = chain;
  for (; scanner_sees(self->in, "|"); last = last->next) {
    TRY(scanner_advance(self->in));
    TRY(parse_conditional(self, &last->next));
  }
  return TFCAP_OK;
}

tfcap_status syntax_parse_term(syntax *self, scanner *input, term **out) {
  return parse_chain(&(parser){self, input}, out);
}

/* `input` and `output` are ordinary names, unless another name follows. */
static tfcap_status parse_port(parser *self, term **out) {
  TRY(parse_keyed(self, out));
  term *port = *out;
  if (port->kind != TERM_NAME || port->key.text || self->in->token.kind != TOKEN_NAME)
    return TFCAP_OK;
  port->kind = g_str_equal(port->text, "input") ? TERM_INPUT : TERM_OUTPUT;
  port->at = self->in->token.at;
  if (port->kind == TERM_INPUT) return scanner_take_name(self->in, "a name", &port->text);
  TRY(parse_keyed(self, &port->parts));
  return port->parts->key.text ? TFCAP_OK : FAIL_AT(port->at, "expected 'output NAME = ...'");
}

static tfcap_status parse_statement(parser *self, term **out) {
  if (scanner_sees(self->in, "input") || scanner_sees(self->in, "output"))
    return parse_port(self, out);
  if (!scanner_sees(self->in, "use")) return parse_keyed(self, out);
  TRY(scanner_advance(self->in));
  *out = term_new(self, TERM_USE);
  if (self->in->token.kind != TOKEN_STRING)
    return scanner_unexpected(self->in, "a file name in quotes");
  return scanner_advance(self->in);
}

static bool at_separator(const scanner *in) {
  return in->token.kind == TOKEN_LINE_END || scanner_sees(in, ";");
}

tfcap_status syntax_parse_statements(syntax *self, const char *text, const char *origin,
                                     term **out) {
  scanner in;
  parser state = {self, &in};
  *out = NULL;
  TRY(scanner_start(&in, text, (position){origin, 1, 1}, self->strings));
  while (in.token.kind != TOKEN_END) {
    if (at_separator(&in)) {
      TRY(scanner_advance(&in));
      continue;
    }
    TRY(parse_statement(&state, out));
    out = &(*out)->next;
    if (!at_separator(&in) && in.token.kind != TOKEN_END)
      return scanner_unexpected(&in, "'|', ';' or the end of the line");
  }
  return TFCAP_OK;
}
