#include "ir/classes.h"

/* Compares normalized text, because an accented letter may be saved as one character or as two. */
static bool same_text(const char *a, const char *b) {
  g_autofree char *first = g_utf8_normalize(a, -1, G_NORMALIZE_DEFAULT),
                  *second = g_utf8_normalize(b, -1, G_NORMALIZE_DEFAULT);
  return g_str_equal(first, second);
}

static tfcap_status add_class(const term *label, int index, ChosenLayout *out) {
  if (out->count == TFCAP_MOST_CHOSEN_CLASSES)
    return FAIL_AS(label->at, TFCAP_ERROR_LIMIT, "a stage can choose at most %d classes",
                   TFCAP_MOST_CHOSEN_CLASSES);
  out->classes[out->count++] = index;
  return TFCAP_OK;
}

/* Several classes may have one name. A number stands for the class of that number. */
static tfcap_status add_label(const box_type *boxes, const term *label, ChosenLayout *out) {
  g_autoptr(GPtrArray) known = g_ptr_array_new();
  const int before = out->count;
  guint64 number = 0;
  for (int i = 0; i < boxes->num_labels; i++) {
    g_ptr_array_add(known, (void *)boxes->labels[i]);
    if (same_text(boxes->labels[i], label->text)) TRY(add_class(label, i, out));
  }
  if (out->count > before) return TFCAP_OK;
  const bool is_number = g_ascii_string_to_unsigned(label->text, 10, 0, G_MAXINT, &number, NULL);
  if (is_number && boxes->classes && number >= (guint64)boxes->classes)
    return FAIL_AT(label->at, "there is no class %s, because the last is %d", label->text,
                   boxes->classes - 1);
  if (is_number) return add_class(label, (int)number, out);
  if (boxes->labels) return fail_unknown(label->at, "label", label->text, known);
  return FAIL_AT(label->at,
                 "the boxes have no labels, so give the stage that makes them its `labels`, or "
                 "write the number of '%s'",
                 label->text);
}

tfcap_status infer_chosen_classes(const ir *self, step *made) {
  const stage *def = step_stage(made);
  if (stage_find_regions(def) < 0 || !(def->takes_boxes || def->class->gives_boxes))
    return TFCAP_OK;
  const term *label = made->values[stage_find_regions(def)].term;
  const value_type *type = def->takes_boxes ? input_type(self, made, 1) : &made->type;
  made->chosen = (ChosenLayout){0};
  for (const term *each = label ? first_listed(label) : NULL; each; each = next_listed(label, each))
    TRY(add_label(&type->boxes, each, &made->chosen));
  return TFCAP_OK;
}
