#include "runtime/regions.h"

#include "media/box_layout.h"
#include "runtime/frame_arrays.h"

#include <math.h>
#include <string.h>

/* Gives the label that follows "regions/" in an array's name, "" for plain "regions", and NULL for
 * any other name. */
static const char *label_of(const char *name) {
  if (!g_str_has_prefix(name, TFCAP_REGIONS)) return NULL;
  const char *rest = name + strlen(TFCAP_REGIONS);
  return *rest == '/' ? rest + 1 : *rest ? NULL : rest;
}

/* Gives the class with this label, or -1. With a file of labels, the label may also be the number
 * of the class. */
static float find_class(const node *user, const char *label) {
  guint64 number = 0;
  int count = 0;
  for (; user->labels && user->labels[count]; count++)
    if (*label && g_str_equal(user->labels[count], label)) return (float)count;
  const bool is_number =
      count && node_text(user, "labels") &&
      g_ascii_string_to_unsigned(label, 10, 0, (guint64)count - 1, &number, NULL);
  return is_number ? (float)number : -1;
}

/* A region that comes without an id gets its index in the list. */
static tfcap_status add_regions(const tfcap_array *given, float class_index, GArray *out) {
  const size_t columns = given->shape[1];
  for (size_t i = 0; i < given->shape[0]; i++) {
    const float *at = (const float *)given->data + i * columns;
    BoxRow row = {at[0], at[1], at[2], at[3], 0, class_index, (float)out->len};
    if (columns > 4) row.score = isfinite(at[4]) ? at[4] : 0, row.id = at[5];
    if (!isfinite((double)row.x + (double)row.y + (double)row.width + (double)row.height) ||
        row.width < 0 || row.height < 0)
      return FAIL(TFCAP_ERROR_INVALID, "a box of '%s' is not finite, or has a negative size",
                  given->name);
    if (!(fabsf(row.id) <= 0x1p24F))
      return FAIL(TFCAP_ERROR_INVALID, "an id of '%s' is not below 2^24", given->name);
    if (row.width == 0 || row.height == 0) continue;
    if (out->len == TFCAP_MAX_BOXES)
      return FAIL(TFCAP_ERROR_LIMIT, "the frame is past the limit of %d regions", TFCAP_MAX_BOXES);
    g_array_append_val(out, row);
  }
  return TFCAP_OK;
}

static bool is_listed(const term *wanted, const char *label) {
  const term *each = first_listed(wanted);
  while (each && !g_str_equal(each->text, label)) each = next_listed(wanted, each);
  return each;
}

/* Whether the step asks for the regions of this array. `boxes` also matches them by class, so that
 * a label given as a number is found. */
static bool is_wanted(const step *user, const char *name, float class_index) {
  const term *wanted = user->values[stage_find_regions(step_stage(user))].term;
  if (!wanted) return true;
  for (int i = 0; i < user->chosen.count; i++)
    if (user->chosen.classes[i] == (int)class_index) return true;
  return strchr(name, '/') && is_listed(wanted, label_of(name));
}

/* Appends a BoxRow for each of the frame's regions that the step asks for. */
static tfcap_status list_regions(const tfcap_frame *frame, const step *user, GArray *out) {
  for (size_t i = 0; i < frame->num_arrays; i++) {
    tfcap_array given;
    media layout;
    TRY(frame_read_array(frame, i, &given, &layout));
    const char *label = label_of(given.name);
    const float class_index = label ? find_class(user->node, label) : -1;
    if (!label || !is_wanted(user, given.name, class_index)) continue;
    if (!g_str_equal(given.type, "float32") || given.rank != 2 ||
        (given.shape[1] != 4 && given.shape[1] != 6))
      return refuse_array(&given, &layout, "float32[N, 4] or float32[N, 6]");
    TRY(add_regions(&given, class_index, out));
  }
  return TFCAP_OK;
}

/* The regions come from the input that the picture is made from. Regions often mark what must be
 * hidden, so one whose transformed box has no bounds covers the whole picture. */
tfcap_status regions_in_picture(const bindings *memory, const step *user, GByteArray *out) {
  const step *picture = step_input(&memory->plan->ir, user, 0);
  const step *input = ir_step(&memory->plan->ir, picture->type.origin.source);
  g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(BoxRow));
  TRY(list_regions(&endpoints_source(memory->ends, input, memory->item)->frame, user, rows));
  for (guint i = 0; i < rows->len; i++) {
    const BoxRow *row = &g_array_index(rows, BoxRow, i);
    double box[] = {(double)row->x, (double)row->y, (double)row->width, (double)row->height};
    BoxLayout placed = {0, 0, (float)picture->type.width, (float)picture->type.height};
    if (tfcap_map_box(step_origin(picture, memory->item)->transform, false, box) &&
        fabs(box[0]) + fabs(box[1]) + box[2] + box[3] < 1e30)
      placed = (BoxLayout){(float)box[0], (float)box[1], (float)box[2], (float)box[3]};
    g_byte_array_append(out, (const guint8 *)&placed, sizeof placed);
  }
  return TFCAP_OK;
}

static int by_falling_score(const void *a, const void *b) {
  const float first = ((const BoxRow *)a)->score, second = ((const BoxRow *)b)->score;
  return (first < second) - (first > second);
}

static bool is_sorted(const GArray *rows) {
  for (guint i = 1; i < rows->len; i++)
    if (g_array_index(rows, BoxRow, i).score > g_array_index(rows, BoxRow, i - 1).score)
      return false;
  return true;
}

/* GLib's sort is stable, so regions without scores keep their order. */
tfcap_status regions_as_boxes(const bindings *memory, const step *maker, GByteArray *out) {
  const endpoints *ends = memory->ends;
  const box_type *boxes = &maker->type.boxes;
  const guint most = (guint)type_count_rows(&maker->type);
  for (int list = 0; list < boxes->lists; list++) {
    const endpoint *own = &ends->at[boxes->by_item ? ends->items_in + list : DEFAULT_INPUT];
    g_autoptr(GArray) rows = g_array_new(FALSE, TRUE, sizeof(BoxRow));
    if (!boxes->by_item || own->kind != NONE) TRY(list_regions(&own->frame, maker, rows));
    if (!is_sorted(rows)) g_array_sort(rows, by_falling_score);
    for (guint i = 0; i < rows->len; i++)
      g_array_index(rows, BoxRow, i).count = (float)MIN(rows->len, most);
    g_array_set_size(rows, most);
    g_byte_array_append(out, (const guint8 *)rows->data, most * (guint)sizeof(BoxRow));
  }
  return TFCAP_OK;
}
