/* Fills in the arguments of a generated dispatch for one frame. */
#pragma once

#include "runtime/bindings.h"

typedef struct {
  unsigned grids[NUM_ENTRIES][3]; /* One that starts with 0 has nothing to do. */
  bool aligned;                   /* All of the dispatch's frames are, as samples.cuh means it. */
} launch_needs;

/* Writes them for the frame or one field of it, and says how the kernels are to be launched. */
launch_needs write_arguments(const bindings *memory, const dispatch *which, field part, char *out);

/* Whether two sets of arguments lead to the same tables of weights. */
bool same_weights(const plan *planned, const dispatch *which, const char *a, const char *b);
