/* What a keyword or macro tells about the declaration that it stands in. A macro has the flags of
 * all its definitions together. */
#pragma once

#include "foreign/tokens.h"

enum {
  SAYS_DEVICE = 1 << 0, /* Device code may use what is declared. */
  SAYS_KERNEL = 1 << 1,
  SAYS_CONST = 1 << 2,
  SAYS_TYPE = 1 << 3,
  SAYS_END = 1 << 4,   /* It holds a semicolon or a brace, and so whole declarations. */
  SAYS_SCOPE = 1 << 5, /* It opens a brace or closes one, as for a namespace. */
};

/* The table points into `file`. */
GHashTable *macros_collect(const tokens *file);

/* The words of all definitions of a macro, or NULL if `word` is not one. */
const GPtrArray *macro_words(GHashTable *macros, const char *word);
unsigned word_says(GHashTable *macros, const char *word);
