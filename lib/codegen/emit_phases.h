/* Writes the kernels of a fused dispatch, after its members. */
#pragma once

#include "codegen/emitter.h"

/* Also names them in the dispatch's `entries`. */
void emit_kernels(const emitter *self);
