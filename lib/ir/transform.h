/* Where the input's pixels have gone in each step, as 3x3 matrices. */
#pragma once

#include "ir/ir.h"

/* Works out each step's origin from its values. */
void ir_trace_origins(ir *self);
/* Works out the origins of the steps before `end`, but not those of their items. The later steps
 * need no types yet. */
void ir_trace_before(const ir *self, const step *end);
/* Gives the matrix by which this step alone moves its first input. Returns false if no matrix
 * describes the move. */
bool step_transform(const ir *self, const step *moving, double out[9]);
/* Whether both origins are placed, and put the source's pixels in the same places. */
bool origins_lie_alike(const pixel_origin *a, const pixel_origin *b);
/* Whether the origin starts from an input, and not from a grid or a crop. */
bool origin_starts_at_input(const ir *self, const pixel_origin *origin);
/* Traces one item of a batch through its gathering and on to a later result. `part` is the step
 * that gathers the item, and `after` is that result's origin. */
pixel_origin gathered_origin(const ir *self, const pixel_origin *after, const step *part, int item);
