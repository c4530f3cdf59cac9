/* Writes the statements that compute a member for the patch or pixel `at`, into a variable named
 * `v` followed by the member's index. */
#pragma once

#include "codegen/emitter.h"

typedef enum {
  VALUES_ANYWHERE, /* Reads none of the block's tiles. */
  VALUES_IN_AREA,  /* Reads the tiles. */
  VALUES_OF_PHASE, /* Reads all tiles but the member's own, which it is filling. */
} value_source;

void emit_values(const emitter *self, int index, value_source from);

/* Returns a flag for each member up to `last`, which says whether emit_values gives it a variable.
 * The caller frees the array. */
bool *find_values(const emitter *self, int last, value_source from);

/* Whether a sampler in the member's phase reads a tile, so that neighbouring pixels share loads. */
bool reads_window(const emitter *self, int index);
