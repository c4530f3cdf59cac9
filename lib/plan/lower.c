/* From steps to ops: one for each pass of a stage, on each set of channels, and those that turn
 * colours into data and back. */
#include "plan/plan.h"

/* One walk over the steps. */
typedef struct {
  plan *plan;
  channels channels;
  int *ops, *colors; /* By step: its op, and the op that reads that as colours. 0 for none yet. */
} lowering;

static int add_op(plan *self, op made) {
  made.kernel = made.last_user = made.buffer = NONE;
  g_array_append_val(self->ops, made);
  return (int)self->ops->len - 1;
}

/* An op that is in memory as a picture, with the values of op `index`. */
static int as_picture(plan *self, int index) {
  op source = *plan_op(self, index);
  if (source.kind == OP_UNPACK || source.kind == OP_VIEW)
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

static int as_colors(const lowering *self, const step *source) {
  int index = self->ops[source->result], *colors = &self->colors[source->result];
  op read = *plan_op(self->plan, index);
  if (!read.data) return index;
  op reader = {read.data->format ? OP_UNPACK : OP_VIEW, source, 0, self->channels, 1, {index}};
  /* A state changes, so it is read at this place in the text. */
  if (read.kind == OP_STATE) return as_picture(self->plan, add_op(self->plan, reader));
  if (!*colors) *colors = add_op(self->plan, reader);
  return *colors;
}

static int lower_stage(const lowering *self, const step *lowered) {
  const stage *def = lowered->node->stage;
  op made = {OP_STAGE,
             lowered,
             0,
             self->channels,
             def->num_inputs,
             .data = def->array ? &lowered->data : NULL,
             .stored = def->kind == STAGE_KERNEL || def->array};
  for (int i = 0; i < def->num_inputs; i++) {
    made.inputs[i] = as_colors(self, step_input(self->plan, lowered, i));
    if (def->delayed[i]) made.inputs[i] = as_previous(self->plan, made.inputs[i]);
    if (def->kind == STAGE_KERNEL) made.inputs[i] = as_picture(self->plan, made.inputs[i]);
  }
  if (stage_find_regions(def) >= 0)
    made.inputs[made.num_inputs++] = add_op(self->plan, (op){OP_UPLOAD, lowered, .stored = true});
  for (; made.pass < def->passes; made.pass++) made.inputs[0] = add_op(self->plan, made);
  return made.inputs[0];
}

/* A kernel that is told only some pitches may well use one for all of its pictures. */
static bool takes_padding(const step *taker) {
  const stage *def = taker->node->stage;
  for (int i = 0; i < def->num_inputs; i++)
    if (taker->taken[i].format && !def->call->any_pitch[i]) return false;
  return !def->call->in_place && (!taker->data.format || def->call->any_pitch[FOREIGN_OUT]);
}

static int foreign_input(const lowering *self, const step *taker, int which) {
  const stage *def = taker->node->stage;
  const step *source = step_input(self->plan, taker, which);
  const media *taken = taker->taken[which].format ? &taker->taken[which] : &source->data;
  int index = self->ops[source->result];
  if (!media_same_coding(taken, &source->data))
    return add_op(self->plan,
                  (op){OP_PACK, source, .num_inputs = 1, {as_colors(self, source)}, taken, true});
  /* The frame's own memory is laid out as the caller likes, and is another for each frame. */
  if (index != INPUT_OP) return index;
  return add_op(self->plan, (op){OP_MOVE,
                                 source,
                                 .num_inputs = 1,
                                 {index},
                                 &source->data,
                                 true,
                                 .may_borrow = def->kind != STAGE_CAPTURE,
                                 .any_pitch = takes_padding(taker)});
}

static int lower_foreign(const lowering *self, const step *lowered) {
  const stage *def = lowered->node->stage;
  op made = {OP_FOREIGN, lowered, .num_inputs = def->num_inputs,
             .data = def->call->writes ? &lowered->data : NULL, .stored = true};
  for (int i = 0; i < def->num_inputs; i++) made.inputs[i] = foreign_input(self, lowered, i);
  return add_op(self->plan, made);
}

static int lower_step(const lowering *self, const step *lowered) {
  const stage *def = lowered->node->stage;
  switch (def->kind) {
  case STAGE_FOREIGN:
  case STAGE_CAPTURE: return lower_foreign(self, lowered);
  case STAGE_REPORT:
    return add_op(
        self->plan,
        (op){OP_REPORT, lowered, .num_inputs = 1, {self->ops[lowered->result]}, .stored = true});
  case STAGE_LOAD: return add_op(self->plan, (op){OP_TABLE, lowered, .data = &lowered->data});
  case STAGE_STATE:
    return add_op(self->plan, (op){OP_STATE, lowered, .data = &lowered->data, true});
  case STAGE_EXTRA:
    return add_op(self->plan, (op){OP_UPLOAD, lowered, .data = &lowered->data, true});
  default: return lower_stage(self, lowered);
  }
}

typedef enum { FOR_OUTPUT = 1, FOR_EFFECTS = 2 } purpose;

/* By step: whether it serves a purpose. A skipped stage may leave its other inputs unused. */
static bool *needed_steps(const plan *self, unsigned purposes) {
  bool *needed = g_new0(bool, self->steps->len);
  needed[plan_result(self)->result] = purposes & FOR_OUTPUT;
  for (int i = (int)self->steps->len - 1; i > 0; i--) {
    const step *each = plan_step(self, i);
    needed[i] = needed[i] || (purposes & FOR_EFFECTS && node_has_effect(each->node));
    for (int k = 0; needed[i] && k < each->node->stage->num_inputs; k++)
      needed[step_input(self, each, k)->result] = true;
  }
  return needed;
}

/* Returns the op of the output, if that is a purpose: as data if that needs no conversion. */
static int lower_steps(plan *self, unsigned purposes, channels which) {
  g_autofree bool *needed = needed_steps(self, purposes);
  g_autofree int *ops = g_new0(int, self->steps->len), *colors = g_new0(int, self->steps->len);
  lowering walk = {self, which, ops, colors};
  for (int i = 1; i < (int)self->steps->len; i++)
    if (needed[i]) ops[i] = lower_step(&walk, plan_step(self, i));
  const step *last = plan_result(self);
  if (!(purposes & FOR_OUTPUT)) return NONE;
  bool as_it_is =
      !self->output.format || (last->result != 0 && media_same_coding(&last->data, &self->output));
  return as_it_is ? ops[last->result] : as_colors(&walk, last);
}

static bool can_work_on_planes(const plan *self) {
  g_autofree bool *needed = needed_steps(self, FOR_OUTPUT);
  const pixel_format *in = self->input.format, *out = self->output.format;
  for (int i = 1; i < (int)self->steps->len; i++)
    if (needed[i] && !plan_step(self, i)->node->stage->on_planes) return false;
  return in && in->family == FAMILY_YUV && out && out->family == FAMILY_YUV &&
         self->input.info.matrix == self->output.info.matrix;
}

static void lower_output(plan *self) {
  bool on_planes = can_work_on_planes(self);
  op last = {OP_PACK,
             plan_result(self),
             0,
             on_planes ? CHANNELS_LUMA : CHANNELS_RGBA,
             on_planes ? 2 : 1,
             .data = &self->output,
             .stored = true,
             .is_output = true};
  if (on_planes) lower_steps(self, FOR_EFFECTS, CHANNELS_RGBA);
  last.inputs[0] =
      lower_steps(self, on_planes ? FOR_OUTPUT : FOR_OUTPUT | FOR_EFFECTS, last.channels);
  if (on_planes) last.inputs[1] = lower_steps(self, FOR_OUTPUT, CHANNELS_CHROMA);

  op *result = plan_op(self, last.inputs[0]);
  if (result->data && result->kind == OP_STAGE) {
    result->is_output = true;
    return;
  }
  if (result->data) last.kind = OP_MOVE;
  if (result->kind == OP_FOREIGN) {
    const stage *def = result->step->node->stage;
    /* Other foreign code that reads it is not told the pitch, and a `capture` keeps the address. */
    bool read = false;
    for (int i = last.inputs[0] + 1; i < (int)self->ops->len; i++)
      read = read || plan_op(self, i)->kind == OP_FOREIGN;
    result->may_borrow = def->kind != STAGE_CAPTURE && !read;
    result->any_pitch = takes_padding(result->step);
  }
  add_op(self, last);
}

void plan_lower(plan *self) {
  self->ops = g_array_new(FALSE, FALSE, sizeof(op));
  add_op(self, (op){OP_INPUT, plan_step(self, 0), .data = &plan_step(self, 0)->data});
  if (self->reports_only)
    lower_steps(self, FOR_EFFECTS, CHANNELS_RGBA);
  else
    lower_output(self);
}
