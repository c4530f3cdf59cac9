/* Writes the statements that compute a member for the patch or pixel `at`, as `v` and its index. */
#pragma once

#include "codegen/emitter.h"

typedef enum {
  VALUES_ANYWHERE, /* Without the block's tiles. */
  VALUES_IN_AREA,  /* With them. */
  VALUES_OF_PHASE, /* With all but the member's own, which this fills. */
} value_source;

void emit_values(const emitter *self, int index, value_source from);

/* What the statements of a member's phase do. */
typedef struct {
  bool reads_window; /* A sampler reads a tile, so neighbouring pixels can share their loads. */
  bool reads_frame;  /* They read a frame's samples, whose rows may not be aligned. */
} phase_traits;

phase_traits traits_of_phase(const emitter *self, int index);
