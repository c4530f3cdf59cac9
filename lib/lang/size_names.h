/* The names that the arguments of stages can use: `width` and `height` of the stage's first input,
 * and NAME.width and NAME.height of `in` or a named result. */
#pragma once

#include "lang/program.h"

/* One side of one node's picture. */
typedef struct {
  int node;
  int axis; /* 0 is the width, and 1 the height. */
} size_name;

/* Whether the name is spelt like a size. The result that it names may still not exist. */
bool looks_like_size(const term *name);

/* Resolves a name in an argument of `user`, whose inputs are bound. */
tfcap_status size_resolve(const tfcap_program *program, const node *user, const term *name,
                          size_name *out);
