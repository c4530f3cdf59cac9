/* Finds a stage's function in its code, to tell which kind of stage it was written for. It goes by
 * the tokens alone, so it only serves to explain an error of the compiler's. */
#pragma once

#include "base.h"

typedef struct {
  int line;
  const char *kind; /* As `//!kind` spells it. */
  int arguments;
} code_function;

/* Returns false unless the code defines exactly one function of that name, and its parameters fit
 * some kind of stage. */
bool code_find_function(const char *text, const char *name, code_function *out);
