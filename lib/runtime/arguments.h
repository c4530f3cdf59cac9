/* Fills in the arguments of a generated dispatch for one frame. */
#pragma once

#include "runtime/bindings.h"

/* Writes them for the frame or one field of it, and gives the grid of each of the dispatch's kernels.
 * A grid that starts with 0 has nothing to do. */
void write_arguments(const bindings *memory, const dispatch *which, field part, char *out,
                     unsigned grids[NUM_ENTRIES][3]);

/* Whether two sets of arguments lead to the same tables of weights. */
bool same_weights(const plan *planned, const dispatch *which, const char *a, const char *b);
