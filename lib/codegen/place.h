/* Decides which ops go to device memory. Each of those ends a dispatch; the rest are fused. */
#pragma once

#include "codegen/plan.h"

/* Stores the ops that need it, and gives samplers their halos. Ops that are stored stay so. */
void plan_place(plan *self);

/* Whether an op that is computed reads other places than its own, or through tables. */
bool op_reads_apart(const op *self);
