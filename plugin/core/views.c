#include "views.h"

#include <math.h>
#include <string.h>

/* The picture starts at `corner` of the buffer. */
static void add_unmoved(GArray *views, const SetupInput *input, const int corner[2]) {
  const GstVideoInfo *size = &input->config.format.info;
  const double x = corner[0], y = corner[1];
  /* Boxes that are decoded from an array have no picture to end with. */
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
                      const tfcap_results *shown, bool is_cell) {
  const SetupInput *input = setup_find_source(frame->setup, shown->source, shown->source_item);
  if (!input || !shown->to_source || !frame_input(frame, input)->is_valid) return;
  View view = {input, .bounds = {0, 0, made->width, made->height},
               is_cell && shown->object ? shown : NULL};
  memcpy(view.to_source, shown->to_source, sizeof view.to_source);
  g_array_append_val(views, view);
}

GArray *views_of_output(const Frame *frame, const SetupOutput *output, const FrameOutput *own,
                        const tfcap_results *results) {
  GArray *views = g_array_new(FALSE, FALSE, sizeof(View));
  const tfcap_media *made = &own->made;
  int corner[2] = {0};
  if (output->config.passes) {
    mapping_origin(own->buffer, &output->config.format, corner);
    add_unmoved(views, output->own_input, corner);
  } else if (results->to_source && made->width) {
    add_moved(views, frame, made, results, false);
  } else if (!made->rank) {
    for (size_t i = 0; i < results->num_items; i++)
      add_moved(views, frame, made, results->items[i], true);
  } else if (output->own_input) {
    add_unmoved(views, output->own_input, corner);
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

static bool place(const View *view, const tfcap_box *box, int out[4]) {
  const double slack = 1e-3; /* A box that only touches the view is outside it. */
  double moved[] = {box->x, box->y, box->width, box->height};
  if (!tfcap_map_box(view->to_source, true, moved)) return false;
  for (int axis = 0; axis < 2; axis++) {
    const double start = MAX(moved[axis], view->bounds[axis]),
                 end = MIN(moved[axis] + moved[axis + 2],
                           view->bounds[axis] + view->bounds[axis + 2]);
    if (end - start < slack) return false;
    /* One that would round to nothing keeps the pixel of its centre. */
    const bool is_thin = round(end) == round(start);
    out[axis] = (int)(is_thin ? floor((start + end) / 2) : round(start));
    out[axis + 2] = is_thin ? 1 : (int)round(end) - out[axis];
  }
  return true;
}

bool views_place(const GArray *views, const SetupInput *input, const tfcap_box *box,
                 const char *found_by, int out[4]) {
  for (guint i = 0; i < views->len; i++) {
    const View *view = &g_array_index(views, View, i);
    const tfcap_results *crop = view->crop;
    if (crop && (crop->object->id != box->id || g_strcmp0(crop->found_by, found_by) != 0)) continue;
    if (view->input == input && place(view, box, out)) return true;
  }
  return false;
}
