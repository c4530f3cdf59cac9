#include "ir/lowering.h"

int as_picture(ir *self, int index, storage where) {
  const op *source = ir_op(self, index);
  if (source->kind == OP_PREVIOUS) return index;
  if (class_of(source)->is_reader)
    index = ir_add_op(self, op_after(self, OP_COPY, source->step, index, EDGE_OWN));
  if (ir_op(self, index)->storage != STORAGE_RING) ir_op(self, index)->storage = where;
  return index;
}

int add_reader(ir *self, const step *source, int data, channels which) {
  const media *read = ir_op(self, data)->data;
  op made = {
      read->format ? OP_UNPACK : OP_VIEW, source, 1, {{data, EDGE_MEMORY}}, .channels = which,
      .matrix = read->info.matrix};
  if (which == CHANNELS_CHROMA) made.grid = chroma_grid_of(read);
  return ir_add_op(self, made);
}

int as_colors(const lowering *self, const step *source) {
  const int *forms = forms_of(self, source);
  if (!stage_is(step_stage(source), STAGE_STATE)) return forms[FORM_COLORS];
  /* A state changes during a frame, so its colours are copied at this place in the text. */
  const int reader = add_reader(self->ir, source, forms[FORM_DATA], CHANNELS_RGBA);
  return as_picture(self->ir, reader, STORAGE_SCRATCH);
}
