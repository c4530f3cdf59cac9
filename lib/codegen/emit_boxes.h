/* The kernels that decode and place boxes. They are fixed files, behind a few generated lines. */
#pragma once

#include "codegen/emitter.h"

/* For an OP_DECODE or an OP_PLACE. */
void emit_box_kernels(const emitter *self);

/* How many of ViewLayout follow the DecodeLayout in the arguments of an OP_DECODE. */
int count_views(const ir *program, const step *decoder);
