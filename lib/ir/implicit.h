/* The steps that an output needs, and that no graph text names. */
#pragma once

#include "ir/ir.h"

/* Adds and infers those that lead from the picture `*last` to what is wanted, and moves `*last` on. */
tfcap_status add_implicit_steps(ir *self, tfcap_media *wanted, const step **last);

/* Adds the step for the input's overlays, if it may have any. */
tfcap_status add_overlays_step(ir *self);

/* Infers a step of `tonemap` that no text names, so that it gives this light. */
tfcap_status infer_tonemap(const ir *self, step *added, light wanted);
