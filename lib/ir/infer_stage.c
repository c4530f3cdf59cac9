#include "ir/infer_stage.h"

#include "ir/properties.h"
#include "lang/rules.h"
#include "lang/stage_inputs.h"
#include "lang/stage_names.h"

#include <math.h>

/* What is put in the place of a live value that has been changed since its program first ran. */
typedef enum { MOVED_AS_IT_IS, MOVED_AS_STARTED, MOVED_TO_LEAST, MOVED_TO_MOST } stand_in;

typedef struct {
  const ir *ir;
  step *step;
  stand_in moved;
} inferring;

static const value_type *input_of(const inferring *self, int index) {
  return input_type(self->ir, self->step, index);
}

static double number_of(const inferring *self, int index) {
  const value *held = &self->step->values[index];
  const tfcap_param *param = stage_param(step_stage(self->step), (guint)index);
  const double numbers[] = {held->numbers[0], held->started, param->min, param->max};
  return numbers[param->live && held->has_moved ? self->moved : MOVED_AS_IT_IS];
}

static tfcap_status lookup(const term *name, void *data, double *out) {
  const inferring *self = data;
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

static tfcap_status evaluate(inferring *self, const term *expression, double *out) {
  return term_evaluate(expression, &(scope){lookup, self}, out);
}

tfcap_status step_evaluate(const ir *self, const step *of, const term *expression, double *out) {
  return evaluate(&(inferring){self, (step *)of}, expression, out);
}

static tfcap_status evaluate_lets(inferring *self, const stage *def) {
  for (guint i = 0; i < def->lets->len; i++) {
    const stage_let *let = &g_array_index(def->lets, stage_let, i);
    double *result = &self->step->lets[i];
    TRY(evaluate(self, let->value, result));
    if (let->is_int) *result = round_down(*result);
    if (!(fabs(*result) <= (let->is_int ? G_MAXINT : (double)G_MAXFLOAT)))
      return FAIL(TFCAP_ERROR_INVALID, "its '%s' is out of range", let->name);
  }
  return TFCAP_OK;
}

tfcap_status step_evaluate_lets(const ir *self, step *of) {
  return evaluate_lets(&(inferring){self, of}, step_stage(of));
}

static tfcap_status check_rules(inferring *self, const stage *def) {
  for (guint i = 0; i < def->rules->len; i++) {
    const stage_rule *rule = &g_array_index(def->rules, stage_rule, i);
    double holds = 0;
    TRY(evaluate(self, rule->condition, &holds));
    /* While frames run, live values may break a rule about the picture, as a crop that leaves it does.
     * That must not stop the next filter, so the rule only has to hold for some place of theirs. */
    const bool may_be_excused = holds == 0 && rule_needs_input(def, rule, self->step->values);
    for (stand_in other = MOVED_AS_STARTED; may_be_excused && holds == 0 && other <= MOVED_TO_MOST;
         other++)
      (void)evaluate(&(inferring){self->ir, self->step, other}, rule->condition, &holds);
    if (holds == 0)
      return FAIL(TFCAP_ERROR_INVALID, "%s (its input is %dx%d)", rule->message,
                  input_of(self, 0)->width, input_of(self, 0)->height);
  }
  return TFCAP_OK;
}

static tfcap_status infer_size(inferring *self, const stage *def) {
  const value_type *first = input_of(self, 0);
  double width = first->width, height = first->height;
  for (int i = 1; i < stage_count_pictures(def) && !def->class->reads_apart; i++)
    if (input_of(self, i)->width != first->width || input_of(self, i)->height != first->height)
      return FAIL(TFCAP_ERROR_INVALID, "its inputs differ in size: '%s' is %dx%d and '%s' is %dx%d",
                  def->inputs[0], first->width, first->height, def->inputs[i],
                  input_of(self, i)->width, input_of(self, i)->height);
  if (def->width) {
    TRY(evaluate(self, def->width, &width));
    TRY(evaluate(self, def->height, &height));
  }
  width = round_down(width), height = round_down(height);
  if (!(width >= 1 && height >= 1))
    return FAIL(TFCAP_ERROR_INVALID, "it would give an empty picture, %.0fx%.0f", width, height);
  if (width > TFCAP_MAX_SIDE || height > TFCAP_MAX_SIDE)
    return FAIL(TFCAP_ERROR_LIMIT, "%.0fx%.0f is past the limit of %d pixels a side", width, height,
                TFCAP_MAX_SIDE);
  self->step->type.width = (int)width;
  self->step->type.height = (int)height;
  return TFCAP_OK;
}

static tfcap_status infer_array(inferring *self, const term *declared, media *out) {
  const stage *def = step_stage(self->step);
  int chooser = stage_find_param(def, declared->text);
  tfcap_media array = {sizeof array, declared->text, self->step->type.width,
                       self->step->type.height};
  if (chooser >= 0)
    array.format =
        stage_param(def, (guint)chooser)->choices[(int)self->step->values[chooser].numbers[0]];
  for (const term *part = declared->parts; part; part = part->next) {
    double length = 0;
    TRY(evaluate(self, part, &length));
    if (!(length >= 1 && length <= G_MAXINT))
      return FAIL(TFCAP_ERROR_INVALID, "dimension %d of its array is out of range", array.rank);
    array.shape[array.rank++] = (size_t)round_down(length);
  }
  return media_init(out, &array);
}

static tfcap_status check_input(const ir *program, const step *user, int index) {
  const stage *def = step_stage(user);
  const step *source = step_input(program, user, index);
  const array_pattern *taken = &def->arrays[index];
  if (!taken->type) return step_check_picture(source);
  if (def->takes_boxes) return TFCAP_OK; /* They have been checked. */
  if (array_pattern_matches(taken, &source->type.data.info)) return TFCAP_OK;
  g_autofree char *wanted = array_pattern_to_text(taken);
  g_autofree char *given = type_is_array(&source->type) ? media_to_text(&source->type.data) : NULL;
  return FAIL(TFCAP_ERROR_INVALID, "its input '%s' takes %s, and gets %s", def->inputs[index],
              wanted, given ? given : "a picture");
}

tfcap_status infer_stage(const ir *program, step *made) {
  inferring self = {program, made};
  const stage *def = step_stage(made);
  const step *first = step_input(program, made, 0);
  double skip = 0, linear = 0, weighs = 0;
  for (int i = 0; i < def->num_inputs; i++) TRY(check_input(program, made, i));
  inherit_properties(program, made);
  TRY(evaluate_lets(&self, def));
  TRY(check_rules(&self, def));
  TRY(infer_size(&self, def));
  if (!made->prepared) made->prepared = g_new0(media, (size_t)def->num_preludes);
  for (int i = 0; i < def->num_preludes; i++)
    TRY(infer_array(&self, def->preludes[i].array, &made->prepared[i]));
  if (def->array) return infer_array(&self, def->array, &made->type.data);
  if (def->skip) TRY(evaluate(&self, def->skip, &skip));
  if (def->deinterlaces) skip = !first->type.interlaced;
  if (def->linear) TRY(evaluate(&self, def->linear, &linear));
  if (def->weighs_alpha) TRY(evaluate(&self, def->weighs_alpha, &weighs));
  made->linear = linear != 0;
  made->weighs_alpha = weighs != 0 && first->type.has_alpha;
  /* An array that is passed on would no longer be seen as a picture. */
  if (skip != 0 && made->type.width == first->type.width &&
      made->type.height == first->type.height && !type_is_array(&first->type) &&
      batching_equal(made->batch, first->batch))
    made->result = first->result;
  return infer_properties(program, made);
}

void ir_follow_mosaic(ir *self) {
  bool changed = false, has_mosaic = false;
  for (int i = 0; i < self->num_inputs; i++)
    has_mosaic = has_mosaic || ir_step(self, i)->type.mosaic;
  for (int i = self->num_inputs; has_mosaic && i < (int)self->steps->len; i++) {
    step *each = ir_step(self, i);
    const stage *def = step_stage(each);
    if (!def->class->has_code) continue;
    /* A size has to stay as the kernels were made for. */
    if (changed && !def->moves) (void)step_evaluate_lets(self, each);
    const int moved = each->type.mosaic ? moved_mosaic(self, each) : 0;
    if (moved && moved != each->type.mosaic) each->type.mosaic = moved, changed = true;
  }
}
