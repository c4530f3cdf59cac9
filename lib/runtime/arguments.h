/* Fills in the arguments of a generated dispatch for one frame. */
#pragma once

#include "runtime/bindings.h"

typedef struct {
  unsigned grids[NUM_ENTRIES][3]; /* By kernel. A kernel whose grid starts with 0 has no work. */
  bool aligned; /* All frames that the dispatch uses are aligned as samples.cuh needs. */
} launch_needs;

/* Writes the arguments for the frame or for one field of it, and says how the kernels are to be
 * launched. Pass `keeps_common` if `out` still holds the arguments of another item of this frame
 * and field. Those that all items share are then not written again, and do not count towards
 * `aligned`. */
launch_needs write_arguments(const bindings *memory, const dispatch *which, field part,
                             bool keeps_common, char *out);

/* Whether two sets of arguments lead to the same tables of weights. */
bool same_weights(const plan *planned, const dispatch *which, const char *a, const char *b);

/* Whether the dispatch has work for the item that is being set up. Without a batch, it always
 * has. */
bool dispatch_has_item(const bindings *memory, const dispatch *which);
/* Lists the fields that the dispatch works on in this launch, and returns how many: 1 or 2. A whole
 * frame is listed as FIELD_NONE. */
int dispatch_fields(const bindings *memory, const dispatch *which, field out[2]);
/* Whether the dispatch fills a ring whose entry may serve two launches, one for each field. */
bool dispatch_keeps_fields(const plan *planned, const dispatch *which);
/* Whether the dispatch fills such a ring, and the launch before has already filled this entry. */
bool stores_same_again(const bindings *memory, const dispatch *which);
