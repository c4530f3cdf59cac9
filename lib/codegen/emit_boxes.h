/* The kernels that decode and place boxes, and the phase that makes a crop. They are fixed files,
 * behind a few generated lines. */
#pragma once

#include "codegen/emitter.h"

/* For an OP_DECODE or an OP_PLACE. */
void emit_box_kernels(const emitter *self);

/* For a member that has shared memory for a crop. */
void emit_crop_type(const emitter *self, int index);
void emit_crop_phase(const emitter *self, int index);

/* How many of ViewLayout follow the DecodeLayout in the arguments of an OP_DECODE. */
int count_views(const ir *program, const step *decoder);
