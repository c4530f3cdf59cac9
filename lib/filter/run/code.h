/* The functions of a plan's kernels. */
#pragma once

#include "filter/plan/plan.h"

typedef struct {
  GPtrArray *modules;
  tfcap_function **functions; /* By kernel; NULL for one that has none of its own. */
  tfcap_function *mover;      /* NULL if none needs it. */
} plan_code;

tfcap_status plan_code_init(plan_code *self, tfcap_device *device, const plan *planned);
void plan_code_clear(plan_code *self);

/* The source of move.cuh, to be freed. */
char *mover_source(void);
#define MOVER_NAME "tfcap_move"
