#include "codegen/gather.h"

static void add_need(dispatch *self, int needed) {
  for (guint i = 0; i < self->needs->len; i++)
    if (int_at(self->needs, i) == needed) return;
  if (needed != NONE) g_array_append_val(self->needs, needed);
}

/* Adds the op and its inputs to the dispatch, and returns the op's member. Gates come first,
 * because a block may skip what they hide. The recursion is no deeper than a kernel has ops. */
static int gather(plan *self, int into, int index) {
  dispatch *made = plan_dispatch(self, into);
  for (int i = 0; i < count_members(made); i++)
    if (member_at(made, i)->op == index) return i;
  const op *gathered = plan_op(self, index);
  placement *place = placement_of(self, gathered);
  member own = {index,
                .computed = place->dispatch == into ||
                            (gathered->storage == STORAGE_INLINE && gathered->kind != OP_PREVIOUS)};
  const int gate = op_find_edge(gathered, EDGE_GATE);
  if (own.computed && gate != NONE) gather(self, into, gathered->inputs[gate].op);
  for (int i = 0; own.computed && i < gathered->num_inputs; i++)
    own.inputs[i] = gather(self, into, gathered->inputs[i].op);
  if (!own.computed && op_find_edge(gathered, EDGE_FEEDBACK) == NONE)
    add_need(made, placement_of(self, op_writer(self, gathered))->dispatch);
  if (gathered->storage == STORAGE_STATE) {
    add_need(made, place->last_user);
    place->last_user = into;
  }
  return (int)g_array_append_val(made->members, own)->len - 1;
}

static void dispatch_clear(void *data) {
  dispatch *self = data;
  g_array_unref(self->members);
  g_array_unref(self->needs);
  g_array_unref(self->arguments);
  for (int i = 0; i < NUM_ENTRIES; i++)
    g_free(self->kernels[i].text), g_free(self->kernels[i].name);
}

void plan_gather(plan *self) {
  if (self->dispatches) g_array_unref(self->dispatches);
  self->dispatches = g_array_new(FALSE, FALSE, sizeof(dispatch));
  g_array_set_clear_func(self->dispatches, dispatch_clear);
  for (int index = 0; index < (int)self->ir.ops->len; index++) {
    const op *root = plan_op(self, index);
    placement *place = placement_of(self, root);
    place->dispatch = place->last_user = NONE;
    if (root->storage == STORAGE_INLINE || class_of(root)->is_given) continue;
    const dispatch made = {g_array_new(FALSE, FALSE, sizeof(member)),
                           g_array_new(FALSE, FALSE, sizeof(int)),
                           .arguments = g_array_new(FALSE, FALSE, sizeof(kernel_argument))};
    place->dispatch = (int)g_array_append_val(self->dispatches, made)->len - 1;
    gather(self, place->dispatch, index);
    for (int i = 0; root->kind == OP_GATHER && i < index; i++)
      if (plan_op(self, i)->storage == STORAGE_PART && plan_op(self, i)->whole == index)
        add_need(plan_dispatch(self, place->dispatch), self->placements[i].dispatch);
  }
}
