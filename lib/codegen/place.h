/* Decides which ops go to device memory. Each of those ends a dispatch; the rest are fused. */
#pragma once

#include "codegen/plan.h"

/* Stores the ops that need it, and gives samplers their halos. An op that is already stored stays
 * stored. */
void plan_place(plan *self);

/* Whether computing the op reads its inputs at other places than its own, by sampling or under
 * taps. */
bool op_reads_apart(const op *self);

/* Whether an edge reads its input only at the place of the pixel that is being made. */
static inline bool edge_is_per_pixel(enum edge_kind kind) {
  return kind == EDGE_OWN || kind == EDGE_GATE;
}
