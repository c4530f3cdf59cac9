#include "ir/placing.h"

#include "ir/infer_boxes.h"

/* An accent may be saved as a letter of its own, or apart from its letter. */
static bool same_text(const char *a, const char *b) {
  g_autofree char *first = g_utf8_normalize(a, -1, G_NORMALIZE_DEFAULT),
                  *second = g_utf8_normalize(b, -1, G_NORMALIZE_DEFAULT);
  return g_str_equal(first, second);
}

/* Several classes may have one name. A number stands for the class of that number. */
static tfcap_status choose_classes(const box_type *boxes, const term *label, placing *out) {
  g_autoptr(GPtrArray) known = g_ptr_array_new();
  guint64 number = 0;
  for (int i = 0; i < boxes->num_labels; i++) {
    g_ptr_array_add(known, (void *)boxes->labels[i]);
    if (!same_text(boxes->labels[i], label->text)) continue;
    if (out->num_classes == TFCAP_MOST_CHOSEN_CLASSES)
      return FAIL(TFCAP_ERROR_LIMIT, "more than %d classes are called '%s'",
                  TFCAP_MOST_CHOSEN_CLASSES, label->text);
    out->classes[out->num_classes++] = i;
  }
  if (out->num_classes) return TFCAP_OK;
  if (g_ascii_string_to_unsigned(label->text, 10, 0, G_MAXINT, &number, NULL)) {
    out->classes[out->num_classes++] = (int)number;
    return TFCAP_OK;
  }
  if (boxes->labels) return fail_unknown(label->at, "label", label->text, known);
  return FAIL(TFCAP_ERROR_INVALID,
              "its boxes have no labels, so give them a file of labels or write the number of '%s'",
              label->text);
}

tfcap_status infer_box_taker(const ir *self, step *made) {
  const stage *def = step_stage(made);
  const value_type *given = input_type(self, made, 1);
  const term *label = made->values[stage_find_regions(def)].term;
  if (!type_is_boxes(given)) return type_refuse(given, "boxes, as from detections, top or boxes");
  if (stage_crops(def) && input_type(self, made, 0)->interlaced)
    return FAIL(TFCAP_ERROR_INVALID, "it needs whole frames; deinterlace its input first");
  const size_t rows =
      stage_crops(def) ? (size_t)step_number(made, "max") : (size_t)type_count_rows(given);
  /* A box takes 4 floats as a region, and 8 as a crop or as two marks. */
  const size_t floats = def->takes_boxes == PLACED_REGIONS ? 4 : BOX_COLUMNS;
  g_free(made->placing);
  made->placing = g_new0(placing, 1);
  TRY(media_init(&made->placing->placed,
                 &(tfcap_media){sizeof(tfcap_media), "float32", .rank = 2, {rows, floats}}));
  return label ? choose_classes(&given->boxes, label, made->placing) : TFCAP_OK;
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
                                   "from; for a grid, draw before it or look for them after it");
}
