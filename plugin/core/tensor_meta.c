#include "tensor_meta.h"

#include "tensor_groups.h"

#include <gst/analytics/analytics.h>
#include <string.h>

static GstTensorDataType data_type_of(const char *name) {
  static const struct {
    const char *name;
    GstTensorDataType type;
  } types[] = {{"int8", GST_TENSOR_DATA_TYPE_INT8},       {"uint8", GST_TENSOR_DATA_TYPE_UINT8},
               {"int16", GST_TENSOR_DATA_TYPE_INT16},     {"uint16", GST_TENSOR_DATA_TYPE_UINT16},
               {"int32", GST_TENSOR_DATA_TYPE_INT32},     {"uint32", GST_TENSOR_DATA_TYPE_UINT32},
               {"int64", GST_TENSOR_DATA_TYPE_INT64},     {"uint64", GST_TENSOR_DATA_TYPE_UINT64},
               {"float16", GST_TENSOR_DATA_TYPE_FLOAT16}, {"float32", GST_TENSOR_DATA_TYPE_FLOAT32},
               {"float64", GST_TENSOR_DATA_TYPE_FLOAT64}};
  for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
    if (g_str_equal(types[i].name, name)) return types[i].type;
  g_return_val_if_reached(GST_TENSOR_DATA_TYPE_UINT8);
}

/* Takes a box of x, y, width and height from the model's input to the view. False if none of it shows. */
static bool move_box(double box[4], const tfcap_results *picture, const View *view) {
  if (!(box[2] > 0 && box[3] > 0) || picture->is_missing ||
      (picture->to_source && !tfcap_map_box(picture->to_source, false, box)))
    return false;
  return view_place(view, box);
}

/* The picture that a place in this row of the array lies in. A model sees a grid as one picture. */
static const tfcap_results *find_picture(const tfcap_attachment *attachment, size_t row, double x,
                                         double y) {
  static const tfcap_results none = {sizeof none, .is_missing = true};
  const tfcap_results *origin = attachment->origin;
  if (!origin->num_items) return origin;
  if (origin->num_items == attachment->array->shape[0]) return origin->items[row];
  for (size_t i = 0; i < origin->num_items; i++) {
    const double *cell = origin->items[i]->cell;
    if (cell && x >= cell[0] && x < cell[0] + cell[2] && y >= cell[1] && y < cell[1] + cell[3])
      return origin->items[i];
  }
  return &none;
}

/* yolov8tensordec takes the numbers for pixels of the buffer, and a model gives pixels of its own
 * input. `data` is one row, which starts with all centres across, then those down, the widths and
 * the heights. Without views, boxes go to the pixels of their sources. A box without a place gets
 * no size, so the decoder skips it. */
static void move_yolo_boxes(float *data, const tfcap_attachment *attachment, size_t row,
                            const Setup *setup, const GArray *views) {
  static const View unmoved = {
      NULL, {1, 0, 0, 0, 1, 0, 0, 0, 1}, {0, 0, TFCAP_MAX_SIDE, TFCAP_MAX_SIDE}};
  const size_t count = attachment->array->shape[2];
  float *x = data, *y = x + count, *width = y + count, *height = width + count;
  const tfcap_results *picture = NULL;
  const View *view = &unmoved;
  for (size_t i = 0; i < count; i++) {
    const tfcap_results *own = find_picture(attachment, row, (double)x[i], (double)y[i]);
    if (own != picture && views->len)
      view = views_find(views, setup_find_source(setup, own->source, own->source_item));
    picture = own;
    double box[] = {(double)(x[i] - width[i] / 2), (double)(y[i] - height[i] / 2), (double)width[i],
                    (double)height[i]};
    if (!view || !move_box(box, picture, view)) memset(box, 0, sizeof box);
    x[i] = (float)(box[0] + box[2] / 2), y[i] = (float)(box[1] + box[3] / 2);
    width[i] = (float)box[2], height[i] = (float)box[3];
  }
}

/* Gives `tensor` to the buffer. It replaces a tensor with the same id, because a decoder reads only
 * the first one that it finds. */
static void put(GstBuffer *buffer, GstTensor *tensor) {
  void *state = NULL;
  GstTensorMeta *meta = NULL;
  while (
      (meta = (void *)gst_buffer_iterate_meta_filtered(buffer, &state, GST_TENSOR_META_API_TYPE))) {
    const int index = gst_tensor_meta_get_index_from_id(meta, tensor->id);
    if (index < 0) continue;
    gst_tensor_free(meta->tensors[index]);
    meta->tensors[index] = tensor;
    return;
  }
  meta = gst_buffer_get_tensor_meta(buffer);
  if (!meta) meta = gst_buffer_add_tensor_meta(buffer);
  meta->tensors = g_renew(GstTensor *, meta->tensors, meta->num_tensors + 1);
  meta->tensors[meta->num_tensors++] = tensor;
}

bool tensor_meta_attach(GstBuffer *buffer, const Setup *setup, const SetupOutput *output,
                        const tfcap_attachment *attachment, const GArray *views) {
  const tfcap_array *array = attachment->array;
  const bool takes_row = tensor_groups_takes_row(setup, output, array->name);
  const size_t first = takes_row ? output->own_input->source.item : 0;
  size_t bytes =
      tfcap_media_bytes(&(tfcap_media){sizeof(tfcap_media), array->type, .rank = 1, {1}});
  gsize dims[TFCAP_MAX_RANK] = {0};
  for (int i = 0; i < array->rank; i++) bytes *= dims[i] = takes_row && !i ? 1 : array->shape[i];
  g_autofree void *data =
      bytes ? g_memdup2((const char *)array->data + first * bytes, bytes) : NULL;
  const bool is_yolo = tensor_is_yolo(attachment->id, array->type, array->rank, array->shape);
  if (is_yolo && !views->len && !output->config.format.media.rank) return false;
  for (size_t row = 0; is_yolo && data && row < dims[0]; row++)
    move_yolo_boxes((float *)data + row * dims[1] * dims[2], attachment, first + row, setup, views);

  /* The tensor's fields are set one by one, because the constructor refuses an empty array. */
  GstTensor *tensor = gst_tensor_alloc((gsize)array->rank);
  tensor->id = g_quark_from_string(attachment->id);
  tensor->layout = GST_TENSOR_LAYOUT_CONTIGUOUS;
  tensor->data_type = data_type_of(array->type);
  tensor->data = data ? gst_buffer_new_wrapped(g_steal_pointer(&data), bytes) : gst_buffer_new();
  tensor->dims_order = is_yolo ? GST_TENSOR_DIM_ORDER_COL_MAJOR : GST_TENSOR_DIM_ORDER_ROW_MAJOR;
  for (int i = 0; i < array->rank; i++) tensor->dims[i] = dims[i];
  put(buffer, tensor);
  return true;
}

bool tensor_meta_check_program(const tfcap_program *program, Error *error) {
  g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
  tfcap_port port = {sizeof port};
  for (size_t i = 0; tfcap_program_port(program, i, &port); i++)
    if (port.kind == TFCAP_PORT_ATTACHED_ARRAY && !g_hash_table_add(ids, (void *)port.id))
      return FAIL(error, LIBRARY, SETTINGS,
                  "%s: two attached arrays have the id '%s', and a buffer has one tensor of an id",
                  port.name, port.id);
  return true;
}
