/* Evaluates each stage's directives for one input: its size, its rules, and the output. */
#include "filter/plan/plan.h"

#include <math.h>

typedef struct {
  const plan *plan;
  step *step;
  const tfcap_media *wanted;
} measuring;

static const step *input_of(const measuring *self, int index) {
  return plan_step(self->plan, self->step->node->inputs[index]);
}

static tfcap_status lookup(const term *name, void *data, double *out) {
  const measuring *self = data;
  stage_name meaning = {0};
  TRY(stage_resolve(self->step->node->stage, name, &meaning));
  int i = meaning.index;
  switch (meaning.kind) {
  case NAME_CONSTANT: *out = i; break;
  case NAME_PARAM: *out = self->step->values[i].numbers[0]; break;
  case NAME_PARAM_COUNT: *out = (double)self->step->values[i].count; break;
  case NAME_PARAM_COLUMNS: *out = (double)self->step->values[i].columns; break;
  case NAME_LET: *out = self->step->lets[i]; break;
  case NAME_WIDTH: *out = input_of(self, i)->width; break;
  case NAME_HEIGHT: *out = input_of(self, i)->height; break;
  case NAME_WANTED: *out = i ? self->wanted->height : self->wanted->width; break;
  case NAME_MOSAIC: *out = input_of(self, 0)->mosaic; break;
  }
  return TFCAP_OK;
}

static tfcap_status evaluate(measuring *self, const term *expression, double *out) {
  return term_evaluate(expression, &(scope){lookup, self}, out);
}

/* Rounds down, but not for the last bits of a division that should have been whole. */
static double whole(double number) { return floor(number + 1e-9); }

static tfcap_status measure_rules(measuring *self, const stage *def) {
  for (guint i = 0; i < def->lets->len; i++) {
    const stage_let *let = &g_array_index(def->lets, stage_let, i);
    double *result = &self->step->lets[i];
    TRY(evaluate(self, let->value, result));
    if (let->is_int) *result = whole(*result);
    if (!(fabs(*result) <= (let->is_int ? G_MAXINT : (double)G_MAXFLOAT)))
      return FAIL(TFCAP_ERROR_INVALID, "its '%s' is out of range", let->name);
  }
  for (guint i = 0; i < def->rules->len; i++) {
    const stage_rule *rule = &g_array_index(def->rules, stage_rule, i);
    double holds = 0;
    TRY(evaluate(self, rule->condition, &holds));
    if (holds == 0)
      return FAIL(TFCAP_ERROR_INVALID, "%s (its input is %dx%d)", rule->message,
                  input_of(self, 0)->width, input_of(self, 0)->height);
  }
  return TFCAP_OK;
}

static tfcap_status measure_size(measuring *self, const stage *def) {
  const step *first = input_of(self, 0);
  double width = first->width, height = first->height;
  for (int i = 1; i < def->num_inputs && (def->kind == STAGE_PIXEL || def->kind == STAGE_STORE);
       i++)
    if (input_of(self, i)->width != first->width || input_of(self, i)->height != first->height)
      return FAIL(TFCAP_ERROR_INVALID, "its inputs differ in size: '%s' is %dx%d and '%s' is %dx%d",
                  def->inputs[0], first->width, first->height, def->inputs[i],
                  input_of(self, i)->width, input_of(self, i)->height);
  if (def->width) {
    TRY(evaluate(self, def->width, &width));
    TRY(evaluate(self, def->height, &height));
  }
  width = whole(width), height = whole(height);
  if (!(width >= 1 && height >= 1))
    return FAIL(TFCAP_ERROR_INVALID, "it would give an empty picture, %.0fx%.0f", width, height);
  if (width > TFCAP_MAX_SIDE || height > TFCAP_MAX_SIDE)
    return FAIL(TFCAP_ERROR_LIMIT, "%.0fx%.0f is past the limit of %d pixels a side", width, height,
                TFCAP_MAX_SIDE);
  self->step->width = (int)width;
  self->step->height = (int)height;
  return TFCAP_OK;
}

static tfcap_status measure_array(measuring *self, const stage *def, tfcap_media *out) {
  int chooser = stage_find_param(def, def->array->text);
  *out = (tfcap_media){sizeof *out, def->array->text, self->step->width, self->step->height};
  if (chooser >= 0)
    out->format =
        stage_param(def, (guint)chooser)->choices[(int)self->step->values[chooser].numbers[0]];
  for (const term *part = def->array->parts; part; part = part->next) {
    double length = 0;
    TRY(evaluate(self, part, &length));
    if (!(length >= 1 && length <= G_MAXINT))
      return FAIL(TFCAP_ERROR_INVALID, "dimension %d of its array is out of range", out->rank);
    out->shape[out->rank++] = (size_t)whole(length);
  }
  return TFCAP_OK;
}

static tfcap_status measure_stage(measuring *self, tfcap_media *output) {
  const stage *def = self->step->node->stage;
  const step *first = input_of(self, 0);
  double skip = 0;
  TRY(measure_rules(self, def));
  TRY(measure_size(self, def));
  if (def->array) return measure_array(self, def, output);
  if (def->skip) TRY(evaluate(self, def->skip, &skip));
  if (skip != 0 && self->step->width == first->width && self->step->height == first->height)
    self->step->result = first->result;
  self->step->mosaic = def->info.moves && self->step->result != first->result ? 0 : first->mosaic;
  return TFCAP_OK;
}

static void step_clear(void *data) {
  step *self = data;
  values_free(self->values, self->node->stage);
  g_free(self->lets);
}

static GArray *copy_steps(tfcap_program *program) {
  GArray *steps = g_array_new(FALSE, FALSE, sizeof(step));
  g_array_set_clear_func(steps, step_clear);
  g_mutex_lock(&program->lock);
  for (int i = 0; i < (int)program->nodes->len; i++) {
    step made = {program_node(program, i), .result = i};
    const stage *def = made.node->stage;
    made.values = values_copy(made.node->values, def);
    if (def) made.lets = g_new0(double, def->lets->len);
    g_array_append_val(steps, made);
  }
  g_mutex_unlock(&program->lock);
  return steps;
}

/* What the caller left open follows the input, where that has such a thing. */
static void complete_picture(const plan *self, tfcap_media *out) {
  const tfcap_media *in = &self->input.info;
  const step *last = plan_step(self, self->program->output);
  if (!out->format) out->format = in->format;
  const pixel_format *format = format_find(out->format);
  if (format && format->family == self->input.format->family) {
    if (!out->matrix) out->matrix = in->matrix;
    if (!out->range) out->range = in->range;
    if (!out->siting) out->siting = in->siting;
  }
  out->width = last->width;
  out->height = last->height;
  out->interlaced = in->interlaced;
  out->rank = 0;
}

tfcap_status plan_measure(plan *self, tfcap_program *program, const tfcap_media *input,
                          const tfcap_media *wanted) {
  REQUIRE(program);
  tfcap_media output = *wanted;
  self->program = tfcap_program_ref(program);
  TRY_AT(media_init(&self->input, input), "the input");
  if (!self->input.format) return FAIL(TFCAP_ERROR_INVALID, "the input must be a picture");
  self->steps = copy_steps(program);
  plan_step(self, 0)->mosaic = self->input.format->mosaic;
  plan_step(self, 0)->width = self->input.info.width;
  plan_step(self, 0)->height = self->input.info.height;
  for (int i = 1; i < (int)self->steps->len; i++) {
    measuring each = {self, plan_step(self, i), wanted};
    const node *measured = each.step->node;
    tfcap_status status = measure_stage(&each, &output);
    if (status == TFCAP_OK) continue;
    if (!measured->label) return status;
    error_prefix("%s", measured->label);
    return blame(measured->at, status);
  }
  const stage *last = program_node(program, program->output)->stage;
  if (!last || !last->array) complete_picture(self, &output);
  TRY_AT(media_init(&self->output, &output), "the output");
  return TFCAP_OK;
}

tfcap_status tfcap_program_output(tfcap_program *program, const tfcap_media *input,
                                  tfcap_media *output) {
  SIZED_READ(tfcap_media, wanted, output);
  g_auto(plan) measured = {0};
  TRY(plan_measure(&measured, program, input, &wanted));
  return sized_write(output, &measured.output.info, sizeof measured.output.info, "tfcap_media");
}
