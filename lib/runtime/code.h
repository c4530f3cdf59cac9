/* The functions of a plan's kernels. */
#pragma once

#include "plan/plan.h"

typedef struct {
  GPtrArray *modules;
  tfcap_function **functions; /* By kernel; NULL for one that has none of its own. */
  tfcap_function *mover;      /* NULL if none needs it. */
  tfcap_function *ferry;      /* NULL unless it is asked for. */
} plan_code;

tfcap_status plan_code_init(plan_code *self, tfcap_device *device, const plan *planned,
                            bool with_ferry);
void plan_code_clear(plan_code *self);

/* The source of kernel/NAME.cuh, whose kernel is tfcap_NAME. To be freed. */
char *fixed_source(const char *name);
