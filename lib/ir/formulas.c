#include "ir/formulas.h"

#include "lang/size_names.h"

typedef struct {
  const ir *ir;
  const step *step;
} measuring;

static tfcap_status lookup(const term *name, void *data, double *out) {
  const measuring *self = data;
  size_name meaning = {0};
  TRY(size_resolve(self->ir->program, self->step->node, name, &meaning));
  const value_type *type = &ir_step(self->ir, ir_step(self->ir, meaning.node)->result)->type;
  *out = meaning.axis ? type->height : type->width;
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
