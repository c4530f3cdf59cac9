/* Tokens of the graph text and of stage directives. */
#pragma once

#include "files/position.h"

typedef enum {
  TOKEN_END,
  TOKEN_LINE_END, /* A line end that ends a statement: one outside brackets and not beside `|`. */
  TOKEN_NUMBER,
  TOKEN_STRING,
  TOKEN_NAME, /* May hold dots, as in.width does. */
  TOKEN_CODE, /* What is between braces, scanned as C. */
  TOKEN_SYMBOL,
} token_kind;

typedef struct {
  token_kind kind;
  position at;
  const char *text; /* Without quotes or braces. */
  double number;
} token;

typedef struct {
  const char *next;
  position at;
  int open_brackets;
  GStringChunk *strings; /* Holds the tokens' text. */
  token token;           /* The present token. */
  const char *comment;   /* The text after the latest `#`. */
} scanner;

/* `text` is valid UTF-8. */
tfcap_status scanner_start(scanner *self, const char *text, position at, GStringChunk *strings);
tfcap_status scanner_advance(scanner *self);

/* Whether the present token is this symbol or name. */
bool scanner_sees(const scanner *self, const char *text);
/* Steps over the present token if it is this symbol or name, and fails otherwise. */
tfcap_status scanner_expect(scanner *self, const char *text);
tfcap_status scanner_take_name(scanner *self, const char *what, const char **out);
/* Fails with "expected WHAT, but found ...". */
tfcap_status scanner_unexpected(const scanner *self, const char *what);
