#include "ir/infer.h"

#include "ir/fields.h"
#include "ir/foreign.h"
#include "ir/formulas.h"
#include "ir/implicit.h"
#include "ir/infer_stage.h"
#include "ir/properties.h"
#include "ir/transform.h"

static tfcap_status infer_step(const ir *self, step *made) {
  const stage_class *class = step_stage(made)->class;
  if (class->has_code) return infer_stage(self, made);
  inherit_properties(self, made);
  if (class->foreign) return infer_foreign(self, made);
  if (class->is_source) return type_set_data(&made->type, &made->node->array);
  made->result = step_input(self, made, 0)->result;
  if (type_is_array(input_type(self, made, 0))) return TFCAP_OK;
  return FAIL(TFCAP_ERROR_INVALID,
              "it takes an array, as from mean, histogram or tensor, and gets a picture");
}

static tfcap_status blame_step(const step *failed, tfcap_status status) {
  return step_blame(failed, failed->node->at, status);
}

/* The loop's types come from the picture that stands in on a first frame, so the result has to be alike. */
static tfcap_status check_feedback(const ir *self, const step *user, int index) {
  const value_type *start = input_type(self, user, index),
                   *result = &step_feedback(self, user)->type;
  TRY(step_check_picture(step_feedback(self, user)));
  if (result->width != start->width || result->height != start->height)
    return FAIL(TFCAP_ERROR_INVALID,
                "the result is %dx%d, and is fed back in place of a picture of %dx%d",
                result->width, result->height, start->width, start->height);
  if (result->interlaced != start->interlaced)
    return FAIL(
        TFCAP_ERROR_INVALID,
        "a deinterlaced result cannot be fed back into interlaced video; deinterlace first");
  return TFCAP_OK;
}

static tfcap_status check_loops(const ir *self) {
  for (int i = 1; i < (int)self->steps->len; i++) {
    const step *each = ir_step(self, i);
    for (int k = 0; k < step_stage(each)->num_inputs; k++)
      if (each->node->fed_back[k]) TRY(blame_step(each, check_feedback(self, each, k)));
  }
  return TFCAP_OK;
}

/* Tells the start of each loop of alpha that its result has. True if that is news to any. */
static bool feed_alpha_back(const ir *self) {
  bool changed = false;
  for (int i = 1; i < (int)self->steps->len; i++) {
    step *each = ir_step(self, i);
    const step *result = step_feedback(self, each);
    if (result && result->type.has_alpha && !each->loops_alpha) each->loops_alpha = changed = true;
  }
  return changed;
}

static tfcap_status infer_steps(const ir *self) {
  do {
    for (int i = 1; i < (int)self->steps->len; i++) {
      TRY(infer_formulas(self, ir_step(self, i)));
      TRY(blame_step(ir_step(self, i), infer_step(self, ir_step(self, i))));
    }
  } while (feed_alpha_back(self));
  return check_loops(self);
}

/* A file is taken for a picture if it can be one. */
static bool gives_array(const step *last) {
  return type_is_array(&last->type) &&
         !(stage_is(step_stage(last), STAGE_LOAD) && last->type.width);
}

static tfcap_status infer_output(port *out, tfcap_media wanted) {
  const value_type *type = &out->step->type;
  if (gives_array(out->step)) {
    out->output = type->data;
    return TFCAP_OK;
  }
  if (!wanted.format) wanted.format = type_format(type);
  if (!wanted.format) wanted.format = FOREIGN_FORMAT;
  wanted.width = type->width;
  wanted.height = type->height;
  type_complete_media(type, &wanted);
  return media_init(&out->output, &wanted);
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

tfcap_status ir_infer(ir *self, tfcap_program *program, const tfcap_media *input,
                      const tfcap_media *wanted) {
  REQUIRE(program);
  ir_init(self, program);
  self->wanted = *wanted;
  ir_add_port(self, TFCAP_PORT_INPUT, ir_step(self, 0));
  TRY_AT(infer_input(&ir_step(self, 0)->type, input), "the input");
  TRY(ir_find_fields(self));
  TRY(infer_steps(self));

  const step *last = ir_step(self, ir_step(self, program->output)->result);
  if (!gives_array(last)) TRY_AT(add_implicit_steps(self, &last), "the output");
  TRY_AT(add_overlays_step(self, &last), "the input");
  port *out = ir_port(self, ir_add_port(self, TFCAP_PORT_OUTPUT, last));
  TRY_AT(infer_output(out, *wanted), "the output");
  out->output.info.bottom_field_first =
      out->output.info.interlaced && ir_step(self, 0)->type.data.info.bottom_field_first;
  self->wanted = out->output.info;
  ir_trace_origins(self);
  for (int i = 1; i < (int)self->steps->len; i++)
    TRY(blame_step(ir_step(self, i), check_regions(self, ir_step(self, i))));
  return TFCAP_OK;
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
  for (int i = 1; i < (int)self->steps->len; i++) {
    step *each = ir_step(self, i);
    if (step_stage(each)->call) TRY(blame_step(each, infer_foreign(self, each)));
  }
  for (int i = 0; i < (int)self->ports->len; i++) {
    port *each = ir_port(self, i);
    if (each->kind == TFCAP_PORT_OUTPUT && !each->output.format)
      each->output = each->step->type.data;
  }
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
