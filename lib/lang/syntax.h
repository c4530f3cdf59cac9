/* One syntax tree for the graph text and for the expressions in stage directives. */
#pragma once

#include "lang/scanner.h"

enum { MAX_NESTING = 32 };

typedef enum {
  TERM_NUMBER,
  TERM_STRING,
  TERM_NAME,
  TERM_CALL,     /* text@label(parts){code}, with at least one of the three. */
  TERM_INDEX,    /* text[parts] */
  TERM_LIST,     /* [parts] */
  TERM_OPERATOR, /* `text` on one to three parts. */
  TERM_CHAIN,    /* parts | parts */
  TERM_USE,      /* use 'text' */
  TERM_INPUT,    /* input text */
  TERM_OUTPUT,   /* output parts, where that one part has a key. */
} term_kind;

typedef struct term term;
struct term {
  term_kind kind;
  position at;
  const char *text;
  double number;
  term *parts, *next;     /* The first of its parts, and the part after this one. */
  token key, label, code; /* Each with NULL text if absent. `key` is the NAME of `NAME = term`. */
};

/* Owns terms and their strings. */
typedef struct {
  GPtrArray *terms;
  GStringChunk *strings;
} syntax;

void syntax_init(syntax *self);
void syntax_clear(syntax *self);

/* Gives the first statement, which `next` links to the others, or NULL if the text has none. */
tfcap_status syntax_parse_statements(syntax *self, const char *text, const char *origin,
                                     term **out);
tfcap_status syntax_parse_term(syntax *self, scanner *input, term **out);

size_t term_count_parts(const term *self);
/* Whether the term is a number that is written as 0xRRGGBB. */
bool term_is_hex_color(const term *self);

/* These two walk the parts of a list. Any other term counts as a list of just itself. */
static inline const term *first_listed(const term *given) {
  return given->kind == TERM_LIST ? given->parts : given;
}
static inline const term *next_listed(const term *given, const term *part) {
  return given->kind == TERM_LIST ? part->next : NULL;
}
