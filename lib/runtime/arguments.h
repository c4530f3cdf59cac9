/* Fills in the arguments of a generated dispatch for one frame. */
#pragma once

#include "runtime/bindings.h"

typedef struct {
  unsigned grids[NUM_ENTRIES][3]; /* One that starts with 0 has nothing to do. */
  bool aligned;                   /* All of the dispatch's frames are, as samples.cuh means it. */
} launch_needs;

/* Writes them for the frame or one field of it, and says how the kernels are to be launched. With
 * `keeps_common`, `out` has those of another item of this frame and field. Then it leaves what all items have
 * in common as it is, and does not count that for `aligned`. */
launch_needs write_arguments(const bindings *memory, const dispatch *which, field part,
                             bool keeps_common, char *out);

/* Whether two sets of arguments lead to the same tables of weights. */
bool same_weights(const plan *planned, const dispatch *which, const char *a, const char *b);

/* Whether it has work for the item that is being set up. One that is no batch always has. */
bool dispatch_has_item(const bindings *memory, const dispatch *which);
/* The fields that it works on in this launch, each by itself. It returns how many: 1 or 2. */
int dispatch_fields(const bindings *memory, const dispatch *which, field out[2]);
/* Whether it fills a ring whose entry may serve two launches, one for each field. */
bool dispatch_keeps_fields(const plan *planned, const dispatch *which);
/* Whether the launch before has filled that entry already. */
bool stores_same_again(const bindings *memory, const dispatch *which);
