#include "ir/lower_boxes.h"

#include "files/lettering.h"
#include "ir/infer_boxes.h"
#include "ir/pictures.h"
#include "ir/placing.h"

enum { LEAST_LETTER_SIZE = 11, ROWS_A_LETTER = 45 };

size_t count_candidates(const ir *self, const step *decoder) {
  if (!stage_is(step_stage(decoder), STAGE_DETECTIONS)) return 0;
  const decoded_shape shape = step_decoded_shape(self, decoder);
  return (size_t)shape.pictures * (size_t)shape.anchors;
}

void add_crops_edge(const lowering *self, op *decoder) {
  const step *crops = pictures_of(self->ir, step_input(self->ir, decoder->step, 0)).crops;
  if (crops && type_is_boxes(&decoder->step->type))
    op_add_edge(decoder, forms_of(self, crops)[FORM_REGIONS], EDGE_REGIONS);
}

/* Renders the text for `draw` into a table. The step keeps it, so the filter uploads it in the same
 * way as a table from a file. */
static int add_text(ir *self, const step *draw) {
  const int asked = (int)step_number(draw, "size");
  const int size = asked ? asked : MAX(draw->type.height / ROWS_A_LETTER, LEAST_LETTER_SIZE);
  const bool shows_names = (int)step_number(draw, "text") & DRAWS_LABELS;
  GBytes *table = lettering_render(node_text(draw->node, "font"), size, shows_names,
                                   input_type(self, draw, 1)->boxes.labels);
  draw->values->table = table;
  (void)media_init(
      &draw->placing->text,
      &(tfcap_media){sizeof(tfcap_media), "uint8", .rank = 1, {g_bytes_get_size(table)}});
  return ir_add_op(self, (op){OP_TABLE, draw, .data = &draw->placing->text, STORAGE_TABLE});
}

/* Whether the results of an output or of an attached array have to say where these crops are from. */
static bool crops_are_seen(const ir *self, const step *crops) {
  for (int i = 0; i < (int)self->ports->len; i++) {
    const port *each = ir_port(self, i);
    if (each->kind == TFCAP_PORT_OUTPUT && find_crops(self, each->step) == crops) return true;
  }
  for (int i = crops->result; i < (int)self->steps->len; i++) {
    const step *each = ir_step(self, i);
    if (stage_attaches(step_stage(each)) && find_crops(self, attached_origin(self, each)) == crops)
      return true;
  }
  return false;
}

/* The placing op belongs to the step of the picture that is drawn on or cut from. So each camera
 * has one, and all crops of a picture share it. */
void lower_placing(const lowering *self, const step *taker) {
  int *forms = forms_of(self, taker);
  op made = {OP_PLACE, step_input(self->ir, taker, 0), .data = &taker->placing->placed,
             STORAGE_SCRATCH, .taker = taker};
  op_add_edge(&made, forms_of(self, step_input(self->ir, taker, 1))[FORM_DATA], EDGE_MEMORY);
  if (step_stage(taker)->takes_boxes == PLACED_MARKS) {
    forms[FORM_TEXT] = add_text(self->ir, taker);
    op_add_edge(&made, forms[FORM_TEXT], EDGE_MEMORY);
  }
  forms[FORM_REGIONS] = ir_add_op(self->ir, made);
  if (stage_crops(step_stage(taker)) && crops_are_seen(self->ir, taker))
    ir_add_port_op(
        self->ir,
        (op){OP_REPORT, made.step, 1, {{forms[FORM_REGIONS], EDGE_MEMORY}}, .taker = taker},
        TFCAP_PORT_REPORT);
}
