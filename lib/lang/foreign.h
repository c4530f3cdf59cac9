/* One use of `kernel` or `capture`: code that was written without tfcap in mind. */
#pragma once

#include "lang/stage.h"

/* In which it gets pictures, unless it says otherwise. */
#define FOREIGN_FORMAT "RGBA"

/* Its buffers are numbered as its inputs are, and this is its output. */
enum { FOREIGN_OUT = MAX_INPUTS, MAX_ARGUMENTS = 256 };

typedef struct {
  const char *name;
  size_t bytes;
  bool is_float;
  double min, max;
} scalar_type;

typedef struct {
  const scalar_type *type; /* NULL for a buffer. */
  int index;               /* Of the buffer or the live parameter; -1 for expressions. */
  const term *term;
} argument;

struct foreign {
  foreign_code code;

  const char *format, *output; /* Each a pixel format, an array type or NULL. */
  size_t count;                /* That its first input must have, or 0. */
  const term *shape;           /* The first of its output's dimensions, or NULL. */
  const term *size, *grid, *block, *shared;

  GArray *arguments;
  bool writes;                    /* It has an output. Otherwise it passes its input on. */
  bool in_place;                  /* Its output starts as a copy of its input, not as zeros. */
  bool any_pitch[MAX_INPUTS + 1]; /* It is told that buffer's pitch. */
};

/* What a name in its expressions stands for. */
typedef struct {
  enum {
    FOREIGN_WIDTH,
    FOREIGN_HEIGHT,
    FOREIGN_COUNT,
    FOREIGN_CHANNELS,
    FOREIGN_RATE,
    FOREIGN_BYTES,
    FOREIGN_PITCH, /* From here on they are known only for a launch. */
    FOREIGN_FRAME,
    FOREIGN_TIME,
    FOREIGN_PARAM,
  } kind;
  int index; /* Of the buffer or the parameter. */
} foreign_name;
tfcap_status foreign_resolve(const stage *self, const term *name, foreign_name *out);

/* Checks the names in an expression, or in a list of up to `most`. `given` may be NULL. */
tfcap_status foreign_check(stage *self, const term *given, size_t most, bool for_launch);

/* The first of the expressions that `given` is or lists. */
static inline const term *first_listed(const term *given) {
  return given->kind == TERM_LIST ? given->parts : given;
}
static inline const term *next_listed(const term *given, const term *part) {
  return given->kind == TERM_LIST ? part->next : NULL;
}

const scalar_type *scalar_type_find(const char *name);
/* Rounds down to a whole type. Fails if the number does not fit. */
tfcap_status scalar_write(const scalar_type *type, double number, void *out);
