#include "ir/infer.h"

#include "ir/classes.h"
#include "ir/expand.h"
#include "ir/fields.h"
#include "ir/foreign.h"
#include "ir/formulas.h"
#include "ir/infer_batch.h"
#include "ir/infer_boxes.h"
#include "ir/infer_stage.h"
#include "ir/masks.h"
#include "ir/outputs.h"
#include "ir/placing.h"
#include "ir/properties.h"
#include "ir/tensors.h"
#include "ir/transform.h"
#include "lang/ports.h"

static tfcap_status infer_step(const ir *self, step *made) {
  const stage_class *class = step_stage(made)->class;
  TRY(infer_batching(self, made));
  if (made->role != ROLE_STAGE) return infer_role(self, made);
  if (step_stage(made)->takes_boxes) TRY(infer_box_taker(self, made));
  if (class->has_code) {
    TRY(check_field_rows(self, made));
    TRY(infer_stage(self, made));
    return step_stage(made)->batch ? infer_items(self, made) : TFCAP_OK;
  }
  inherit_properties(self, made);
  if (class->gives_boxes || stage_decodes(step_stage(made))) return infer_box_maker(self, made);
  if (class->kind == STAGE_OUTPUT) return infer_output(self, made);
  if (stage_runs_model(step_stage(made))) return infer_model(self, made);
  if (class->foreign) return infer_foreign(self, made);
  if (class->is_source) return type_set_data(&made->type, &made->node->array);
  made->result = step_input(self, made, 0)->result;
  return step_check_array(step_input(self, made, 0));
}

static tfcap_status blame_step(const step *failed, tfcap_status status) {
  return step_blame(failed, failed->node->at, status);
}

/* A loop's types come from the picture that stands in on a first frame, so the fed-back result has
 * to match that picture. */
static tfcap_status check_feedback(const ir *self, const step *user, int index) {
  const value_type *start = input_type(self, user, index),
                   *result = &step_feedback(self, user)->type;
  TRY(step_check_picture(step_feedback(self, user)));
  if (result->width != start->width || result->height != start->height)
    return FAIL(TFCAP_ERROR_INVALID,
                "the result is %dx%d, and is fed back in place of a picture of %dx%d",
                result->width, result->height, start->width, start->height);
  if (!batching_equal(step_feedback(self, user)->batch, step_input(self, user, index)->batch))
    return FAIL(TFCAP_ERROR_INVALID, "a batch and a single picture cannot stand in for each other");
  if (result->interlaced != start->interlaced)
    return FAIL(
        TFCAP_ERROR_INVALID,
        "a deinterlaced result cannot be fed back into interlaced video; deinterlace first");
  return TFCAP_OK;
}

static tfcap_status check_loops(const ir *self) {
  for (int i = self->num_inputs; i < (int)self->steps->len; i++) {
    const step *each = ir_step(self, i);
    for (int k = 0; k < step_stage(each)->num_inputs; k++)
      if (each->node->fed_back[k]) TRY(blame_step(each, check_feedback(self, each, k)));
  }
  return TFCAP_OK;
}

/* Marks each step that reads a fed-back result which has alpha. True if any was not marked
 * before. */
static bool feed_alpha_back(const ir *self) {
  bool changed = false;
  for (int i = self->num_inputs; i < (int)self->steps->len; i++) {
    step *each = ir_step(self, i);
    const step *result = step_feedback(self, each);
    if (result && result->type.has_alpha && !each->loops_alpha) each->loops_alpha = changed = true;
  }
  return changed;
}

static tfcap_status infer_steps(const ir *self) {
  do {
    for (int i = self->num_inputs; i < (int)self->steps->len; i++) {
      TRY(infer_formulas(self, ir_step(self, i)));
      TRY(blame_step(ir_step(self, i), infer_step(self, ir_step(self, i))));
      TRY(infer_chosen_classes(self, ir_step(self, i)));
    }
  } while (feed_alpha_back(self));
  return check_loops(self);
}

static tfcap_status infer_input(value_type *type, const tfcap_media *given) {
  media input;
  TRY(media_init(&input, given));
  const tfcap_media *info = &input.info;
  for (int i = 1; i < info->rank; i++)
    if (!info->shape[i]) return FAIL(TFCAP_ERROR_INVALID, "only its first dimension may be 0");
  type->open = info->rank && !info->shape[0];
  type->color = (color_coding){input.format, info->matrix, info->range, info->siting};
  type->light = input.format ? light_of(info) : (light){0};
  type->pixel_aspect = input.format ? info->pixel_aspect : 1;
  type->orientation = input.format ? info->orientation : TFCAP_ORIENTATION_UPRIGHT;
  type->interlaced = info->interlaced;
  type->alternate = info->alternate;
  type->mosaic = input.format ? input.format->mosaic : 0;
  return type_set_data(type, info);
}

/* Where nothing feeds `in`, files and arrays inherit from the first named input instead. */
static const tfcap_media *media_of_input(const ir *self, const step *input) {
  const request *asked = &self->request;
  if (input->written) return &asked->inputs[input->written].media;
  if (!asked->has_input) return media_of_input(self, input + 1);
  const int picked = input->variant - FIRST_PICKED;
  return &asked->kinds[picked < 0 ? input->variant : asked->picked_kinds[picked]].input;
}

static tfcap_status check_input(const ir *self, const step *input) {
  if (!self->request.batch_size && !self->request.num_inputs) return TFCAP_OK;
  if (input->type.open)
    return FAIL(TFCAP_ERROR_INVALID, "only a lone input can leave its size to each frame");
  if (input->type.data.info.has_overlays)
    return FAIL(TFCAP_ERROR_INVALID, "only a lone input can have overlays");
  return TFCAP_OK;
}

static tfcap_status infer_inputs(const ir *self) {
  for (step *each = ir_step(self, self->num_inputs - 1); each >= ir_step(self, 0); each--) {
    const char *name = each->node->input_name;
    tfcap_status status = infer_input(&each->type, media_of_input(self, each));
    if (status == TFCAP_OK) status = check_input(self, each);
    if (status != TFCAP_OK) error_prefix(name ? "the input '%s'" : "the input", name);
    TRY(status);
  }
  return TFCAP_OK;
}

static void add_input_port(ir *self, step *input) {
  const int picked = input->variant - FIRST_PICKED;
  const int endpoint = input->written
                           ? FIRST_NAMED_INPUT + self->request.inputs[input->written].position
                       : self->request.batch_size ? ir_items_in(self) + MAX(picked, 0)
                                                  : DEFAULT_INPUT;
  input->port = (int)self->ports->len;
  ir_add_port(self, TFCAP_PORT_INPUT, input, endpoint)->unused =
      step_is_batch(input) ? !self->reads_items : !input->written && !self->request.has_input;
}

static void forget_size(tfcap_media *wanted) {
  if (wanted->width || wanted->height) wanted->pixel_aspect = 0;
  wanted->width = wanted->height = 0;
}

tfcap_status ir_infer_config(ir *self, tfcap_program *program, const tfcap_filter_config *config,
                             bool unsized) {
  enum { MOST_ADDED_STEPS = 4 }; /* For each kind of item of each output. */
  request *asked = &self->request;
  REQUIRE(program);
  ir_init(self, program);
  TRY(request_init(asked, program, config));
  for (int i = 0; unsized && i < asked->num_kinds; i++) forget_size(&asked->kinds[i].output);
  for (int i = 0; unsized && i < TFCAP_MAX_OUTPUTS; i++) forget_size(&asked->outputs[i].media);
  TRY(ir_expand(self));
  ir_reserve_steps(self, MOST_ADDED_STEPS * asked->num_kinds * (1 + asked->num_outputs));
  self->num_endpoints = ir_items_in(self) + asked->batch_size;
  add_input_port(self, ir_step(self, 0));
  TRY(infer_inputs(self));
  TRY(ir_find_fields(self));
  TRY(infer_steps(self));
  TRY(ir_add_outputs(self));
  for (int i = 1; i < self->num_inputs; i++) add_input_port(self, ir_step(self, i));
  ir_trace_origins(self);
  for (int i = self->num_inputs; i < (int)self->steps->len; i++) {
    const step *each = ir_step(self, i);
    TRY(blame_step(each, check_masks(self, each)));
    if (each->placing) TRY(blame_step(each, check_box_source(self, each)));
  }
  return TFCAP_OK;
}

tfcap_status ir_infer(ir *self, tfcap_program *program, const tfcap_media *input,
                      const tfcap_media *wanted) {
  return ir_infer_config(self, program,
                         &(tfcap_filter_config){sizeof(tfcap_filter_config), input, wanted}, false);
}

static tfcap_status resize_input(value_type *type, size_t bytes) {
  tfcap_media sized = type->data.info;
  sized.shape[0] = 1;
  size_t unit = tfcap_media_bytes(&sized);
  if (!unit) return TFCAP_ERROR_LIMIT;
  sized.shape[0] = bytes / unit;
  if (bytes % unit == 0) return type_set_data(type, &sized);
  sized.shape[0] = 0;
  g_autofree char *text = media_to_text(&(media){sized});
  return FAIL(TFCAP_ERROR_INVALID, "it has %zu bytes, and %s comes in multiples of %zu", bytes,
              text, unit);
}

static tfcap_status resize_steps(ir *self) {
  TRY_AT(resize_input(&ir_step(self, 0)->type, self->input_bytes), "the input");
  for (int i = self->num_inputs; i < (int)self->steps->len; i++) {
    step *each = ir_step(self, i);
    if (step_stage(each)->call && !stage_runs_model(step_stage(each)))
      TRY(blame_step(each, infer_foreign(self, each)));
  }
  port *out = ir_port(self, DEFAULT_OUTPUT);
  if (!out->output.format) out->output = out->step->type.data;
  return TFCAP_OK;
}

tfcap_status ir_resize(ir *self, size_t input_bytes, bool *changed) {
  *changed = ir_port(self, DEFAULT_INPUT)->step->type.open &&
             (input_bytes != self->input_bytes || input_bytes == UNSIZED);
  if (!*changed) return TFCAP_OK;
  self->input_bytes = input_bytes;
  tfcap_status status = resize_steps(self);
  if (status != TFCAP_OK) self->input_bytes = UNSIZED;
  return status;
}

tfcap_status tfcap_program_output(tfcap_program *program, const tfcap_media *input,
                                  tfcap_media *output) {
  SIZED_READ(tfcap_media, wanted, output);
  g_auto(ir) inferred = {0};
  TRY(ir_infer(&inferred, program, input, &wanted));
  return sized_write(output, &ir_port(&inferred, DEFAULT_OUTPUT)->output.info, sizeof *output,
                     "tfcap_media");
}

tfcap_status tfcap_program_describe(tfcap_program *program, const tfcap_filter_config *given,
                                    const char *output, size_t kind, tfcap_media *out) {
  SIZED_READ(tfcap_filter_config, config, given);
  g_auto(ir) inferred = {0};
  int index = 0;
  TRY(ir_infer_config(&inferred, program, &config, false));
  TRY(program_find_output(program, output, &index));
  if (kind >= (size_t)inferred.request.num_kinds)
    return FAIL(TFCAP_ERROR_INVALID, "the config has no kind %zu", kind);
  const port *found = ir_find_output(&inferred, index, (int)kind);
  if (!found) return FAIL(TFCAP_ERROR_INVALID, "the config lacks the output '%s'", output);
  return sized_write(out, &found->output.info, sizeof *out, "tfcap_media");
}

static bool has_row_for_each_item(const ir *self, const step *array) {
  const step *whole = ir_step(self, array->type.origin.source);
  return whole->role == ROLE_WHOLE && type_is_array(&whole->type) &&
         ir_step(self, whole->partner)->batch.kind != EVERY_ITEM &&
         array->type.data.info.shape[0] == (size_t)self->request.batch_size;
}

tfcap_status tfcap_program_describe_attachment(tfcap_program *program,
                                               const tfcap_filter_config *given, const char *label,
                                               tfcap_media *out) {
  SIZED_READ(tfcap_filter_config, config, given);
  g_auto(ir) inferred = {0};
  REQUIRE(label);
  TRY(ir_infer_config(&inferred, program, &config, false));
  for (int i = inferred.num_inputs; i < (int)inferred.steps->len; i++) {
    const step *each = ir_step(&inferred, i);
    if (!stage_attaches(step_stage(each)) || !g_str_equal(each->node->label, label)) continue;
    tfcap_media array = input_type(&inferred, each, 0)->data.info;
    array.batch =
        has_row_for_each_item(&inferred, step_input(&inferred, each, 0)) ? array.shape[0] : 0;
    return sized_write(out, &array, sizeof *out, "tfcap_media");
  }
  return FAIL(TFCAP_ERROR_INVALID, "the graph has no attach called '%.64s'", label);
}
