#include "runtime/box_results.h"

tfcap_box box_of_row(const BoxRow *row, const box_type *type) {
  const int index = (int)row->class_index;
  const char *label = index >= 0 && index < type->num_labels ? type->labels[index] : "";
  return (tfcap_box){sizeof(tfcap_box),
                     (double)row->x,
                     (double)row->y,
                     (double)row->width,
                     (double)row->height,
                     .score = (double)row->score,
                     index,
                     *label ? label : NULL,
                     (int64_t)row->id};
}

const tfcap_results *box_leave_grid(const ir *program, const step *grid,
                                    const tfcap_results *origin, tfcap_box *box) {
  const value_type *cell = &ir_step(program, grid->partner)->type;
  const double x = CLAMP(box->x + box->width / 2, 0, grid->type.width - 1);
  const double y = CLAMP(box->y + box->height / 2, 0, grid->type.height - 1);
  const int item = (int)y / cell->height * (grid->type.width / cell->width) + (int)x / cell->width;
  double place[] = {box->x, box->y, box->width, box->height};
  if ((size_t)item >= origin->num_items ||
      !tfcap_map_box(origin->items[item]->to_source, false, place))
    return NULL;
  box->x = place[0], box->y = place[1], box->width = place[2], box->height = place[3];
  box->source_item = origin->items[item]->source_item;
  return origin->items[item];
}

void list_boxes(const ir *program, const step *made, const BoxRow *rows,
                const tfcap_results *origin, GArray *out) {
  const box_type *type = &made->type.boxes;
  const step *source = ir_step(program, type->source);
  g_array_set_size(out, 0);
  for (int list = 0; list < type->lists; list++, rows += type_count_rows(&made->type)) {
    for (int i = 0; i < (int)rows->count; i++) {
      tfcap_box box = box_of_row(&rows[i], type);
      box.source_item = type->lists > 1 ? (size_t)list : origin->source_item;
      if (source->role != ROLE_WHOLE || box_leave_grid(program, source, origin, &box))
        g_array_append_val(out, box);
    }
  }
}
