#include "ir/build.h"

int ir_add_op(ir *self, op made) {
  if (!made.grid.sub[0]) made.grid = FULL_GRID;
  g_array_append_val(self->ops, made);
  return (int)self->ops->len - 1;
}

int ir_add_port_op(ir *self, op made, tfcap_port_kind kind) {
  made.storage = STORAGE_PORT;
  made.port = (int)self->ports->len;
  ir_add_port(self, kind, made.step, NONE);
  return ir_add_op(self, made);
}

op op_after(const ir *self, op_kind kind, const step *owner, int input, enum edge_kind reads) {
  const op *source = ir_op(self, input);
  return (op){kind,
              owner,
              1,
              {{input, reads}},
              .channels = source->channels,
              .grid = source->grid,
              .matrix = source->matrix};
}

static bool is_goal(const ir *self, const op *each) {
  if (each->storage == STORAGE_PORT && ir_port(self, each->port)->kind != TFCAP_PORT_EXTRA &&
      ir_port(self, each->port)->kind != TFCAP_PORT_REGIONS)
    return true;
  return each->kind == OP_FOREIGN && node_has_effect(each->step->node);
}

/* Tells for each op whether an output or a side effect depends on it. */
static bool *find_used(const ir *self) {
  bool *used = g_new0(bool, self->ops->len);
  for (int i = (int)self->ops->len - 1, next = 0; i >= 0; i = next) {
    const op *each = ir_op(self, i);
    used[i] =
        used[i] || is_goal(self, each) || (each->storage == STORAGE_PART && used[each->whole]);
    next = i - 1;
    for (int k = 0; used[i] && k < each->num_inputs; k++) {
      const int input = each->inputs[k].op;
      /* A fed-back input may come later, so the walk returns to it. */
      if (!used[input]) next = MAX(next, input);
      used[input] = true;
    }
  }
  return used;
}

void ir_drop_unused(ir *self) {
  const int count = (int)self->ops->len;
  g_autofree bool *used = find_used(self);
  g_autofree int *moved_to = g_new0(int, self->ops->len);
  int kept = 0;
  for (int i = 0; i < count; i++)
    if (used[i]) *ir_op(self, moved_to[i] = kept++) = *ir_op(self, i);
  g_array_set_size(self->ops, (guint)kept);
  for (int i = 0; i < kept; i++) {
    op *each = ir_op(self, i);
    if (each->storage == STORAGE_PART) each->whole = moved_to[each->whole];
    for (int k = 0; k < each->num_inputs; k++) each->inputs[k].op = moved_to[each->inputs[k].op];
  }
}
