/* Writes the kernels of a fused dispatch, after its members. */
#pragma once

#include "codegen/emitter.h"

/* Each kernel becomes one of the dispatch's `kernels`, and starts with the text written so far. */
void emit_kernels(const emitter *self);
