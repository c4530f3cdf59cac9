/* Makes the plan that a filter's config asks for. */
#pragma once

#include "codegen/plan.h"

/* False under TFCAP_TUNED_KERNELS=0. */
bool planning_is_tuned(void);

/* After a failure too, `out` is for plan_clear. */
tfcap_status planning_make(plan *out, const tfcap_device *device, tfcap_program *program,
                           const tfcap_filter_config *config);

void planning_log(const plan *planned, unsigned depth);
