#include "runtime/buffer.h"

/* Up to this size a buffer grows by doubling, so that slowly growing frames do not each
 * allocate. */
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

arena *arenas_new(tfcap_device *device, int length, int count) {
  arena *all = g_new(arena, (size_t)length);
  for (int i = 0; i < length; i++) all[i] = (arena){device, count, g_new0(buffer, (size_t)count)};
  return all;
}

void arenas_free(arena *self, int length) {
  for (int i = 0; self && i < length; i++) {
    for (int k = 0; k < self[i].count; k++)
      tfcap_free(self->device, TFCAP_MEMORY_DEVICE, self[i].parts[k].data);
    g_free(self[i].parts);
  }
  g_free(self);
}

tfcap_status arena_reserve(arena *self, int index, size_t bytes) {
  return buffer_reserve(&self->parts[index], self->device, TFCAP_MEMORY_DEVICE, bytes);
}
