/* From steps to ops: one for each pass of a stage, on each set of channels. */
#include "filter/plan/plan.h"

static int add_op(plan *self, op made) {
  made.kernel = made.buffer = NONE;
  g_array_append_val(self->ops, made);
  return (int)self->ops->len - 1;
}

/* An op that is in memory as a picture, with the values of op `index`. */
static int as_picture(plan *self, int index) {
  op source = *plan_op(self, index);
  if (source.kind == OP_UNPACK)
    index = add_op(self, (op){OP_COPY, source.step, 0, source.channels, 1, {index}});
  if (source.kind != OP_PREVIOUS) plan_op(self, index)->stored = true;
  return index;
}

static int as_previous(plan *self, int index) {
  index = as_picture(self, index);
  op *kept = plan_op(self, index);
  kept->kept = true;
  return add_op(self, (op){OP_PREVIOUS, kept->step, 0, kept->channels, 1, {index}});
}

static int lower_stage(plan *self, const step *lowered, channels which, const int *op_of_step) {
  const stage *def = lowered->node->stage;
  op made = {OP_STAGE, lowered, 0, which, def->num_inputs, .stored = def->kind == STAGE_KERNEL};
  for (int i = 0; i < def->num_inputs; i++) {
    made.inputs[i] = op_of_step[plan_step(self, lowered->node->inputs[i])->result];
    if (def->delayed[i]) made.inputs[i] = as_previous(self, made.inputs[i]);
    if (def->kind == STAGE_KERNEL) made.inputs[i] = as_picture(self, made.inputs[i]);
  }
  for (; made.pass < def->passes; made.pass++) made.inputs[0] = add_op(self, made);
  return made.inputs[0];
}

/* By step: whether the output comes from it. A skipped stage may leave its other inputs unused. */
static bool *needed_steps(const plan *self) {
  bool *needed = g_new0(bool, self->steps->len);
  needed[plan_step(self, self->program->output)->result] = true;
  for (int i = (int)self->steps->len - 1; i > 0; i--) {
    const node *each = plan_step(self, i)->node;
    for (int k = 0; needed[i] && k < each->stage->num_inputs; k++)
      needed[plan_step(self, each->inputs[k])->result] = true;
  }
  return needed;
}

static int lower_channels(plan *self, const bool *needed, channels which) {
  g_autofree int *op_of_step = g_new0(int, self->steps->len);
  op_of_step[0] = add_op(self, (op){OP_UNPACK, plan_step(self, 0), 0, which});
  for (int i = 1; i < (int)self->steps->len; i++)
    if (needed[i]) op_of_step[i] = lower_stage(self, plan_step(self, i), which, op_of_step);
  return op_of_step[plan_step(self, self->program->output)->result];
}

static bool can_work_on_planes(const plan *self, const bool *needed) {
  const media *in = &self->input, *out = &self->output;
  for (int i = 1; i < (int)self->steps->len; i++)
    if (needed[i] && !plan_step(self, i)->node->stage->on_planes) return false;
  return in->format->family == FAMILY_YUV && out->format && out->format->family == FAMILY_YUV &&
         in->info.matrix == out->info.matrix;
}

void plan_lower(plan *self) {
  g_autofree bool *needed = needed_steps(self);
  self->ops = g_array_new(FALSE, FALSE, sizeof(op));
  self->on_planes = can_work_on_planes(self, needed);
  self->outputs[0] = lower_channels(self, needed, self->on_planes ? CHANNELS_LUMA : CHANNELS_RGBA);
  self->outputs[1] = self->on_planes ? lower_channels(self, needed, CHANNELS_CHROMA) : NONE;
}
