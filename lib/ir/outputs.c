#include "ir/outputs.h"

#include "ir/expand.h"
#include "ir/implicit.h"
#include "ir/infer_batch.h"

/* An array from a file counts as a picture if it can be seen as one. */
static bool gives_array(const step *last) {
  return type_is_array(&last->type) &&
         !(stage_is(step_stage(last), STAGE_LOAD) && last->type.width);
}

static tfcap_status infer_media(const ir *self, port *out) {
  const value_type *type = &out->step->type;
  tfcap_media wanted = *out->wanted;
  if (gives_array(out->step)) {
    out->output = type->data;
    return TFCAP_OK;
  }
  if (!wanted.format) wanted.format = type_format(type);
  if (!wanted.format) wanted.format = FOREIGN_FORMAT;
  wanted.width = type->width;
  wanted.height = type->height;
  wanted.batch = (size_t)out->step->batch.count;
  wanted.bottom_field_first =
      type->interlaced && ir_step(self, out->step->source)->type.data.info.bottom_field_first;
  type_complete_media(type, &wanted);
  return media_init(&out->output, &wanted);
}

/* Adds and infers the steps that stack a batch of arrays into one, and gives the last of them. */
static tfcap_status stack_items(ir *self, int node_index, const step **out) {
  const int count = ir_count_kinds(self, node_index);
  int items[TFCAP_MAX_INPUTS] = {0};
  for (int kind = 0; kind < count; kind++)
    items[kind] = ir_find_step(self, node_index, kind)->result;
  *out = ir_step(self, ir_add_stack(self, program_node(self->program, node_index), items, count));
  for (step *each = ir_step(self, (*out)->partner); each <= *out; each++) {
    TRY(infer_batching(self, each));
    TRY(infer_role(self, each));
  }
  return TFCAP_OK;
}

static tfcap_status add_output(ir *self, int output) {
  const int node_index = program_output(self->program, output)->node;
  const step *last = ir_find_step(self, node_index, 0);
  const bool stacks = step_is_batch(last) && gives_array(last);
  if (stacks) TRY(stack_items(self, node_index, &last));
  for (int kind = 0; kind < (stacks ? 1 : ir_count_kinds(self, node_index)); kind++) {
    if (kind > 0) last = ir_find_step(self, node_index, kind);
    const bool has_items = output == 0 && step_is_batch(last);
    tfcap_media *wanted = request_output(&self->request, output, last->batch.kind);
    if (!gives_array(last)) TRY(add_implicit_steps(self, wanted, &last));
    const int endpoint = has_items ? ir_items_in(self) + self->request.batch_size
                         : output  ? ir_named_output(self, self->request.outputs[output].position)
                                   : DEFAULT_OUTPUT;
    port *made = ir_add_port(self, TFCAP_PORT_OUTPUT, last, endpoint);
    made->output_index = output, made->wanted = wanted;
  }
  return TFCAP_OK;
}

static tfcap_status blame_output(const ir *self, int output, tfcap_status status) {
  const char *name = program_output(self->program, output)->name;
  if (status != TFCAP_OK) error_prefix(name ? "the output '%s'" : "the output", name);
  return status;
}

tfcap_status ir_add_outputs(ir *self) {
  for (int i = 0; i < (int)self->program->outputs->len; i++)
    if (i == 0 || self->request.outputs[i].position >= 0)
      TRY(blame_output(self, i, add_output(self, i)));
  TRY_AT(add_overlays_step(self), "the input");
  for (int i = DEFAULT_OUTPUT; i < (int)self->ports->len; i++) {
    port *each = ir_port(self, i);
    if (self->overlays && each->step == ir_step(self, 0)) each->step = self->overlays;
    TRY(blame_output(self, each->output_index, infer_media(self, each)));
    if (each->output_index && each->step->type.open)
      return FAIL(TFCAP_ERROR_INVALID, "only the main output's size can be left to each frame");
    *each->wanted = each->output.info;
  }
  return TFCAP_OK;
}

const port *ir_find_output(const ir *self, int output, int kind) {
  for (int i = DEFAULT_OUTPUT; i < (int)self->ports->len; i++) {
    const port *each = ir_port(self, i);
    if (each->kind == TFCAP_PORT_OUTPUT && each->output_index == output &&
        (each->step->batch.kind == EVERY_ITEM || each->step->batch.kind == kind))
      return each;
  }
  return NULL;
}
