#include "runtime/buffer.h"

/* A buffer doubles up to this, so that frames that creep up in size do not each allocate. */
enum { MOST_SLACK = 16 << 20 };

tfcap_status buffer_reserve(buffer *self, tfcap_device *device, tfcap_memory kind, size_t bytes) {
  if (self->capacity >= bytes) return TFCAP_OK;
  void *larger = NULL;
  bytes = MAX(bytes, self->capacity + MIN(self->capacity, MOST_SLACK));
  TRY(tfcap_alloc(device, kind, bytes, &larger));
  tfcap_free(device, kind, self->data);
  *self = (buffer){larger, bytes};
  return TFCAP_OK;
}

tfcap_status arena_reserve(arena *self, tfcap_device *device, const GArray *sizes) {
  if (!self->device)
    *self = (arena){device, sizes->len, g_new0(buffer, sizes->len), g_new0(void *, sizes->len)};
  for (guint i = 0; i < self->count; i++) {
    TRY(buffer_reserve(&self->parts[i], device, TFCAP_MEMORY_DEVICE,
                       g_array_index(sizes, size_t, i)));
    self->buffers[i] = self->parts[i].data;
  }
  return TFCAP_OK;
}

void arena_clear(arena *self) {
  for (guint i = 0; i < self->count; i++)
    tfcap_free(self->device, TFCAP_MEMORY_DEVICE, self->parts[i].data);
  g_free(self->parts);
  g_free(self->buffers);
}
