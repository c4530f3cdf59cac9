/* The compiled functions of a plan's dispatches. */
#pragma once

#include "codegen/plan.h"

typedef struct {
  tfcap_device *device;
  const plan *plan;
  GPtrArray *modules;
  /* Indexed by dispatch, by whether the frames are aligned, and by entry. NULL for a kernel that
   * the dispatch lacks, or that no frame has needed yet. */
  tfcap_function *(*functions)[2][NUM_ENTRIES];
  foreign_loaded *foreign; /* By dispatch. */
  tfcap_function *fill;    /* From move.cuh, or NULL if no dispatch needs it. */
  tfcap_function *copy;    /* From copy.cuh, or NULL without `with_copy`. */
} plan_code;

tfcap_status plan_code_init(plan_code *self, tfcap_device *device, const plan *planned,
                            bool with_copy);
/* Gives a generated kernel's function. The variant for unaligned frames is compiled only when the
 * first such frame comes, because few streams have any. */
tfcap_status plan_code_choose(plan_code *self, int index, entry which, bool aligned,
                              tfcap_function **out);
void plan_code_clear(plan_code *self);
