/* Finds which words of a list C++ code uses, and how. It goes by the tokens alone. */
#pragma once

#include "base.h"

/* Bit i stands for word i of those that were asked about. */
typedef struct {
  guint64 called; /* The word stands before a `(`, and not after a type. */
  guint64 named;  /* The word stands elsewhere, so the code may declare it. */
} word_uses;

/* Adds the uses in `text` to `own`. Adds to `included` the uses in the headers that `text` includes
 * by their whole path, and in the headers that those include. A header that only the preprocessor
 * could find counts as naming every word. `words` ends with NULL, and has at most 64. */
void code_find_words(const char *text, const char *const *words, word_uses *own,
                     word_uses *included);
