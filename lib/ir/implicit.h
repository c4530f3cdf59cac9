/* The steps that an output needs, and that no graph text names. */
#pragma once

#include "ir/ir.h"

/* Adds and infers those that lead from the picture `*last` to what is wanted, and moves `*last` on. */
tfcap_status add_implicit_steps(ir *self, const step **last);

/* Adds the step for the input's overlays, if it may have any. `*last` moves on to it from the input. */
tfcap_status add_overlays_step(ir *self, const step **last);
