#include "runtime/results.h"

#include "media/matrix.h"
#include "runtime/box_results.h"

#include <string.h>

/* The array of a `report` or an `attach`. */
typedef struct {
  tfcap_array array;
  size_t capacity;
  int dispatch;
  const step *made; /* The step that makes the array. */
  tfcap_attachment attachment;
  GArray *boxes;
  GPtrArray *box_list;
} download;

static void download_free(void *data) {
  g_autofree download *self = data;
  g_free((void *)self->array.data);
  g_array_unref(self->boxes);
  g_ptr_array_unref(self->box_list);
}

static void add_download(results *self, const ir *program, const step *owner, int index) {
  download *added = g_new(download, 1);
  *added = (download){{sizeof(tfcap_array), owner->node->label},
                      .dispatch = index,
                      step_input(program, owner, 0),
                      .boxes = g_array_new(FALSE, FALSE, sizeof(tfcap_box)),
                      g_ptr_array_new()};
  g_ptr_array_add(self->downloads, added);
  if (!stage_attaches(step_stage(owner))) {
    g_ptr_array_add(self->reports, &added->array);
    return;
  }
  const box_type *boxes = &added->made->type.boxes;
  added->attachment = (tfcap_attachment){sizeof(tfcap_attachment),
                                         boxes->ranks   ? TFCAP_ATTACHMENT_CLASSES
                                         : boxes->lists ? TFCAP_ATTACHMENT_OBJECTS
                                                        : TFCAP_ATTACHMENT_ARRAY,
                                         &added->array,
                                         node_attachment_id(owner->node),
                                         .ranks = (size_t)boxes->ranks,
                                         boxes->found_by};
  g_ptr_array_add(self->attachments, &added->attachment);
}

void results_init(results *self, const plan *planned) {
  *self = (results){g_ptr_array_new_with_free_func(download_free),
                    g_ptr_array_new_null_terminated(1, NULL, TRUE), g_ptr_array_new(),
                    g_array_new(FALSE, FALSE, sizeof(result)), g_ptr_array_new()};
  for (int k = 0; k < (int)planned->dispatches->len; k++) {
    const op *root = dispatch_root(planned, plan_dispatch(planned, k));
    if (root->kind == OP_REPORT && !root->taker) add_download(self, &planned->ir, root->step, k);
  }
  results_take(self, NULL);
}

void results_clear(results *self) {
  g_clear_pointer(&self->downloads, g_ptr_array_unref);
  g_clear_pointer(&self->reports, g_ptr_array_unref);
  g_clear_pointer(&self->attachments, g_ptr_array_unref);
  g_clear_pointer(&self->all, g_array_unref);
  g_clear_pointer(&self->lists, g_ptr_array_unref);
}

static void take_array(download *self, const side_data *from) {
  tfcap_array *shown = &self->array;
  if (self->capacity < from->bytes)
    shown->data = g_realloc((void *)shown->data, self->capacity = from->bytes);
  if (from->bytes) memcpy((void *)shown->data, from->on_host.data, from->bytes);
  shown->type = from->media.format;
  shown->rank = from->media.rank;
  memcpy(shown->shape, from->media.shape, sizeof shown->shape);
}

static void take_attachment(download *self, const ir *program, const tfcap_results *origin) {
  self->attachment.origin = origin;
  list_boxes(program, self->made, self->array.data, origin, self->boxes);
  g_ptr_array_set_size(self->box_list, 0);
  for (guint i = 0; i < self->boxes->len; i++)
    g_ptr_array_add(self->box_list, &g_array_index(self->boxes, tfcap_box, i));
  self->attachment.boxes = (const tfcap_box *const *)self->box_list->pdata;
  self->attachment.num_boxes = self->boxes->len;
}

/* Gives the transform from the source to the result, through the crop that the device has made, and
 * notes which object the crop shows. `places` holds the downloaded rectangles. Gives false if the
 * crop had no box. */
static bool follow_crop(const slot *from, const side_data *places, const listed_origin *origin,
                        result *own, double out[9]) {
  const BoxRow *row = places ? (const BoxRow *)places->on_host.data + origin->crop : NULL;
  if (!row || row->count == 0) return false;
  const box_type *boxes = &input_type(&from->plan->ir, origin->crops, 1)->boxes;
  tfcap_box *object = &own->object;
  *object = box_of_row(row, boxes);
  const double across = origin->crops->type.width / object->width,
               down = origin->crops->type.height / object->height;
  const double cut[9] = {across, 0, -object->x * across, 0, down, -object->y * down, 0, 0, 1};
  double to_crop[9], place[] = {object->x, object->y, object->width, object->height};
  matrix_multiply(cut, origin->before, to_crop);
  matrix_multiply(origin->transform, to_crop, out);
  if (origin->was_moved) tfcap_map_box(origin->before, true, place);
  object->x = place[0], object->y = place[1], object->width = place[2], object->height = place[3];
  object->source_item = (size_t)origin->source_item;
  own->shown.object = object, own->shown.found_by = boxes->found_by;
  return true;
}

/* For a crop that was cut from a grid, carries its matrix and its object back from the grid to the
 * camera of their cell. `cells` holds the grid's own origin. */
static void follow_cell(const ir *program, const step *crops, const tfcap_results *cells,
                        result *own) {
  const step *grid = ir_step(program, input_type(program, crops, 0)->origin.source);
  const tfcap_results *cell = box_leave_grid(program, grid, cells, &own->object);
  double to_grid[9];
  if (!cell) {
    own->shown.to_source = NULL, own->shown.object = NULL;
    return;
  }
  memcpy(to_grid, own->to_source, sizeof to_grid);
  matrix_multiply(cell->to_source, to_grid, own->to_source);
  own->shown.source = cell->source, own->shown.source_item = cell->source_item;
}

static const tfcap_array *const no_reports[] = {NULL};

static void take_origin(const slot *from, const side_data *places, const listed_origin *origin,
                        result *own) {
  double transform[9];
  own->shown = (tfcap_results){sizeof own->shown,
                               no_reports,
                               .source = origin->source,
                               (size_t)origin->source_item,
                               .num_items = (size_t)origin->num_items,
                               origin->is_missing};
  memcpy(transform, origin->transform, sizeof transform);
  if (origin->crops) own->shown.is_missing = !follow_crop(from, places, origin, own, transform);
  if (origin->placed && !own->shown.is_missing && matrix_invert(transform, own->to_source))
    own->shown.to_source = own->to_source;
  memcpy(own->cell, origin->cell, sizeof own->cell);
  if (own->shown.to_source && own->cell[2] > 0) own->shown.cell = own->cell;
}

/* Fills in the origin of each result. The first half of `lists` points to the results in order, so
 * an output's items follow it. The second half points to the named outputs and then the
 * attachments, and is what this returns. */
static const tfcap_results *const *take_origins(results *self, const slot *from) {
  const guint count = from->origins->len;
  g_array_set_size(self->all, count);
  g_ptr_array_set_size(self->lists, 2 * (int)count);
  const tfcap_results **lists = (const tfcap_results **)self->lists->pdata;
  const side_data *places = NULL;
  for (guint i = 0; i < count; i++) {
    const listed_origin *origin = &g_array_index(from->origins, listed_origin, i);
    result *own = &g_array_index(self->all, result, i);
    if (origin->crops && (i == 0 || origin->crops != origin[-1].crops))
      places = slot_find_crops(from, origin->crops);
    take_origin(from, places, origin, own);
    own->shown.items = lists + i + 1;
    lists[i] = &own->shown;
  }
  for (guint i = 0; i < count; i++) {
    const listed_origin *origin = &g_array_index(from->origins, listed_origin, i);
    result *own = &g_array_index(self->all, result, i);
    if (origin->crops && origin->grid && own->shown.object)
      follow_cell(&from->plan->ir, origin->crops, lists[origin->grid], own);
  }
  for (size_t i = 1 + lists[0]->num_items, next = count; i < count; i += 1 + lists[i]->num_items)
    lists[next++] = lists[i];
  return lists + count;
}

void results_take(results *self, const slot *from) {
  g_array_set_size(self->all, 1);
  g_array_index(self->all, result, 0).shown = (tfcap_results){sizeof(tfcap_results), no_reports};
  if (!from) return;
  const ir *program = &from->plan->ir;
  const tfcap_results *const *outputs = take_origins(self, from);
  const tfcap_results *const *attached = outputs + program->request.num_outputs;
  for (guint i = 0; i < self->downloads->len; i++) {
    download *each = self->downloads->pdata[i];
    take_array(each, &from->jobs[from->first_jobs[each->dispatch]].side);
    if (each->attachment.size) take_attachment(each, program, *attached++);
  }
  tfcap_results *shown = &g_array_index(self->all, result, 0).shown;
  shown->outputs = outputs;
  shown->reports = (const tfcap_array *const *)self->reports->pdata;
  shown->attachments = (const tfcap_attachment *const *)self->attachments->pdata;
  shown->num_attachments = self->attachments->len;
}
