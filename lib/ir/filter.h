/* Multiplies separable filters. Two filters in a row can become one. Interpolating chroma before a
 * filter and averaging it afterwards are filters too. */
#pragma once

#include "ir/ir.h"

/* The op that applies one set of taps to `input`. */
op filter_op(const ir *self, int input, factor taps);

/* As filter_op, but if `input` is a filter too, the two are multiplied where that saves work. */
op filter_product(const ir *self, int input, factor taps);

/* Gives an op with the chroma of `input` on another grid. With `rewrites`, the change of grid is
 * moved back through linear stages and multiplied into the filters before them. */
int regrid_chroma(ir *self, int input, chroma_grid to, bool rewrites);
