/* Decides which ops are stored. Each of those ends a kernel, and the rest are inlined. */
#include "plan/plan.h"

/* Compile time takes off beyond this. */
enum { MAX_FUSED_STAGES = 16 };

/* Of an op with all that is inlined into it. */
typedef struct {
  int uses, stages;
  bool samples;
} cost;

static bool inlined(const op *self) { return self->kind == OP_STAGE && !self->stored; }

static cost total_cost(const plan *self, const op *user, const cost *costs, int *heaviest) {
  cost total = {0, 1, op_is(user, STAGE_SAMPLE)};
  for (int i = 0; i < user->num_inputs; i++) {
    const cost *input = &costs[user->inputs[i]];
    if (!inlined(plan_op(self, user->inputs[i]))) continue;
    if (total.stages == 1 || input->stages > costs[*heaviest].stages) *heaviest = user->inputs[i];
    total.stages += input->stages;
    total.samples = total.samples || input->samples;
  }
  return total;
}

static void choose_stored(plan *self, bool fuse) {
  g_autofree cost *costs = g_new0(cost, self->ops->len);
  for (int index = 0; index < (int)self->ops->len; index++)
    for (int i = 0; i < plan_op(self, index)->num_inputs; i++)
      costs[plan_op(self, index)->inputs[i]].uses++;

  for (int index = 0; index < (int)self->ops->len; index++) {
    const op *user = plan_op(self, index);
    bool packs = user->kind == OP_PACK; /* It is no stage, so it always joins the one before. */
    /* Inlining a shared input would compute it twice, and a sampler in a sampler once a tap. */
    for (int i = 0; i < user->num_inputs; i++) {
      op *input = plan_op(self, user->inputs[i]);
      const cost *its = &costs[user->inputs[i]];
      if (inlined(input) &&
          ((!fuse && !packs) || its->uses > 1 || (its->samples && op_is(user, STAGE_SAMPLE))))
        input->stored = true;
    }
    int heaviest = 0;
    cost total;
    while ((total = total_cost(self, user, costs, &heaviest)).stages > MAX_FUSED_STAGES && !packs)
      plan_op(self, heaviest)->stored = true;
    total.uses = costs[index].uses;
    costs[index] = total;
    /* Moving chroma to another grid samples it. */
    if (packs && user->num_inputs == 2 && costs[user->inputs[1]].samples &&
        !plan_same_chroma_grid(self))
      plan_op(self, user->inputs[1])->stored = true;
  }
}

static void add_once(GArray *ints, int item) {
  for (guint i = 0; i < ints->len; i++)
    if (int_at(ints, i) == item) return;
  g_array_append_val(ints, item);
}

/* Recurses no deeper than a kernel has stages. */
static void gather(plan *self, int into, int index) {
  op *gathered = plan_op(self, index);
  kernel *made = plan_kernel(self, into);
  if (kernel_computes(into, gathered))
    for (int i = 0; i < gathered->num_inputs; i++) gather(self, into, gathered->inputs[i]);
  else if (gathered->kind == OP_PREVIOUS)
    add_once(made->needs, plan_op(self, gathered->inputs[0])->kernel);
  else if (gathered->stored)
    add_once(made->needs, gathered->kernel);
  if (gathered->kind == OP_STATE) {
    if (gathered->last_user != NONE && gathered->last_user != into)
      add_once(made->needs, gathered->last_user);
    gathered->last_user = into;
  }
  add_once(made->ops, index);
}

static void add_kernel(plan *self, int root) {
  int index = (int)self->kernels->len;
  kernel made = {root, g_array_new(FALSE, FALSE, sizeof(int)),
                 g_array_new(FALSE, FALSE, sizeof(int)),
                 .pieces = g_array_new(FALSE, FALSE, sizeof(piece))};
  g_array_append_val(self->kernels, made);
  plan_op(self, root)->kernel = index;
  /* Packing on the planes goes by the input's chroma grid. */
  if (plan_op(self, root)->kind == OP_PACK && plan_op(self, root)->num_inputs == 2)
    gather(self, index, INPUT_OP);
  gather(self, index, root);
}

static void kernel_clear(void *data) {
  kernel *self = data;
  g_array_unref(self->ops);
  g_array_unref(self->needs);
  g_array_unref(self->pieces);
  g_free(self->source);
  g_free(self->name);
}

void plan_fuse(plan *self, bool fuse) {
  choose_stored(self, fuse);
  self->kernels = g_array_new(FALSE, FALSE, sizeof(kernel));
  g_array_set_clear_func(self->kernels, kernel_clear);
  for (int index = 0; index < (int)self->ops->len; index++)
    if (plan_op(self, index)->stored) add_kernel(self, index);
}
