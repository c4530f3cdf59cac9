/* Lays out a dispatch's arguments, and declares them. runtime/arguments.c fills them in. */
#pragma once

#include "codegen/emitter.h"

/* Declares each stage's Params, and the one struct that a fused kernel takes. */
void emit_fused_args(const emitter *self);
/* Declares the Params of a stage that is a whole kernel, which takes its arguments one by one. */
void emit_whole_args(const emitter *self);
void lay_out_foreign_args(dispatch *which, const foreign *call);

/* Writes the parameter and the body of a fused kernel. The body calls `run` with `arguments`, in
 * which `a` names the Args. In a batch, each item has `layers` layers of the grid. */
void emit_entry_point(const emitter *self, int layers, const char *arguments);
