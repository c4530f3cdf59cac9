#include "ir/op.h"

#define GENERATED .is_generated = true, .has_code = true

static const op_class classes[NUM_OP_KINDS] = {
    [OP_INPUT] = {"in", .is_given = true},
    [OP_TABLE] = {.is_given = true},
    [OP_UNPACK] = {"unpack", .is_reader = true, GENERATED, .alpha = ALPHA_OF_FORMAT},
    [OP_VIEW] = {"view", .is_reader = true, GENERATED},
    [OP_PREVIOUS] = {"previous", .is_reader = true, .alpha = ALPHA_OF_INPUTS},
    [OP_RECALL] = {"recall", GENERATED, .alpha = ALPHA_OF_INPUTS},
    [OP_COPY] = {"keep", GENERATED, .alpha = ALPHA_OF_INPUTS},
    [OP_MERGE] = {"merge", GENERATED, .alpha = ALPHA_OF_INPUTS},
    [OP_PIXEL] = {.runs_stage = true, GENERATED, .alpha = ALPHA_OF_STAGE},
    [OP_SAMPLE] = {.runs_stage = true, GENERATED, .alpha = ALPHA_OF_STAGE},
    [OP_FILTER] = {GENERATED, .alpha = ALPHA_OF_INPUTS},
    [OP_GATE] = {"gate", .runs_stage = true, .is_gate = true, GENERATED},
    [OP_EITHER] = {"either", .is_gate = true, GENERATED},
    [OP_KERNEL] = {.runs_stage = true, GENERATED},
    [OP_STORE] = {.runs_stage = true, GENERATED},
    [OP_REDUCE] = {.runs_stage = true, GENERATED},
    [OP_TABULATE] = {.runs_stage = true, GENERATED},
    [OP_PACK] = {"pack", GENERATED},
    [OP_PACK_PLANES] = {"pack", GENERATED},
    [OP_PACK_KEPT] = {"pack", GENERATED},
    [OP_GATHER] = {"gather"},
    [OP_MOVE] = {"copy"},
    [OP_FOREIGN] = {.has_code = true},
    [OP_SLICE] = {.is_given = true},
    [OP_DECODE] = {.has_code = true},
    [OP_PLACE] = {"place", .has_code = true},
};

const op_class *class_of(const op *self) { return &classes[self->kind]; }

combiner filter_combiner(const op *filter) {
  /* Only filters that take means are multiplied, so any one factor gives the answer. */
  const factor *first = filter->factors;
  return factor_regrids(first) ? COMBINE_MEAN : step_stage(first->step)->combine;
}

bool op_weighs_alpha(const op *self) {
  bool any = self->kind == OP_SAMPLE && self->step->weighs_alpha;
  for (int i = 0; i < self->num_factors; i++) any = any || self->factors[i].step->weighs_alpha;
  return any && self->channels == CHANNELS_RGBA;
}

int op_find_edge(const op *self, enum edge_kind kind) {
  for (int i = 0; i < self->num_inputs; i++)
    if (self->inputs[i].kind == kind) return i;
  return NONE;
}

extent extent_of(const step *picture, chroma_grid grid, field part) {
  const int rows = MAX(field_rows(picture->type.height, part), 1);
  return (extent){(picture->type.width + grid.sub[0] - 1) / grid.sub[0],
                  (rows + grid.sub[1] - 1) / grid.sub[1]};
}
