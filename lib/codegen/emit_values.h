/* Writes the statements that compute a member for the patch or pixel `at`, as `v` and its index. */
#pragma once

#include "codegen/emitter.h"

typedef enum {
  VALUES_ANYWHERE, /* Without the block's tiles. */
  VALUES_IN_AREA,  /* With them. */
  VALUES_OF_PHASE, /* With all but the member's own, which this fills. */
} value_source;

void emit_values(const emitter *self, int index, value_source from);

/* By member up to `last`: whether those statements have a value for it. The caller frees the array. */
bool *find_values(const emitter *self, int last, value_source from);

/* Whether a sampler in the member's phase reads a tile, so that neighbouring pixels share loads. */
bool reads_window(const emitter *self, int index);
