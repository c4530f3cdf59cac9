#include "ir/infer_boxes.h"

#include "ir/pictures.h"
#include "ir/transform.h"
#include "lang/bind_boxes.h"

/* YOLO's output normally has fewer rows (4 + classes) than columns (anchors), so an array with
 * more rows is refused as transposed. A very small picture has few anchors, though, so up to this
 * many rows are always accepted. That is enough for COCO's classes. */
enum { MOST_PLAUSIBLE_ROWS = 96 };
/* A box's id has to be exact as a float, and a class from `argmax` has to fit in a byte. */
enum { MOST_CANDIDATES = 1 << 24, MOST_ARGMAX_CLASSES = 256 };

bool stage_decodes(const stage *def) {
  return stage_is(def, STAGE_DETECTIONS) || stage_is(def, STAGE_TOP) || stage_is(def, STAGE_ARGMAX);
}

/* The length of dimension `index`, counted from the last one. An array may leave out leading
 * dimensions of 1. */
static int length_from_end(const value_type *array, int index) {
  const tfcap_media *info = &array->data.info;
  return index < info->rank ? (int)MIN(info->shape[info->rank - 1 - index], G_MAXINT) : 1;
}

/* The result has 0 anchors if the array does not fit the layout. */
static decoded_shape shape_of_detector(const value_type *array, detector_layout layout) {
  const int rank = array->data.info.rank, count = length_from_end(array, 2);
  const int rows = length_from_end(array, 1), columns = length_from_end(array, 0);
  if (rank != 2 && rank != 3) return (decoded_shape){0};
  if (layout == LAYOUT_ROWS) return (decoded_shape){count, columns == 6 ? rows : 0};
  if (layout == LAYOUT_DETR) return (decoded_shape){count, columns > 1 ? rows : 0, columns - 1};
  const bool fits = rows > 4 && (rows <= columns || rows <= MOST_PLAUSIBLE_ROWS);
  return (decoded_shape){count, fits ? columns : 0, rows - 4};
}

static decoded_shape shape_of_classifier(const value_type *array) {
  const tfcap_media *info = &array->data.info;
  const size_t count = info->rank > 1 ? info->shape[0] : 1;
  size_t longest = 0;
  for (int i = info->rank > 1; i < info->rank; i++) longest = MAX(longest, info->shape[i]);
  const bool fits = count * longest == media_count(&array->data) && MAX(count, longest) <= G_MAXINT;
  return (decoded_shape){(int)count, fits, (int)longest};
}

static extent size_of_map(const ir *self, const step *argmax) {
  const value_type *array = input_type(self, argmax, 0);
  const int is_interleaved = step_number(argmax, "layout") != 0;
  return (extent){length_from_end(array, is_interleaved),
                  length_from_end(array, is_interleaved + 1)};
}

static decoded_shape shape_of_segmenter(const ir *self, const step *argmax) {
  const value_type *array = input_type(self, argmax, 0);
  const extent size = size_of_map(self, argmax);
  const int classes = length_from_end(array, step_number(argmax, "layout") != 0 ? 0 : 2);
  const bool fits = (array->data.info.rank == 3 || array->data.info.rank == 4) && classes > 1 &&
                    classes <= MOST_ARGMAX_CLASSES &&
                    MAX(size.width, size.height) <= TFCAP_MAX_SIDE;
  return (decoded_shape){length_from_end(array, 3), fits ? size.width * size.height : 0, classes};
}

decoded_shape step_decoded_shape(const ir *self, const step *decoder) {
  const value_type *array = input_type(self, decoder, 0);
  if (stage_is(step_stage(decoder), STAGE_TOP)) return shape_of_classifier(array);
  if (stage_is(step_stage(decoder), STAGE_ARGMAX)) return shape_of_segmenter(self, decoder);
  return shape_of_detector(array, (detector_layout)step_number(decoder, "layout"));
}

static const char *describe_input(const step *decoder) {
  static const char *const detectors[] = {
      [LAYOUT_YOLO] = "floats of [pictures, 4 + classes, anchors]",
      [LAYOUT_ROWS] = "floats of [pictures, boxes, 6]",
      [LAYOUT_DETR] = "floats of [pictures, queries, classes + 1]"};
  if (stage_is(step_stage(decoder), STAGE_TOP)) return "floats of [pictures, classes]";
  const int layout = (int)step_number(decoder, "layout");
  if (stage_is(step_stage(decoder), STAGE_DETECTIONS)) return detectors[layout];
  return layout ? "floats of [pictures, height, width, 2 to 256 classes]"
                : "floats of [pictures, 2 to 256 classes, height, width]";
}

static bool holds_floats(const value_type *type) {
  return type_is_array(type) && !type->open && g_str_has_prefix(type->data.info.format, "float");
}

static tfcap_status check_decoded(const ir *self, const step *decoder) {
  const value_type *array = input_type(self, decoder, 0);
  if (step_is_batch(decoder))
    return FAIL(TFCAP_ERROR_INVALID,
                "it takes one array, and gets a batch of them; gather the pictures with tensor");
  if (!holds_floats(array) || !step_decoded_shape(self, decoder).anchors)
    return type_refuse(array, describe_input(decoder));
  if (step_decoded_shape(self, decoder).pictures <= TFCAP_MAX_ITEMS) return TFCAP_OK;
  return FAIL(TFCAP_ERROR_LIMIT, "its input is past the limit of %d pictures", TFCAP_MAX_ITEMS);
}

static tfcap_status check_places(const value_type *places, decoded_shape shape) {
  if (holds_floats(places) && length_from_end(places, 0) == 4 &&
      media_count(&places->data) == (size_t)shape.pictures * (size_t)shape.anchors * 4)
    return TFCAP_OK;
  g_autofree char *taken =
      g_strdup_printf("floats of [%d, %d, 4] as its places", shape.pictures, shape.anchors);
  return type_refuse(places, taken);
}

/* Checks that there is one label for each class, because any other count would give the classes
 * wrong names. With `has_spare` there may be one more, for DETR's "no object" class. */
static tfcap_status check_labels(const box_type *boxes, int classes, bool has_spare) {
  if (!boxes->labels || !classes || boxes->num_labels == classes ||
      boxes->num_labels == classes + has_spare)
    return TFCAP_OK;
  return FAIL(TFCAP_ERROR_INVALID,
              "the number of its labels is %d, and that of the model's classes %d",
              boxes->num_labels, classes);
}

/* Works out how many lists of boxes there are. The tiles or crops of one picture share a list, and
 * each camera has its own. */
static tfcap_status find_lists(const ir *self, const pictures *seen, int count, box_type *out) {
  if (!seen->is_known) {
    out->lists = count;
    out->by_item = count == self->request.batch_size;
    return TFCAP_OK;
  }
  const step *source = ir_step(self, seen->source);
  if (!picture_origin(self, seen, 0, 0).placed || stage_crops(step_stage(source)) ||
      (seen->by_item && !step_is_batch(source)))
    return FAIL(TFCAP_ERROR_INVALID,
                "its picture has been moved in a way that no one matrix tells, "
                "so its boxes have no place in the source");
  if (count != seen->count && count != 1)
    return FAIL(TFCAP_ERROR_INVALID, "its input is for %d pictures, and was made from %d", count,
                seen->count);
  if (count > MOST_VIEWS && !seen->crops)
    return FAIL(TFCAP_ERROR_LIMIT, "its input is past the limit of %d pictures", MOST_VIEWS);
  out->source = seen->source;
  out->by_item = seen->by_item && count == seen->count;
  out->lists = out->by_item ? count : 1;
  return TFCAP_OK;
}

static tfcap_status set_boxes(step *made, int most) {
  const size_t lists = (size_t)made->type.boxes.lists;
  return type_set_data(&made->type, &(tfcap_media){sizeof(tfcap_media),
                                                   "float32",
                                                   .rank = 3,
                                                   {lists, (size_t)most, BOX_COLUMNS}});
}

static tfcap_status infer_detections(const ir *self, step *made, decoded_shape shape) {
  const bool is_detr = step_number(made, "layout") == LAYOUT_DETR;
  if (is_detr) TRY(check_places(input_type(self, made, 1), shape));
  TRY(check_labels(&made->type.boxes, shape.classes, is_detr));
  if ((size_t)shape.pictures * (size_t)shape.anchors > MOST_CANDIDATES)
    return FAIL(TFCAP_ERROR_LIMIT, "its input is past the limit of %d boxes", MOST_CANDIDATES);
  made->type.boxes.found_by = made->node->label;
  return set_boxes(made, (int)step_number(made, "max"));
}

static tfcap_status infer_top(const ir *self, step *made, decoded_shape shape, const step *crops) {
  box_type *boxes = &made->type.boxes;
  boxes->ranks = (int)step_number(made, "k");
  if (boxes->ranks > shape.classes)
    return FAIL(TFCAP_ERROR_INVALID, "k is %d, and the model has %d classes", boxes->ranks,
                shape.classes);
  TRY(check_labels(boxes, shape.classes, false));
  boxes->found_by = crops ? input_type(self, crops, 1)->boxes.found_by : NULL;
  return set_boxes(made, shape.pictures / boxes->lists * boxes->ranks);
}

static tfcap_status infer_argmax(const ir *self, step *made, decoded_shape shape) {
  const extent size = size_of_map(self, made);
  tfcap_media map = {sizeof map, "uint8", size.width, size.height};
  if (shape.pictures > 1) map.shape[map.rank++] = (size_t)shape.pictures;
  map.shape[map.rank++] = (size_t)size.height;
  map.shape[map.rank++] = (size_t)size.width;
  return type_set_data(&made->type, &map);
}

tfcap_status infer_box_maker(const ir *self, step *made) {
  const stage *def = step_stage(made);
  const char *const *labels = made->node->labels;
  box_type *boxes = &made->type.boxes;
  *boxes = (box_type){.labels = labels, labels ? (int)g_strv_length((GStrv)labels) : 0};
  if (stage_is(def, STAGE_BOXES)) {
    boxes->classes = boxes->num_labels;
    boxes->lists = MAX(self->request.batch_size, 1);
    boxes->by_item = self->request.batch_size > 0;
    return set_boxes(made, (int)step_number(made, "max"));
  }
  TRY(check_decoded(self, made));
  const decoded_shape shape = step_decoded_shape(self, made);
  if (stage_is(def, STAGE_ARGMAX)) return infer_argmax(self, made, shape);
  boxes->classes = shape.classes;
  ir_trace_before(self, made);
  const pictures seen = pictures_of(self, step_input(self, made, 0));
  TRY(find_lists(self, &seen, shape.pictures, boxes));
  return stage_is(def, STAGE_TOP) ? infer_top(self, made, shape, seen.crops)
                                  : infer_detections(self, made, shape);
}
