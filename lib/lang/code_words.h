/* Which of some words C++ code uses, and how. It goes by the tokens alone. */
#pragma once

#include "base.h"

/* Bit i stands for word i of those that were asked about. */
typedef struct {
  guint64 called; /* It stands before arguments, and not after a type. */
  guint64 named;  /* It stands elsewhere, so the code may declare it. */
} word_uses;

/* `words` ends with NULL, and has at most 64. These add the uses in `text` to `own`, and to
 * `included` those in the headers that it includes by their whole path, and in theirs. A header that
 * only the preprocessor could find counts as naming every word. */
void code_find_words(const char *text, const char *const *words, word_uses *own,
                     word_uses *included);
