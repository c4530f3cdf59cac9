/* Adds ops while steps are lowered, and drops those that turn out not to be needed. */
#pragma once

#include "ir/ir.h"

/* Gives its index. Without a grid, it has one sample for each pixel. */
int ir_add_op(ir *self, op made);

/* The same for one whose memory is a new port. */
int ir_add_port_op(ir *self, op made, tfcap_port_kind kind);

/* An op that is made from `input` and has the same channels, with one edge so far. */
op op_after(const ir *self, op_kind kind, const step *owner, int input, enum edge_kind reads);

static inline void op_add_edge(op *self, int input, enum edge_kind kind) {
  self->inputs[self->num_inputs++] = (edge){input, kind};
}

/* Keeps the ops that an output or an effect depends on. The indices of ops change. */
void ir_drop_unused(ir *self);
