/* Makes the plan that a filter's config asks for. */
#pragma once

#include "codegen/plan.h"

/* Whether to use tuned kernels, which TFCAP_TUNED_KERNELS=0 switches off. */
bool planning_is_tuned(void);

/* The caller has to call plan_clear on `out`, even after a failure. */
tfcap_status planning_make(plan *out, const tfcap_device *device, tfcap_program *program,
                           const tfcap_filter_config *config);

void planning_log(const plan *planned, unsigned depth);
