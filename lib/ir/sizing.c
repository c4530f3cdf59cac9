/* Says what decides an output's size. It walks the steps as inference does, but without an input:
 * sides are symbols, and nothing is checked, so the answer holds for any input that is accepted. */
#include "ir/ir.h"
#include "ir/symbol.h"
#include "lang/builtins.h"
#include "lang/ports.h"
#include "lang/size_names.h"
#include "lang/stage_names.h"
#include "media/format.h"

#include <math.h>

enum {
  USES_INPUT = 1U << INPUT_WIDTH | 1U << INPUT_HEIGHT,
  USES_WANTED = 1U << WANTED_WIDTH | 1U << WANTED_HEIGHT,
};

/* What is known of a step's type. Sides are by axis: the width, and then the height. */
typedef struct {
  bool is_array;
  bool is_file;        /* It is an array from `load`. */
  symbol sides[2];     /* As a picture; 0 for an array that cannot be seen as one. */
  symbol made_from[2]; /* For an array, the sides of the picture that it was made from, or 0. */
  unsigned shape_uses; /* For an array, the sides that its dimensions may depend on. */
  /* For an array, the dimensions that equal the wanted sides, counted from 1. */
  int wanted_axes[2];
} outline;

typedef struct {
  const step *step;
  const tfcap_program *program;
  const outline *outlines; /* The outlines of the earlier steps. */
  int output;              /* The output that is asked about. */
  followed_input input;    /* The input that this output follows. */
  symbol *params, *lets;   /* The values of the stage's parameters and lets. */
} walking;

static const outline *input_of(const walking *self, int index) {
  return &self->outlines[self->step->node->inputs[index]];
}

static unsigned all_uses(const outline *self) {
  return self->sides[0].uses | self->sides[1].uses | self->shape_uses;
}

static bool is_picture(const outline *self) {
  return !symbol_is_number(self->sides) || self->sides->offset != 0;
}

/* Inference refuses a side below 1. */
static symbol as_side(symbol size) {
  size = symbol_round_down(size);
  return size.is_linear ? size : symbol_unknown(size.uses, fmax(size.least, 1));
}

static outline plain_array(void) {
  const symbol zero = symbol_number(0);
  return (outline){true, false, {zero, zero}, {zero, zero}};
}

static outline outline_input(const tfcap_program *program) {
  const char *format = tfcap_program_input_format(program);
  if (!format || format_find(format))
    return (outline){.sides = {symbol_side(INPUT_WIDTH), symbol_side(INPUT_HEIGHT)}};
  outline made = plain_array();
  made.sides[0] = made.sides[1] = symbol_unknown(USES_INPUT, 0);
  return made;
}

static outline outline_source(const node *source) {
  value_type type = {0};
  outline made = plain_array();
  (void)type_set_data(&type, &source->array); /* Binding has checked the array. */
  made.is_file = stage_is(source->stage, STAGE_LOAD);
  made.sides[0] = symbol_number(type.width);
  made.sides[1] = symbol_number(type.height);
  return made;
}

static symbol look_up_size(const term *name, const void *data) {
  const walking *self = data;
  size_name meaning = {0};
  (void)size_resolve(self->program, self->step->node, name, &meaning);
  return self->outlines[meaning.node].sides[meaning.axis];
}

/* Gives a parameter's first number, rounded as param_round does. Directives cannot name its other
 * numbers. */
static symbol param_symbol(const walking *self, guint index) {
  const tfcap_param *param = stage_param(step_stage(self->step), index);
  const value *held = &self->step->values[index];
  if (!value_formula(held, 0)) return symbol_number(held->numbers[0]);
  const symbol exact = symbol_evaluate(value_formula(held, 0), &(symbol_scope){look_up_size, self});
  if (param->type != TFCAP_TYPE_INT) return exact;
  if (symbol_is_number(&exact)) return symbol_number(param_round(param, exact.offset));
  if (!param_is_side(param) || exact.least >= 1) return symbol_round_down(exact);
  /* param_round would raise a fraction below 1 to 1, so the symbol stays exact only if it is
   * whole. */
  if (exact.is_linear && exact.offset == floor(exact.offset)) return exact;
  return symbol_unknown(exact.uses, param_round(param, exact.least));
}

static symbol look_up_directive(const term *name, const void *data) {
  const walking *self = data;
  stage_name meaning = {0};
  (void)stage_resolve(step_stage(self->step), name, &meaning);
  const int i = meaning.index;
  switch (meaning.kind) {
  case NAME_CONSTANT: return symbol_number(i);
  case NAME_PARAM: return self->params[i];
  case NAME_PARAM_COUNT: return symbol_number((double)self->step->values[i].count);
  case NAME_PARAM_COLUMNS: return symbol_number((double)self->step->values[i].columns);
  case NAME_LET: return self->lets[i];
  case NAME_WIDTH: return input_of(self, i)->sides[0];
  case NAME_HEIGHT: return input_of(self, i)->sides[1];
  case NAME_WANTED:
    if (self->step->node->output == NO_OUTPUT) return symbol_number(0);
    if (self->step->node->output != self->output) break;
    return symbol_side(i ? WANTED_HEIGHT : WANTED_WIDTH);
  case NAME_WANTED_ASPECT: return symbol_number(0);
  case NAME_WANTED_MULTIPLE: return symbol_number(1);
  case NAME_PROPERTY: return symbol_unknown(USES_INPUT, 0);
  case NAME_ITEM:
  case NAME_MOSAIC: break;
  }
  return symbol_unknown(0, 0);
}

/* All inputs of a per-pixel stage have the same size. So if the side of one does not depend on the
 * wanted size, that side is the answer. */
static symbol common_side(const walking *self, int axis) {
  const stage *def = step_stage(self->step);
  for (int i = 0; !def->class->reads_apart && i < stage_count_pictures(def); i++)
    if (!(input_of(self, i)->sides[axis].uses & USES_WANTED)) return input_of(self, i)->sides[axis];
  return input_of(self, 0)->sides[axis];
}

static void add_dimension(outline *array, int index, const symbol *length) {
  array->shape_uses |= length->uses;
  if (symbol_is_side(length, WANTED_WIDTH)) array->wanted_axes[0] = index + 1;
  if (symbol_is_side(length, WANTED_HEIGHT)) array->wanted_axes[1] = index + 1;
}

static outline outline_stage(walking *self) {
  const stage *def = step_stage(self->step);
  const symbol_scope names = {look_up_directive, self};
  const term *const size[] = {def->width, def->height};
  g_autofree symbol *params = g_new(symbol, def->params->len),
                    *lets = g_new(symbol, def->lets->len);
  outline made = {def->array != NULL};
  self->params = params, self->lets = lets;
  for (guint i = 0; i < def->params->len; i++) params[i] = param_symbol(self, i);
  for (guint i = 0; i < def->lets->len; i++) {
    const stage_let *let = &g_array_index(def->lets, stage_let, i);
    lets[i] = symbol_evaluate(let->value, &names);
    if (let->is_int) lets[i] = symbol_round_down(lets[i]);
  }
  for (int axis = 0; axis < 2; axis++)
    made.made_from[axis] = made.sides[axis] =
        size[axis] ? as_side(symbol_evaluate(size[axis], &names)) : common_side(self, axis);
  int rank = 0;
  for (const term *part = def->array ? def->array->parts : NULL; part; part = part->next) {
    const symbol length = symbol_evaluate(part, &names);
    add_dimension(&made, rank++, &length);
  }
  return made;
}

/* The size of foreign code's output can only name its inputs. */
static symbol look_up_foreign(const term *name, const void *data) {
  const walking *self = data;
  foreign_name meaning = {0};
  (void)foreign_resolve(step_stage(self->step), name, &meaning);
  const outline *input = input_of(self, meaning.index);
  if (meaning.kind != FOREIGN_WIDTH && meaning.kind != FOREIGN_HEIGHT)
    return symbol_unknown(all_uses(input), 0);
  return (is_picture(input) ? input->sides : input->made_from)[meaning.kind == FOREIGN_HEIGHT];
}

/* Reads the dimensions of foreign code's output array, and finds the size of the picture that the
 * array can be seen as. */
static void read_shape(const term *shape, const symbol_scope *names, outline *made) {
  symbol lengths[TFCAP_MAX_RANK];
  int rank = 0;
  made->shape_uses = 0;
  made->wanted_axes[0] = made->wanted_axes[1] = 0;
  for (const term *part = shape; part; part = part->next, rank++) {
    lengths[rank] = symbol_round_down(symbol_evaluate(part, names));
    add_dimension(made, rank, &lengths[rank]);
  }
  for (int axis = 0; axis < 2; axis++) {
    if (rank != 2 && (rank != 3 || lengths[2].least > 4))
      made->sides[axis] = symbol_number(0);
    else if (rank == 2 || symbol_is_number(&lengths[2]))
      made->sides[axis] = lengths[1 - axis];
    else
      made->sides[axis] = symbol_unknown(made->shape_uses | all_uses(made), 0);
  }
}

static outline outline_foreign(const walking *self) {
  const foreign *call = step_stage(self->step)->call;
  const symbol_scope names = {look_up_foreign, self};
  outline made = *input_of(self, 0);
  if (!call->writes) return made;
  const bool takes_array = call->format ? !format_find(call->format) : made.is_array;
  made.is_array = call->output ? !format_find(call->output) : takes_array;
  made.is_file = false;
  for (int axis = 0; !takes_array && axis < 2; axis++) made.made_from[axis] = made.sides[axis];
  if (call->shape) read_shape(call->shape, &names, &made);
  if (call->size) {
    made.sides[0] = as_side(symbol_evaluate(call->size->parts, &names));
    made.sides[1] = as_side(symbol_evaluate(call->size->parts->next, &names));
  }
  return made;
}

/* Outlines a picture whose sides depend on those of `from` in an unknown way. */
static outline derived_from(const outline *from) {
  const symbol side = symbol_unknown(all_uses(from), 1);
  return (outline){.sides = {side, side}};
}

/* Outlines an array whose shape only a model knows. */
static outline outline_tensor(const walking *self) {
  outline made = *input_of(self, 0);
  for (int i = 0; i < step_stage(self->step)->num_inputs; i++)
    made.shape_uses |= all_uses(input_of(self, i));
  made.is_array = true, made.is_file = false;
  made.wanted_axes[0] = made.wanted_axes[1] = 0;
  made.sides[0] = made.sides[1] = symbol_unknown(made.shape_uses, 0);
  if (stage_is(step_stage(self->step), STAGE_ARGMAX))
    made.made_from[0] = made.made_from[1] = *made.sides;
  return made;
}

static outline outline_item(const walking *self) {
  const outline *batch = input_of(self, 0);
  const bool is_followed =
      self->input.node == 0 && (int)*self->step->values->numbers == self->input.item;
  return is_followed || batch->is_array ? *batch : derived_from(batch);
}

static outline outline_step(walking *self) {
  const stage *def = step_stage(self->step);
  if (self->step->result == self->input.node) return outline_input(self->program);
  if (!def || stage_is(def, STAGE_INPUT)) return derived_from(&(outline){0});
  if (stage_is(def, STAGE_ITEM)) return outline_item(self);
  if (stage_is(def, STAGE_GRID)) return derived_from(input_of(self, 0));
  if (def->class->gives_boxes) return plain_array();
  if (stage_runs_model(def) || stage_is(def, STAGE_OUTPUT) || stage_is(def, STAGE_ARGMAX))
    return outline_tensor(self);
  if (def->class->foreign) return outline_foreign(self);
  if (def->class->is_source) return outline_source(self->step->node);
  return def->class->has_code ? outline_stage(self) : *input_of(self, 0);
}

static tfcap_side describe_side(const symbol *size, int input, int wanted) {
  tfcap_side side = {TFCAP_SIDE_DERIVED, 0, size->uses & USES_INPUT, size->uses & USES_WANTED};
  if (symbol_is_side(size, input)) side.rule = TFCAP_SIDE_INPUT;
  if (symbol_is_side(size, wanted)) side.rule = TFCAP_SIDE_WANTED;
  if (symbol_is_number(size) && size->offset >= 0 && size->offset <= TFCAP_MAX_SIDE)
    side = (tfcap_side){TFCAP_SIDE_FIXED, (int)size->offset};
  return side;
}

/* Follows the first inputs from node `last` back to `input`. */
static bool only_scales(const tfcap_program *program, int last, int input) {
  for (; last != input; last = *program_node(program, last)->inputs) {
    const stage *def = program_node(program, last)->stage;
    if (!def || def->num_inputs == 0 || (def->moves && def != builtin_stage("scale"))) return false;
  }
  return true;
}

tfcap_status tfcap_program_sizing(tfcap_program *program, const char *output, tfcap_sizing *out) {
  REQUIRE(program);
  int index = 0;
  TRY(program_find_output(program, output, &index));
  const followed_input input = program_follow_output(program, index);
  g_auto(ir) values = {0};
  ir_init_as_written(&values, program);
  g_autofree outline *outlines = g_new0(outline, values.steps->len);
  for (int i = 0; i < (int)values.steps->len; i++)
    outlines[i] = outline_step(&(walking){ir_step(&values, i), program, outlines, index, input});

  const outline *last = &outlines[program_output(program, index)->node];
  /* An array from a file counts as a picture if it can be seen as one. */
  const bool is_array = last->is_array && !(last->is_file && is_picture(last));
  const symbol *sides = is_array ? last->made_from : last->sides;
  const tfcap_sizing sizing = {
      sizeof sizing,
      is_array,
      describe_side(&sides[0], INPUT_WIDTH, WANTED_WIDTH),
      describe_side(&sides[1], INPUT_HEIGHT, WANTED_HEIGHT),
      {is_array ? last->wanted_axes[0] - 1 : -1, is_array ? last->wanted_axes[1] - 1 : -1},
      only_scales(program, program_output(program, index)->node, input.node)};
  return sized_write(out, &sizing, sizeof sizing, "tfcap_sizing");
}
