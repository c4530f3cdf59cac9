/* How many floats each picture has in memory. kernel/stored.cuh has their layouts. */
#include "plan/plan.h"

enum { LUMA = 1, CHROMA = 2, OPAQUE = 3, ALL = 4 };

static bool is_opaque(const plan *self, const op *which, const bool *opaque) {
  if (which->kind == OP_UNPACK) return !format_read(self, which)->alpha;
  bool all = op_stage(which) ? op_stage(which)->opaque
                             : which->kind == OP_COPY || which->kind == OP_PREVIOUS;
  for (int i = 0; i < which->num_inputs; i++) all = all && opaque[which->inputs[i]];
  return all;
}

/* A whole kernel is promised all four, and a tap is quicker as one load than as three. */
static void serve_reader(const plan *self, op *reader) {
  bool whole = op_is(reader, STAGE_KERNEL);
  if (whole) reader->floats = ALL;
  for (int i = 0; (whole || op_is(reader, STAGE_SAMPLE)) && i < op_stage(reader)->num_inputs; i++) {
    op *input = op_writer(self, plan_op(self, reader->inputs[i]));
    if (whole || input->floats == OPAQUE) input->floats = ALL;
  }
}

void plan_count_floats(plan *self) {
  g_autofree bool *opaque = g_new0(bool, self->ops->len);
  for (int index = 0; index < (int)self->ops->len; index++) {
    op *each = plan_op(self, index);
    opaque[index] = is_opaque(self, each, opaque);
    each->floats = each->channels == CHANNELS_LUMA     ? LUMA
                   : each->channels == CHANNELS_CHROMA ? CHROMA
                   : opaque[index]                     ? OPAQUE
                                                       : ALL;
    serve_reader(self, each);
  }
  for (int index = 0; index < (int)self->ops->len; index++)
    plan_op(self, index)->floats = op_writer(self, plan_op(self, index))->floats;
}
