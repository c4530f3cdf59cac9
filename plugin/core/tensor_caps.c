#include "tensor_caps.h"

#include <string.h>

#define CAPS_TENSORS "other/tensors"
#define CAPS_TENSOR "other/tensor"

bool caps_are_tensors(const GstStructure *caps) {
  return gst_structure_has_name(caps, CAPS_TENSORS) || gst_structure_has_name(caps, CAPS_TENSOR);
}

static const char *type_field(const GstStructure *caps) {
  return gst_structure_has_name(caps, CAPS_TENSOR) ? "type" : "types";
}

static const char *shape_field(const GstStructure *caps) {
  return gst_structure_has_name(caps, CAPS_TENSOR) ? "dimension" : "dimensions";
}

/* In lower case and without spaces around it. gst-launch reads a lone dimension as a number. */
static char *read_field(const GstStructure *caps, const char *name) {
  const char *text = gst_structure_get_string(caps, name);
  int number = 0;
  if (text) return g_strstrip(g_ascii_strdown(text, -1));
  return gst_structure_get_int(caps, name, &number) ? g_strdup_printf("%d", number) : NULL;
}

bool tensor_from_caps(tfcap_media *out, const GstStructure *caps) {
  if (!caps_are_tensors(caps)) return false;
  g_autofree char *type = read_field(caps, type_field(caps)), *format = read_field(caps, "format"),
                  *dimensions = read_field(caps, shape_field(caps));
  /* A comma or a full stop separates several tensors. */
  if (!type || !dimensions || strpbrk(dimensions, ",.") ||
      (format && !g_str_equal(format, "static")))
    return false;
  g_auto(GStrv) lengths = g_strsplit(dimensions, ":", 0);
  tfcap_media tensor = {sizeof tensor, g_intern_string(type)};
  for (guint i = g_strv_length(lengths); i-- > 0;) {
    size_t length = g_ascii_strtoull(lengths[i], NULL, 10);
    /* NNStreamer pads with slower dimensions of 0 or 1. */
    if (!tensor.rank && length <= (i >= TFCAP_MAX_RANK)) continue;
    if (i >= TFCAP_MAX_RANK) return false;
    tensor.shape[tensor.rank++] = length;
  }
  if (tensor.rank) *out = tensor;
  return tensor.rank > 0;
}

bool tensor_shape_is_flags(const GstStructure *caps) {
  return caps_are_tensors(caps) &&
         gst_structure_has_field_typed(caps, shape_field(caps), GST_TYPE_FLAG_SET);
}

static size_t length_from_fastest(const tfcap_media *tensor, int index) {
  return index < tensor->rank ? tensor->shape[tensor->rank - 1 - index] : 1;
}

bool tensors_are_equal(const tfcap_media *a, const tfcap_media *b) {
  for (int i = 0; i < TFCAP_MAX_RANK; i++)
    if (length_from_fastest(a, i) != length_from_fastest(b, i)) return false;
  return g_str_equal(a->format, b->format);
}

bool tensor_as_picture(tfcap_media *tensor) {
  while (tensor->rank > 3 || (tensor->rank == 3 && tensor->shape[2] > 4)) {
    if (tensor->shape[0] != 1) return false;
    memmove(tensor->shape, tensor->shape + 1, sizeof *tensor->shape * (size_t)--tensor->rank);
    tensor->shape[tensor->rank] = 0;
  }
  return tensor->rank >= 2 && MAX(tensor->shape[0], tensor->shape[1]) <= TFCAP_MAX_SIDE;
}

void tensor_complete_caps(GstStructure *caps, const tfcap_media *array) {
  if (gst_structure_has_field(caps, shape_field(caps))) return;
  g_autoptr(GString) dimensions = g_string_new(NULL);
  for (int i = 0; i < array->rank; i++)
    g_string_append_printf(dimensions, i ? ":%zu" : "%zu", length_from_fastest(array, i));
  gst_structure_set(caps, shape_field(caps), G_TYPE_STRING, dimensions->str, NULL);
}

static void append_tensor(GstCaps *caps, const char *name, const GstStructure *from,
                          const tfcap_media *array, bool with_shape, bool cuda_too) {
  GstStructure *tensor = gst_structure_new_empty(name);
  if (array && g_str_equal(name, CAPS_TENSORS))
    gst_structure_set(tensor, "format", G_TYPE_STRING, "static", "num_tensors", G_TYPE_INT, 1,
                      NULL);
  if (array) gst_structure_set(tensor, type_field(tensor), G_TYPE_STRING, array->format, NULL);
  if (with_shape) tensor_complete_caps(tensor, array);
  if (array) gst_structure_set(tensor, "framerate", GST_TYPE_FRACTION, 0, 1, NULL);
  copy_field(tensor, from, "framerate");
  gst_caps_append_structure(caps, tensor);
  if (cuda_too)
    gst_caps_append_structure_full(caps, gst_structure_copy(tensor),
                                   gst_caps_features_from_string(FEATURE_CUDA));
}

GstCaps *tensor_caps(const GstStructure *from, const tfcap_media *array, bool cuda_too) {
  GstCaps *caps = gst_caps_new_empty();
  if (array) append_tensor(caps, CAPS_TENSORS, from, array, true, cuda_too);
  append_tensor(caps, CAPS_TENSORS, from, array, false, cuda_too);
  append_tensor(caps, CAPS_TENSOR, from, array, false, cuda_too);
  return caps;
}
