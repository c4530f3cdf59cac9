#include "ir/formulas.h"

#include "ir/expand.h"
#include "lang/size_names.h"

typedef struct {
  const ir *ir;
  const step *step;
} measuring;

static int side_of(const ir *self, size_name side, int variant) {
  const value_type *type = &ir_find_step(self, side.node, variant)->type;
  return side.axis ? type->height : type->width;
}

/* A step that works on items sees the size of its own items. For any other step, all items must
 * have the same size. */
static tfcap_status lookup(const term *name, void *data, double *out) {
  const measuring *self = data;
  const ir *program = self->ir;
  const step *user = self->step;
  size_name meaning = {0};
  TRY(size_resolve(program->program, program_node(program->program, user->written), name,
                   &meaning));
  const bool has_items =
      user->batch.kind >= 0 ||
      (user->variant >= FIRST_PICKED && program->batches[user->written] == BATCH_OF_INPUT);
  *out = side_of(program, meaning, has_items ? user->variant : 0);
  for (int kind = 1; !has_items && kind < ir_count_kinds(program, meaning.node); kind++)
    if (side_of(program, meaning, kind) != *out)
      return FAIL(TFCAP_ERROR_INVALID, "the items differ in '%s'; pick one, as in in[0].width",
                  name->text);
  if (*out != 0) return TFCAP_OK;
  return FAIL(TFCAP_ERROR_INVALID, "'%s' is asked of an array that is no picture", name->text);
}

static tfcap_status work_out(measuring *self, const tfcap_param *param, const term *formula,
                             double *out) {
  const value_type *input = input_type(self->ir, self->step, 0);
  TRY(term_evaluate(formula, &(scope){lookup, self}, out));
  *out = param_round(param, *out);
  if (value_check(param, *out) == TFCAP_OK) return TFCAP_OK;
  error_reword("%s (its input is %dx%d)", tfcap_last_error(), input->width, input->height);
  return TFCAP_ERROR_INVALID;
}

tfcap_status infer_formulas(const ir *self, step *made) {
  const stage *def = step_stage(made);
  for (guint p = 0; p < def->params->len; p++) {
    const value *held = &made->values[p];
    for (size_t i = 0; i < held->count; i++) {
      const term *formula = value_formula(held, i);
      if (!formula) continue;
      const tfcap_status status =
          work_out(&(measuring){self, made}, stage_param(def, p), formula, &held->numbers[i]);
      TRY(step_blame(made, formula->at, status));
    }
  }
  return TFCAP_OK;
}
