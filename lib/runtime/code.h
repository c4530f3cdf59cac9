/* The compiled functions of a plan's dispatches. */
#pragma once

#include "codegen/plan.h"

typedef struct {
  tfcap_device *device;
  const plan *plan;
  GPtrArray *modules;
  /* By dispatch, and by whether they are for aligned frames. NULL for a kernel that it lacks, or that
   * no frame has needed yet. */
  tfcap_function *(*functions)[2][NUM_ENTRIES];
  foreign_loaded *foreign; /* By dispatch. */
  tfcap_function *fill;    /* Of move.cuh; NULL if no dispatch needs it. */
  tfcap_function *copy;    /* Of copy.cuh; NULL unless it is asked for. */
} plan_code;

tfcap_status plan_code_init(plan_code *self, tfcap_device *device, const plan *planned,
                            bool with_copy);
/* Gives a generated kernel's function. That for frames which are not aligned is compiled when the
 * first comes, because few streams have any. */
tfcap_status plan_code_choose(plan_code *self, int index, entry which, bool aligned,
                              tfcap_function **out);
void plan_code_clear(plan_code *self);
