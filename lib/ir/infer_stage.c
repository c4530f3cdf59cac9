#include "ir/infer_stage.h"

#include "ir/expressions.h"
#include "ir/properties.h"
#include "lang/stage_inputs.h"

#include <math.h>

static tfcap_status infer_size(const ir *program, step *made) {
  const stage *def = step_stage(made);
  const value_type *first = input_type(program, made, 0);
  double width = first->width, height = first->height;
  for (int i = 1; i < stage_count_pictures(def) && !def->class->reads_apart; i++)
    if (input_type(program, made, i)->width != first->width ||
        input_type(program, made, i)->height != first->height)
      return FAIL(TFCAP_ERROR_INVALID, "its inputs differ in size: '%s' is %dx%d and '%s' is %dx%d",
                  def->inputs[0], first->width, first->height, def->inputs[i],
                  input_type(program, made, i)->width, input_type(program, made, i)->height);
  if (def->width) {
    TRY(step_evaluate(program, made, def->width, &width));
    TRY(step_evaluate(program, made, def->height, &height));
  }
  width = round_down(width), height = round_down(height);
  if (!(width >= 1 && height >= 1))
    return FAIL(TFCAP_ERROR_INVALID, "it would give an empty picture, %.0fx%.0f", width, height);
  if (width > TFCAP_MAX_SIDE || height > TFCAP_MAX_SIDE)
    return FAIL(TFCAP_ERROR_LIMIT, "%.0fx%.0f is past the limit of %d pixels a side", width, height,
                TFCAP_MAX_SIDE);
  made->type.width = (int)width;
  made->type.height = (int)height;
  return TFCAP_OK;
}

static tfcap_status infer_array(const ir *program, const step *made, const term *declared,
                                media *out) {
  const stage *def = step_stage(made);
  int chooser = stage_find_param(def, declared->text);
  tfcap_media array = {sizeof array, declared->text, made->type.width, made->type.height};
  if (chooser >= 0)
    array.format = stage_param(def, (guint)chooser)->choices[(int)made->values[chooser].numbers[0]];
  for (const term *part = declared->parts; part; part = part->next) {
    double length = 0;
    TRY(step_evaluate(program, made, part, &length));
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
  if (def->takes_boxes) return TFCAP_OK; /* infer_box_taker has checked the boxes. */
  if (array_pattern_matches(taken, &source->type.data.info)) return TFCAP_OK;
  g_autofree char *wanted = array_pattern_to_text(taken);
  g_autofree char *given = type_is_array(&source->type) ? media_to_text(&source->type.data) : NULL;
  return FAIL(TFCAP_ERROR_INVALID, "its input '%s' takes %s, and gets %s", def->inputs[index],
              wanted, given ? given : "a picture");
}

tfcap_status infer_stage(const ir *program, step *made) {
  const stage *def = step_stage(made);
  const step *first = step_input(program, made, 0);
  double skip = 0, linear = 0, weighs = 0, heavy = 0;
  for (int i = 0; i < def->num_inputs; i++) TRY(check_input(program, made, i));
  inherit_properties(program, made);
  TRY(step_evaluate_lets(program, made));
  TRY(step_check_rules(program, made));
  TRY(infer_size(program, made));
  if (!made->prepared) made->prepared = g_new0(media, (size_t)def->num_preludes);
  for (int i = 0; i < def->num_preludes; i++)
    TRY(infer_array(program, made, def->preludes[i].array, &made->prepared[i]));
  if (def->array) return infer_array(program, made, def->array, &made->type.data);
  if (def->skip) TRY(step_evaluate(program, made, def->skip, &skip));
  if (def->deinterlaces) skip = !first->type.interlaced;
  if (def->linear) TRY(step_evaluate(program, made, def->linear, &linear));
  if (def->weighs_alpha) TRY(step_evaluate(program, made, def->weighs_alpha, &weighs));
  if (def->heavy) TRY(step_evaluate(program, made, def->heavy, &heavy));
  made->linear = linear != 0;
  made->is_heavy = heavy != 0;
  made->weighs_alpha = weighs != 0 && first->type.has_alpha;
  /* A stage whose input is an array is never skipped, because its users would then get an array in
   * place of a picture. */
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
    /* A stage that moves pixels keeps its `let` values, because the kernels were made for the size
     * that those give. */
    if (changed && !def->moves) (void)step_evaluate_lets(self, each);
    const int moved = each->type.mosaic ? moved_mosaic(self, each) : 0;
    if (moved && moved != each->type.mosaic) each->type.mosaic = moved, changed = true;
  }
}
