/* Finds the rows of an input that can affect a result, so that only those are uploaded. The kernels
 * still make whole pictures, whose other rows then come from stale samples and are never read. */
#pragma once

#include "ir/ir.h"

/* Works out each input port's `rows` from the ops and the steps' values. */
void ir_find_rows(ir *self);
