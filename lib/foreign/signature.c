#include "foreign/signature.h"

#include <string.h>

/* Each output is aligned like a device allocation, which libraries count on. */
enum { OUTPUT_ALIGNMENT = 256 };

tfcap_tensor tensor_of(const char *name, const tfcap_media *array) {
  tfcap_tensor made = {sizeof made, g_intern_string(name), array->format, .rank = array->rank};
  memcpy(made.shape, array->shape, (size_t)array->rank * sizeof *made.shape);
  return made;
}

tfcap_media tensor_media(const tfcap_tensor *self) {
  tfcap_media made = {sizeof made, self->type, .rank = self->rank};
  memcpy(made.shape, self->shape, sizeof made.shape);
  return made;
}

size_t tensor_bytes(const tfcap_tensor *self) {
  const tfcap_media array = tensor_media(self);
  return tfcap_media_bytes(&array);
}

char *tensor_to_text(const tfcap_tensor *self) {
  return media_to_text(&(media){tensor_media(self)});
}

size_t signature_offset(const signature *self, int index) {
  size_t units = 0;
  for (int i = 0; i < index; i++)
    units += (tensor_bytes(&self->outputs[i]) + OUTPUT_ALIGNMENT - 1) / OUTPUT_ALIGNMENT;
  return units * OUTPUT_ALIGNMENT;
}

void signature_place_outputs(signature *self, void *buffer) {
  for (int i = 0; i < self->num_outputs; i++)
    self->outputs[i].data = (char *)buffer + signature_offset(self, i);
}

tfcap_status signature_find_output(const signature *self, const char *name, int *out) {
  guint64 index = 0;
  g_autoptr(GString) known = g_string_new(NULL);
  if (g_ascii_string_to_unsigned(name, 10, 0, (guint64)self->num_outputs - 1, &index, NULL)) {
    *out = (int)index;
    return TFCAP_OK;
  }
  for (*out = 0; *out < self->num_outputs; ++*out) {
    const char *own = self->outputs[*out].name;
    if (g_strcmp0(own, name) == 0) return TFCAP_OK;
    g_string_append_printf(known, *out ? ", %d" : "%d", *out);
    if (own) g_string_append_printf(known, " ('%s')", own);
  }
  return FAIL(TFCAP_ERROR_INVALID, "there is no output '%.64s'; the outputs are %s", name,
              known->str);
}
