/* Infers the type of a step from the directives of its stage file. */
#pragma once

#include "ir/ir.h"

/* Checks the stage's rules, and gives the step its size or its array. The step's inputs must have
 * their types. */
tfcap_status infer_stage(const ir *self, step *made);

/* Live values may move a Bayer picture by an odd number of pixels. This gives each step its new
 * pattern, and works out again the `let` values that may depend on that. */
void ir_follow_mosaic(ir *self);
