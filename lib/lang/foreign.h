/* The names that the expressions of `kernel` and `capture` can use. */
#pragma once

#include "lang/stage.h"

/* What a name in such an expression stands for. */
typedef struct {
  enum {
    FOREIGN_WIDTH,
    FOREIGN_HEIGHT,
    FOREIGN_COUNT,
    FOREIGN_CHANNELS,
    FOREIGN_RATE,
    FOREIGN_BYTES,
    FOREIGN_PITCH,
    FOREIGN_FRAME,
    FOREIGN_TIME,
    FOREIGN_PARAM,
  } kind;
  int index; /* Of the buffer or the parameter. */
} foreign_name;
tfcap_status foreign_resolve(const stage *self, const term *name, foreign_name *out);

/* Checks the names in an expression, or in a list of up to `most`. `given` may be NULL. */
tfcap_status foreign_check(stage *self, const term *given, size_t most, bool for_launch);
