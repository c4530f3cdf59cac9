/* Where the input's pixels have gone in each step, as 3x3 matrices. */
#pragma once

#include "ir/ir.h"

/* Works out each step's origin from its values. */
void ir_trace_origins(ir *self);
/* The same for the steps before `end`, without their items, while later steps have no types yet. */
void ir_trace_before(const ir *self, const step *end);
/* How the step itself moves its first input. False if no matrix tells. */
bool step_transform(const ir *self, const step *moving, double out[9]);
/* Refuses regions that would not lie on what they mark. */
tfcap_status check_regions(const ir *self, const step *each);
/* The origin of an item of a part, in a result that is made from its whole and has the origin `after`. */
pixel_origin gathered_origin(const ir *self, const pixel_origin *after, const step *part, int item);
