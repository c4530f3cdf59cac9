/* Evaluates the directives of a stage file for one input. */
#pragma once

#include "ir/ir.h"

/* Checks the stage's rules, and gives the step its size or its array. Its inputs have their types. */
tfcap_status infer_stage(const ir *self, step *made);

/* Live values may move a Bayer picture by an odd number of pixels. This gives each step its new pattern,
 * and works out again the `let` values that may depend on that. */
void ir_follow_mosaic(ir *self);

/* Evaluates an expression of the step's stage file. */
tfcap_status step_evaluate(const ir *self, const step *of, const term *expression, double *out);
/* Works out its `let` values again. */
tfcap_status step_evaluate_lets(const ir *self, step *of);
