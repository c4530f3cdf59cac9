#include "results.h"

#include <math.h>

static GstMemory *first_memory(GstBuffer *buffer) {
  return gst_buffer_n_memory(buffer) ? gst_buffer_peek_memory(buffer, 0) : NULL;
}

static GstStructure *fields_of(GstBuffer *buffer) {
  GstCustomMeta *meta = gst_buffer_get_custom_meta(buffer, TFCAP_META);
  return gst_custom_meta_get_structure(meta ? meta
                                            : gst_buffer_add_custom_meta(buffer, TFCAP_META));
}

static gboolean transform(GstBuffer *to, GstCustomMeta *meta, GstBuffer *from, GQuark type,
                          void *data G_GNUC_UNUSED, void *unused G_GNUC_UNUSED) {
  if (!GST_META_TRANSFORM_IS_COPY(type)) return FALSE;
  const GstStructure *fields = gst_custom_meta_get_structure(meta);
  GstStructure *copy = fields_of(to);
  for (guint i = 0; i < (guint)gst_structure_n_fields(fields); i++)
    copy_field(copy, fields, gst_structure_nth_field_name(fields, i));
  if (first_memory(to) != first_memory(from)) gst_structure_remove_field(copy, "device-pointer");
  return TRUE;
}

void results_register_meta(void) {
  static const char *no_tags[] = {NULL};
  gst_meta_register_custom(TFCAP_META, no_tags, transform, NULL, NULL);
}

static double from_half(guint16 bits) {
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  double size = exponent == 31
                    ? (fraction ? (double)NAN : HUGE_VAL)
                    : ldexp(exponent ? fraction + 1024 : fraction, MAX(exponent, 1) - 25);
  return bits >> 15 ? -size : size;
}

/* Floats become doubles, and whole numbers the narrowest of GLib's types that holds them all. */
static void read_number(GValue *out, char kind, size_t bytes, const void *at) {
  if (kind == 'f') {
    g_value_set_double(g_value_init(out, G_TYPE_DOUBLE), bytes == 2
                                                             ? from_half(*(const guint16 *)at)
                                                         : bytes == 4 ? (double)*(const float *)at
                                                                      : *(const double *)at);
  } else if (bytes == 8 && kind == 'u') {
    g_value_set_uint64(g_value_init(out, G_TYPE_UINT64), *(const guint64 *)at);
  } else if (bytes == 8) {
    g_value_set_int64(g_value_init(out, G_TYPE_INT64), *(const gint64 *)at);
  } else if (kind == 'u') {
    g_value_set_uint(g_value_init(out, G_TYPE_UINT), bytes == 1   ? *(const guint8 *)at
                                                     : bytes == 2 ? *(const guint16 *)at
                                                                  : *(const guint32 *)at);
  } else {
    g_value_set_int(g_value_init(out, G_TYPE_INT), bytes == 1   ? *(const gint8 *)at
                                                   : bytes == 2 ? *(const gint16 *)at
                                                                : *(const gint32 *)at);
  }
}

static void set_numbers(GstStructure *fields, const char *name, const char *type, const void *data,
                        size_t count) {
  size_t bytes = tfcap_media_bytes(&(tfcap_media){sizeof(tfcap_media), type, .rank = 1, {1}});
  GValue list = G_VALUE_INIT;
  gst_value_array_init(&list, (guint)count);
  for (size_t i = 0; i < count; i++) {
    GValue number = G_VALUE_INIT;
    read_number(&number, *type, bytes, (const char *)data + i * bytes);
    gst_value_array_append_and_take_value(&list, &number);
  }
  gst_structure_take_value(fields, name, &list);
}

static GstStructure *copy_or_new(const GstStructure *fields, const char *name) {
  GstStructure *copy = NULL;
  return gst_structure_get(fields, name, GST_TYPE_STRUCTURE, &copy, NULL)
             ? copy
             : gst_structure_new_empty(name);
}

static void take_structure(GstStructure *fields, const char *name, GstStructure *taken) {
  GValue held = G_VALUE_INIT;
  g_value_take_boxed(g_value_init(&held, GST_TYPE_STRUCTURE), taken);
  gst_structure_take_value(fields, name, &held);
}

static void add_reports(GstStructure *fields, const tfcap_array *const *arrays) {
  GstStructure *reports = copy_or_new(fields, "reports");
  for (const tfcap_array *const *report = arrays; *report; report++) {
    size_t count = 1;
    for (int i = 0; i < (*report)->rank; i++) count *= (*report)->shape[i];
    set_numbers(reports, (*report)->name, (*report)->type, (*report)->data, count);
  }
  take_structure(fields, "reports", reports);
}

/* Reads the matrix from this element's input back to the first element's. False if there is none,
 * or if an element in between has changed the size. */
static bool read_to_origin(const GstStructure *fields, const GstVideoInfo *source, double *matrix) {
  const GValue *numbers = gst_structure_get_value(fields, "to-origin");
  int width = 0, height = 0;
  gst_structure_get(fields, "width", G_TYPE_INT, &width, "height", G_TYPE_INT, &height, NULL);
  if (!numbers || width != source->width || height != source->height) return false;
  for (guint i = 0; i < 9; i++)
    matrix[i] = g_value_get_double(gst_value_array_get_value(numbers, i));
  return true;
}

static void set_matrices(GstStructure *fields, const Outcome *outcome, bool is_first) {
  const double *to_source = outcome->to_source;
  double back[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1}, to_origin[9] = {0};
  const bool leads_back =
      is_first || (outcome->source && read_to_origin(fields, outcome->source, back));
  if (outcome->source && !is_first)
    gst_structure_remove_fields(fields, "to-source", "to-origin", "width", "height", "items",
                                "inputs", NULL);
  if (to_source && !gst_structure_has_field(fields, "to-source"))
    set_numbers(fields, "to-source", "float64", to_source, 9);
  if (!to_source || !leads_back || !outcome->made->width) return;
  for (int i = 0; i < 9; i++)
    for (int k = 0; k < 3; k++) to_origin[i] += back[i / 3 * 3 + k] * to_source[k * 3 + i % 3];
  set_numbers(fields, "to-origin", "float64", to_origin, 9);
  gst_structure_set(fields, "width", G_TYPE_INT, outcome->made->width, "height", G_TYPE_INT,
                    outcome->made->height, NULL);
}

void results_attach(GstBuffer *buffer, const Outcome *outcome) {
  const tfcap_media *made = outcome->made;
  GstStructure *fields = fields_of(buffer);
  const bool is_first = gst_structure_n_fields(fields) == 0;
  if (!is_first) gst_structure_remove_fields(fields, "type", "shape", "device-pointer", NULL);
  set_matrices(fields, outcome, is_first);
  add_reports(fields, outcome->reports);
  if (!made->rank) return;
  gint32 shape[TFCAP_MAX_RANK] = {0};
  for (int i = 0; i < made->rank; i++) shape[i] = (gint32)made->shape[i];
  gst_structure_set(fields, "type", G_TYPE_STRING, made->format, NULL);
  set_numbers(fields, "shape", "int32", shape, (size_t)made->rank);
  if (outcome->device_pointer)
    gst_structure_set(fields, "device-pointer", G_TYPE_UINT64,
                      (guint64)(uintptr_t)outcome->device_pointer, NULL);
}

static GstStructure *describe(const Contribution *self) {
  GstStructure *fields = gst_structure_new_empty("item");
  GValue source = G_VALUE_INIT;
  g_value_set_static_string(g_value_init(&source, G_TYPE_STRING), self->source);
  gst_structure_take_value(fields, "source", &source);
  gst_structure_set(fields, "valid", G_TYPE_BOOLEAN, (gboolean)self->is_valid, "fresh",
                    G_TYPE_BOOLEAN, (gboolean)self->is_fresh, "pts", G_TYPE_UINT64, self->pts,
                    NULL);
  if (self->to_source) set_numbers(fields, "to-source", "float64", self->to_source, 9);
  if (self->metas) gst_structure_set(fields, "metas", GST_TYPE_BUFFER, self->metas, NULL);
  if (self->has_id) gst_structure_set(fields, "id", G_TYPE_UINT, self->id, NULL);
  return fields;
}

static void set_list(GstStructure *fields, const char *field, const Contribution *list,
                     size_t count) {
  GValue all = G_VALUE_INIT;
  gst_value_array_init(&all, (guint)count);
  for (size_t i = 0; i < count; i++) {
    GValue each = G_VALUE_INIT;
    g_value_take_boxed(g_value_init(&each, GST_TYPE_STRUCTURE), describe(&list[i]));
    gst_value_array_append_and_take_value(&all, &each);
  }
  gst_structure_take_value(fields, field, &all);
}

void results_attach_list(GstBuffer *buffer, const char *field, const Contribution *list,
                         size_t count) {
  set_list(fields_of(buffer), field, list, count);
}

void results_attach_tensor(GstBuffer *buffer, const char *id, const double *to_source,
                           const Contribution *items, size_t count) {
  GstStructure *fields = fields_of(buffer), *all = copy_or_new(fields, "tensors"),
               *own = gst_structure_new_empty("tensor");
  if (to_source) set_numbers(own, "to-source", "float64", to_source, 9);
  if (count) set_list(own, "items", items, count);
  take_structure(all, id, own);
  take_structure(fields, "tensors", all);
}

GstMessage *results_message(GstObject *source, const FieldLaunch *frame,
                            const tfcap_array *const *reports) {
  // clang-format off
  GstStructure *fields = gst_structure_new("tfcap",
      "timestamp", G_TYPE_UINT64, frame->pts,
      "stream-time", G_TYPE_UINT64, frame->times.stream_time,
      "running-time", G_TYPE_UINT64, frame->times.running_time,
      "duration", G_TYPE_UINT64, frame->duration,
      NULL);
  // clang-format on
  add_reports(fields, reports);
  return gst_message_new_element(source, fields);
}
