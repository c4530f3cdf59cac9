/* The algebra of separable filters. Two in a row are one, and so is a filter with the interpolation
 * of chroma before it and the averaging of chroma after it. */
#pragma once

#include "ir/ir.h"

/* The op that applies one set of taps to `input`. */
op filter_op(const ir *self, int input, factor taps);

/* The same, but multiplied with `input` if that is a filter too and it saves work. */
op filter_product(const ir *self, int input, factor taps);

/* Gives an op with the chroma of `input` on another grid. If it `rewrites`, that moves back through
 * linear stages, to become a part of the filters there. */
int regrid_chroma(ir *self, int input, chroma_grid to, bool rewrites);
