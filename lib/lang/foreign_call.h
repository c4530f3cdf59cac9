/* One use of `kernel`, `capture` or `model`: code that was written without tfcap in mind. */
#pragma once

#include "foreign/foreign.h"
#include "lang/limits.h"
#include "lang/scalar.h"
#include "lang/syntax.h"

/* The format in which foreign code gets pictures, unless the call names another. */
#define FOREIGN_FORMAT "RGBA"

/* The call's buffers have the indices of its inputs. This index stands for its output. */
enum { FOREIGN_OUT = MAX_INPUTS };

typedef struct {
  const scalar_type *type; /* NULL for a buffer. */
  int index;               /* Of the buffer or the live parameter; -1 for expressions. */
  const term *term;
} argument;

typedef struct {
  foreign_code code;

  const char *format, *output; /* Each a pixel format, an array type or NULL. */
  size_t count;                /* How many elements the first input must have, or 0. */
  const term *shape;           /* The first of the output's dimensions, or NULL. */
  const term *outputs;         /* The first of the listed output arrays, or NULL. */
  const term *size, *grid, *block, *shared;

  GArray *arguments;
  bool writes;                    /* The code has an output. Otherwise its input is passed on. */
  bool in_place;                  /* Its output starts as a copy of its input, not as zeros. */
  bool any_pitch[MAX_INPUTS + 1]; /* By buffer: the code is told the buffer's pitch. */
} foreign;

/* Whether the call's outputs are tensors that `m.NAME` can pick from. `self` may be NULL. */
static inline bool foreign_has_tensors(const foreign *self) {
  return self && (self->code.model || self->outputs);
}

foreign *foreign_call_new(void);
/* `self` may be NULL. */
void foreign_call_free(foreign *self);
