#include "views.h"

#include <math.h>
#include <string.h>

/* The picture starts at `corner` of the buffer. */
static void add_unmoved(GArray *views, const SetupInput *input, const int corner[2]) {
  const GstVideoInfo *size = &input->config.format.info;
  const double x = corner[0], y = corner[1];
  /* Boxes that are decoded from an array have no picture to be cut to. */
  const View view = {input,
                     {1, 0, -x, 0, 1, -y, 0, 0, 1},
                     {x, y, size->width ? size->width : TFCAP_MAX_SIDE,
                      size->height ? size->height : TFCAP_MAX_SIDE}};
  g_array_append_val(views, view);
}

GArray *views_of_input(const SetupInput *input) {
  GArray *views = g_array_new(FALSE, FALSE, sizeof(View));
  add_unmoved(views, input, (int[]){0, 0});
  return views;
}

static void add_moved(GArray *views, const Frame *frame, const tfcap_media *made,
                      const tfcap_results *shown) {
  const SetupInput *input = setup_find_source(frame->setup, shown->source, shown->source_item);
  if (!input || !shown->to_source || !frame_input(frame, input)->is_valid) return;
  View view = {input, .bounds = {0, 0, made->width, made->height},
               shown->cell && shown->object ? shown : NULL, shown->cell != NULL};
  for (int axis = 0; shown->cell && axis < 2; axis++) {
    const double end = MIN(shown->cell[axis] + shown->cell[axis + 2], view.bounds[axis + 2]);
    view.bounds[axis] = MAX(shown->cell[axis], 0);
    view.bounds[axis + 2] = end - view.bounds[axis];
  }
  memcpy(view.to_source, shown->to_source, sizeof view.to_source);
  g_array_append_val(views, view);
}

static bool has_cells(const tfcap_results *results) {
  for (size_t i = 0; i < results->num_items; i++)
    if (results->items[i]->cell) return true;
  return false;
}

bool views_are_unmoved(const tfcap_media *made, const tfcap_results *results) {
  return made->rank && !(made->width && (results->to_source || has_cells(results)));
}

GArray *views_of_output(const Frame *frame, const SetupOutput *output, const FrameOutput *own,
                        const tfcap_results *results) {
  GArray *views = g_array_new(FALSE, FALSE, sizeof(View));
  const tfcap_media *made = &own->made;
  int corner[2] = {0};
  if (output->config.passes) {
    mapping_origin(own->buffer, &output->config.format, corner);
    add_unmoved(views, output->own_input, corner);
  } else if (views_are_unmoved(made, results)) {
    if (output->own_input) add_unmoved(views, output->own_input, corner);
  } else {
    add_moved(views, frame, made, results);
    for (size_t i = 0; i < results->num_items; i++)
      if (results->items[i]->cell) add_moved(views, frame, made, results->items[i]);
  }
  return views;
}

const View *views_find(const GArray *views, const SetupInput *input) {
  for (guint i = 0; i < views->len; i++) {
    const View *view = &g_array_index(views, View, i);
    if (view->input == input && !view->crop) return view;
  }
  return NULL;
}

bool view_place(const View *self, double box[4]) {
  const double slack = 1e-3; /* A box that only touches the view is outside it. */
  if (!tfcap_map_box(self->to_source, true, box)) return false;
  for (int axis = 0; axis < 2; axis++) {
    const double end = MIN(box[axis] + box[axis + 2], self->bounds[axis] + self->bounds[axis + 2]);
    box[axis] = MAX(box[axis], self->bounds[axis]);
    box[axis + 2] = end - box[axis];
  }
  return box[2] > slack && box[3] > slack;
}

/* A box that would round to nothing keeps the pixel of its centre. */
static void round_box(const double box[4], int out[4]) {
  for (int axis = 0; axis < 2; axis++) {
    const double start = round(box[axis]), length = round(box[axis] + box[axis + 2]) - start;
    out[axis] = (int)(length > 0 ? start : floor(box[axis] + box[axis + 2] / 2));
    out[axis + 2] = MAX((int)length, 1);
  }
}

bool views_place(const GArray *views, const SetupInput *input, const tfcap_box *box,
                 const char *found_by, int out[4]) {
  for (guint i = 0; i < views->len; i++) {
    const View *view = &g_array_index(views, View, i);
    const tfcap_results *crop = view->crop;
    if (crop && (crop->object->id != box->id || g_strcmp0(crop->found_by, found_by) != 0)) continue;
    double moved[] = {box->x, box->y, box->width, box->height};
    if (view->input != input || !view_place(view, moved)) continue;
    round_box(moved, out);
    return true;
  }
  return false;
}
