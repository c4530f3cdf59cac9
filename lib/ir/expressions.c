#include "ir/expressions.h"

#include "lang/rules.h"
#include "lang/stage_names.h"

#include <math.h>

double type_property(const value_type *self, picture_property which) {
  const light whole = light_complete(self->light, false);
  const double all[] = {[PROPERTY_TRANSFER] = whole.transfer,
                        [PROPERTY_PRIMARIES] = whole.primaries,
                        [PROPERTY_PEAK] = whole.peak,
                        [PROPERTY_ASPECT] = self->pixel_aspect != 0 ? self->pixel_aspect : 1,
                        [PROPERTY_ORIENTATION] = self->orientation};
  return all[which];
}

/* Which number is used for a live value that has been changed since its program first ran. */
typedef enum { MOVED_AS_IT_IS, MOVED_AS_STARTED, MOVED_TO_LEAST, MOVED_TO_MOST } stand_in;

typedef struct {
  const ir *ir;
  const step *step;
  stand_in moved;
} evaluating;

static const value_type *input_of(const evaluating *self, int index) {
  return input_type(self->ir, self->step, index);
}

static double number_of(const evaluating *self, int index) {
  const value *held = &self->step->values[index];
  const tfcap_param *param = stage_param(step_stage(self->step), (guint)index);
  const double numbers[] = {held->numbers[0], held->started, param->min, param->max};
  return numbers[param->live && held->has_moved ? self->moved : MOVED_AS_IT_IS];
}

static tfcap_status lookup(const term *name, void *data, double *out) {
  const evaluating *self = data;
  stage_name meaning = {0};
  TRY(stage_resolve(self->step->node->stage, name, &meaning));
  int i = meaning.index;
  switch (meaning.kind) {
  case NAME_CONSTANT: *out = i; break;
  case NAME_PARAM: *out = number_of(self, i); break;
  case NAME_PARAM_COUNT: *out = (double)self->step->values[i].count; break;
  case NAME_PARAM_COLUMNS: *out = (double)self->step->values[i].columns; break;
  case NAME_LET: *out = self->step->lets[i]; break;
  case NAME_WIDTH: *out = input_of(self, i)->width; break;
  case NAME_HEIGHT: *out = input_of(self, i)->height; break;
  case NAME_WANTED: *out = i ? self->step->wanted->height : self->step->wanted->width; break;
  case NAME_WANTED_ASPECT: *out = self->step->wanted->pixel_aspect; break;
  case NAME_WANTED_MULTIPLE: *out = MAX(self->step->wanted->side_multiple, 1); break;
  case NAME_MOSAIC: *out = input_of(self, 0)->mosaic; break;
  case NAME_ITEM: *out = self->step->item; break;
  case NAME_PROPERTY: *out = type_property(input_of(self, i), meaning.property); break;
  }
  return TFCAP_OK;
}

static tfcap_status evaluate(evaluating *self, const term *expression, double *out) {
  return term_evaluate(expression, &(scope){lookup, self}, out);
}

tfcap_status step_evaluate(const ir *self, const step *of, const term *expression, double *out) {
  return evaluate(&(evaluating){self, of}, expression, out);
}

tfcap_status step_evaluate_lets(const ir *self, step *of) {
  const stage *def = step_stage(of);
  for (guint i = 0; i < def->lets->len; i++) {
    const stage_let *let = &g_array_index(def->lets, stage_let, i);
    double *result = &of->lets[i];
    TRY(step_evaluate(self, of, let->value, result));
    if (let->is_int) *result = round_down(*result);
    if (!(fabs(*result) <= (let->is_int ? G_MAXINT : (double)G_MAXFLOAT)))
      return FAIL(TFCAP_ERROR_INVALID, "its '%s' is out of range", let->name);
  }
  return TFCAP_OK;
}

tfcap_status step_check_rules(const ir *self, const step *of) {
  const stage *def = step_stage(of);
  for (guint i = 0; i < def->rules->len; i++) {
    const stage_rule *rule = &g_array_index(def->rules, stage_rule, i);
    double holds = 0;
    TRY(step_evaluate(self, of, rule->condition, &holds));
    /* While frames run, live values may break a rule about the picture, as when a crop moves off
     * it. That must not keep the next filter from being made. So it is enough if the rule holds
     * with the values that they started with, or with their least or their greatest values. */
    const bool may_be_excused = holds == 0 && rule_needs_input(def, rule, of->values);
    for (stand_in other = MOVED_AS_STARTED; may_be_excused && holds == 0 && other <= MOVED_TO_MOST;
         other++)
      (void)evaluate(&(evaluating){self, of, other}, rule->condition, &holds);
    if (holds == 0)
      return FAIL(TFCAP_ERROR_INVALID, "%s (its input is %dx%d)", rule->message,
                  input_type(self, of, 0)->width, input_type(self, of, 0)->height);
  }
  return TFCAP_OK;
}
