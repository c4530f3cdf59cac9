#include "lang/rules.h"

#include "lang/stage_names.h"

typedef struct {
  const stage *def;
  const value *values, *changed;
  double number;
  bool needs_input;
} checking;

static tfcap_status look_up(const term *name, void *data, double *out) {
  checking *self = data;
  stage_name meaning = {0};
  TRY(stage_resolve(self->def, name, &meaning));
  const int i = meaning.index;
  *out = i;
  if (meaning.kind == NAME_PARAM_COUNT)
    *out = (double)self->values[i].count;
  else if (meaning.kind == NAME_PARAM_COLUMNS)
    *out = (double)self->values[i].columns;
  else if (meaning.kind == NAME_PARAM && &self->values[i] == self->changed)
    *out = self->number;
  else if (meaning.kind == NAME_PARAM && !value_formula(&self->values[i], 0))
    *out = self->values[i].numbers[0];
  else if (meaning.kind != NAME_CONSTANT)
    self->needs_input = true;
  return TFCAP_OK;
}

bool rule_needs_input(const stage *def, const stage_rule *rule, const value *values) {
  checking self = {def, values};
  double holds = 0;
  (void)term_evaluate(rule->condition, &(scope){look_up, &self}, &holds);
  return self.needs_input;
}

tfcap_status check_own_rules(const stage *def, const value *values, const value *changed,
                             double number) {
  for (guint i = 0; i < def->rules->len; i++) {
    const stage_rule *rule = &g_array_index(def->rules, stage_rule, i);
    checking self = {def, values, changed, number};
    double holds = 0;
    const tfcap_status status = term_evaluate(rule->condition, &(scope){look_up, &self}, &holds);
    if (self.needs_input) continue;
    TRY(status);
    if (holds == 0) return FAIL(TFCAP_ERROR_INVALID, "%s", rule->message);
  }
  return TFCAP_OK;
}
