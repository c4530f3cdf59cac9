/* Writes the kernels of a fused dispatch, after its members. */
#pragma once

#include "codegen/emitter.h"

/* Each becomes one of the dispatch's `kernels`, after the text so far. */
void emit_kernels(const emitter *self);
