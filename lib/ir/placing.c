#include "ir/placing.h"

#include "ir/infer_boxes.h"

tfcap_status infer_box_taker(const ir *self, step *made) {
  const stage *def = step_stage(made);
  const value_type *given = input_type(self, made, 1);
  if (!type_is_boxes(given)) return type_refuse(given, "boxes, as from detections, top or boxes");
  if (stage_crops(def) && input_type(self, made, 0)->interlaced)
    return FAIL(TFCAP_ERROR_INVALID, "it needs whole frames; deinterlace its input first");
  const size_t rows =
      stage_crops(def) ? (size_t)step_number(made, "max") : (size_t)type_count_rows(given);
  /* A box takes 4 floats as a region, and 8 as a crop or as two marks. */
  const size_t floats = def->takes_boxes == PLACED_REGIONS ? 4 : BOX_COLUMNS;
  g_free(made->placing);
  made->placing = g_new0(placing, 1);
  return media_init(&made->placing->placed,
                    &(tfcap_media){sizeof(tfcap_media), "float32", .rank = 2, {rows, floats}});
}

tfcap_status check_box_source(const ir *self, const step *taker) {
  const box_type *boxes = &input_type(self, taker, 1)->boxes;
  const step *source = ir_step(self, input_type(self, taker, 0)->origin.source);
  if (!boxes->by_item && boxes->lists > 1)
    return FAIL(TFCAP_ERROR_INVALID, "its boxes are %d lists, and it has one picture",
                boxes->lists);
  const bool is_item = source->written == 0 && !step_stage(source);
  if (boxes->by_item ? is_item : source->result == boxes->source) return TFCAP_OK;
  return FAIL(TFCAP_ERROR_INVALID, "its boxes were not found in the input that its picture is made "
                                   "from; a grid and each crop count as inputs of their own");
}
