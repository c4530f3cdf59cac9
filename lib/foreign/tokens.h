/* Splits C++ text into tokens and preprocessor directives. Macros are not expanded, and the only
 * condition that is understood is `#if 0`. Scanning never fails. */
#pragma once

#include "base.h"

typedef struct {
  const char *text;
  size_t begin, end; /* Offsets in the text. */
  const char *file;  /* As the latest #line spelt it. */
  int line;
  /* For an opening bracket, the index of the token that closes it, or of the file's last token if
   * none does. For any other token, its own index. */
  guint last;
} token;

typedef struct {
  GPtrArray *words; /* Its tokens' texts after the #. */
  size_t begin, end;
  int next_line;
  guint next_token;
} directive;

typedef struct {
  GArray *code;       /* Of token. */
  GArray *directives; /* Of directive. */
  /* The index of the first bracket that is never closed, else the count of tokens. */
  guint unclosed;
  GStringChunk *texts;
} tokens;

tokens tokens_scan(const char *text);
void tokens_clear(tokens *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(tokens, tokens_clear)

/* An index past the end gives an empty token or word. */
const token *token_at(const tokens *self, guint index);
const char *directive_word(const directive *self, guint index);

/* `choices` are separated by spaces. */
bool is_one_of(const char *text, const char *choices);
bool token_is(const tokens *self, guint index, const char *choices);
bool directive_is(const directive *self, const char *choices);
bool is_identifier(const char *text);

/* The name between the quotes or angle brackets of an #include, else NULL. */
char *directive_header(const directive *self);

/* Writes spaces over a part of `text`, except for its line ends. */
void blank(char *text, size_t begin, size_t end);
