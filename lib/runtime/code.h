/* The compiled functions of a plan's dispatches. */
#pragma once

#include "codegen/plan.h"

typedef struct {
  GPtrArray *modules;
  tfcap_function *(*functions)[NUM_ENTRIES]; /* By dispatch; NULL for a kernel that it lacks. */
  tfcap_function *fill;                      /* Of move.cuh; NULL if no dispatch needs it. */
  tfcap_function *copy;                      /* Of copy.cuh; NULL unless it is asked for. */
} plan_code;

tfcap_status plan_code_init(plan_code *self, tfcap_device *device, const plan *planned,
                            bool with_copy);
void plan_code_clear(plan_code *self);
