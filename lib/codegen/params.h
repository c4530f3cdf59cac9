/* A stage's Params struct. One walk gives both its declaration and its bytes, so they agree. */
#pragma once

#include "codegen/kernel/layout.h"
#include "ir/op.h"

/* The device memory that parameters point to. */
typedef struct {
  GHashTable *tables; /* The device's copy of each GBytes. */
  RegionsLayout regions;
} param_memory;

/* `of` is the step of the op `user`, or of one of its factors. Gives the size of the struct. */
size_t params_declare(const op *user, const step *of, GString *text);
void params_write(const op *user, const step *of, const param_memory *memory, char *out);
/* Writes only the `let` values, which come first, and leaves the rest as it is. */
void params_write_lets(const step *of, char *out);
