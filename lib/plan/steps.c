/* From nodes to steps: what each gives for one input, and the output. */
#include "plan/plan.h"

static void step_clear(void *data) {
  step *self = data;
  values_free(self->values, self->node->stage);
  g_free(self->lets);
  g_free(self->taken);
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
    if (def && def->call) made.taken = g_new0(media, (size_t)def->num_inputs);
    g_array_append_val(steps, made);
  }
  g_mutex_unlock(&program->lock);
  return steps;
}

tfcap_status step_set_data(step *self, const tfcap_media *data) {
  TRY(media_init(&self->data, data));
  const size_t *shape = self->data.info.shape;
  int rank = self->data.info.rank;
  bool seen = (rank == 2 || (rank == 3 && shape[2] <= 4)) && !self->open &&
              MAX(shape[0], shape[1]) <= TFCAP_MAX_SIDE && media_count(&self->data) > 0;
  self->width = !rank ? data->width : seen ? (int)shape[1] : 0;
  self->height = !rank ? data->height : seen ? (int)shape[0] : 0;
  return TFCAP_OK;
}

tfcap_status step_check_picture(const step *self) {
  const stage *def = self->node->stage;
  if (self->width && !(def && def->array)) return TFCAP_OK;
  g_autofree char *text = media_to_text(&self->data);
  return FAIL(
      TFCAP_ERROR_INVALID,
      "it takes a picture, and gets %s; only an array of [height, width] or [height, width, "
      "1 to 4] can be seen as one",
      text);
}

void plan_follow_input(const plan *self, tfcap_media *picture) {
  const tfcap_media *in = &self->input.info;
  const pixel_format *from = self->input.format, *to = format_find(picture->format);
  picture->interlaced = in->interlaced;
  picture->rank = 0;
  if (!from || !to) return;
  if (!picture->matrix &&
      (to->family == from->family || (to->family == FAMILY_GRAY && from->family == FAMILY_YUV)))
    picture->matrix = in->matrix;
  if (to->family != from->family) return;
  if (!picture->range) picture->range = in->range;
  if (!picture->siting) picture->siting = in->siting;
}

static tfcap_status measure_step(plan *self, step *measured, const tfcap_media *wanted) {
  const stage *def = measured->node->stage;
  if (def->call) return plan_measure_foreign(self, measured);
  if (def->kind >= STAGE_LOAD) return step_set_data(measured, &measured->node->array);
  if (def->kind != STAGE_REPORT) return plan_measure_stage(self, measured, wanted);
  measured->result = step_input(self, measured, 0)->result;
  if (step_is_array(step_input(self, measured, 0))) return TFCAP_OK;
  return FAIL(TFCAP_ERROR_INVALID,
              "it takes an array, as from mean, histogram or tensor, and gets a picture");
}

static tfcap_status blame_step(const step *failed, tfcap_status status) {
  if (status == TFCAP_OK || !failed->node->label) return status;
  error_prefix("%s", failed->node->label);
  return blame(failed->node->at, status);
}

/* A file is taken for a picture if it can be one. */
static bool gives_array(const step *last) {
  const stage *def = last->node->stage;
  return step_is_array(last) && !(def && def->kind == STAGE_LOAD && last->width);
}

static tfcap_status measure_output(plan *self, tfcap_media output) {
  const step *last = plan_result(self);
  if (gives_array(last)) {
    self->output = last->data;
    return TFCAP_OK;
  }
  if (!output.format)
    output.format = last->data.format    ? last->data.info.format
                    : self->input.format ? self->input.info.format
                                         : FOREIGN_FORMAT;
  output.width = last->width;
  output.height = last->height;
  plan_follow_input(self, &output);
  return media_init(&self->output, &output);
}

static tfcap_status measure_input(plan *self, const tfcap_media *input) {
  step *first = plan_step(self, 0);
  TRY(media_init(&self->input, input));
  const tfcap_media *info = &self->input.info;
  for (int i = 1; i < info->rank; i++)
    if (!info->shape[i]) return FAIL(TFCAP_ERROR_INVALID, "only its first dimension may be 0");
  first->open = info->rank && !info->shape[0];
  first->mosaic = self->input.format ? self->input.format->mosaic : 0;
  return step_set_data(first, info);
}

tfcap_status plan_measure(plan *self, tfcap_program *program, const tfcap_media *input,
                          const tfcap_media *wanted) {
  REQUIRE(program);
  self->program = tfcap_program_ref(program);
  self->steps = copy_steps(program);
  self->input_bytes = UNSIZED;
  TRY_AT(measure_input(self, input), "the input");
  for (int i = 1; i < (int)self->steps->len; i++)
    TRY(blame_step(plan_step(self, i), measure_step(self, plan_step(self, i), wanted)));
  TRY_AT(measure_output(self, *wanted), "the output");
  plan_place(self);
  for (int i = 1; i < (int)self->steps->len; i++)
    TRY(blame_step(plan_step(self, i), plan_check_regions(self, plan_step(self, i))));
  return TFCAP_OK;
}

static tfcap_status resize_input(plan *self, size_t bytes) {
  tfcap_media sized = self->input.info;
  sized.shape[0] = 1;
  size_t unit = tfcap_media_bytes(&sized);
  if (!unit) return TFCAP_ERROR_LIMIT;
  sized.shape[0] = bytes / unit;
  if (bytes % unit == 0) return step_set_data(plan_step(self, 0), &sized);
  g_autofree char *text = media_to_text(&self->input);
  return FAIL(TFCAP_ERROR_INVALID, "it has %zu bytes, and %s comes in multiples of %zu", bytes,
              text, unit);
}

static tfcap_status resize_steps(plan *self) {
  TRY_AT(resize_input(self, self->input_bytes), "the input");
  for (int i = 1; i < (int)self->steps->len; i++) {
    step *each = plan_step(self, i);
    if (each->node->stage->call) TRY(blame_step(each, plan_measure_foreign(self, each)));
  }
  if (!self->output.format) self->output = plan_result(self)->data;
  plan_size_scratch(self);
  return TFCAP_OK;
}

tfcap_status plan_resize(plan *self, size_t input_bytes) {
  if (!plan_step(self, 0)->open || (input_bytes == self->input_bytes && input_bytes != UNSIZED))
    return TFCAP_OK;
  self->input_bytes = input_bytes;
  tfcap_status status = resize_steps(self);
  if (status != TFCAP_OK) self->input_bytes = UNSIZED;
  return status;
}

tfcap_status tfcap_program_output(tfcap_program *program, const tfcap_media *input,
                                  tfcap_media *output) {
  SIZED_READ(tfcap_media, wanted, output);
  g_auto(plan) measured = {0};
  TRY(plan_measure(&measured, program, input, &wanted));
  return sized_write(output, &measured.output.info, sizeof measured.output.info, "tfcap_media");
}
