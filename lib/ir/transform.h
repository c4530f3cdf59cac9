/* Where the input's pixels have gone in each step, as 3x3 matrices. */
#pragma once

#include "ir/ir.h"

/* Works out each step's origin from its values. */
void ir_trace_origins(ir *self);
/* The same for the steps before `end`, without their items, while later steps have no types yet. */
void ir_trace_before(const ir *self, const step *end);
/* How the step itself moves its first input. False if no matrix tells. */
bool step_transform(const ir *self, const step *moving, double out[9]);
/* Whether both are known, and have put the source's pixels in the same places. */
bool origins_lie_alike(const pixel_origin *a, const pixel_origin *b);
/* Whether it counts from an input, and not from a grid or a crop. */
bool origin_starts_at_input(const ir *self, const pixel_origin *origin);
/* The origin of an item of a part, in a result that is made from its whole and has the origin `after`. */
pixel_origin gathered_origin(const ir *self, const pixel_origin *after, const step *part, int item);
