/* From steps to ops. */
#pragma once

#include "ir/ir.h"

/* Adds the ops for the outputs that are used, and for the steps that have effects. With `rewrites`,
 * linear stages stay on the planes of Y'CbCr and filters are multiplied, which changes no pixel. */
void ir_lower(ir *self, bool rewrites);
