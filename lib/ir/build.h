/* Adds ops while steps are lowered, and drops those that turn out not to be needed. */
#pragma once

#include "ir/ir.h"

/* Adds the op and returns its index. An op without a grid gets one sample for each pixel. */
int ir_add_op(ir *self, op made);

/* Adds an op whose memory is a new port, and returns the op's index. */
int ir_add_port_op(ir *self, op made, tfcap_port_kind kind);

/* Starts an op that reads `input` and has the same channels. The op is not added yet. */
op op_after(const ir *self, op_kind kind, const step *owner, int input, enum edge_kind reads);

static inline void op_add_edge(op *self, int input, enum edge_kind kind) {
  self->inputs[self->num_inputs++] = (edge){input, kind};
}

/* Keeps the ops that an output or an effect depends on. The indices of ops change. */
void ir_drop_unused(ir *self);
