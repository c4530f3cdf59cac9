/* Makes a dispatch for each op that has work of its own, with the ops that it computes or reads. */
#pragma once

#include "codegen/plan.h"

/* Replaces any dispatches that the plan has already. */
void plan_gather(plan *self);
