/* Memory that only grows. */
#pragma once

#include "base.h"

typedef struct {
  char *data;
  size_t capacity;
} buffer;

/* Growing loses the contents, so no launch may be using them. */
tfcap_status buffer_reserve(buffer *self, tfcap_device *device, tfcap_memory kind, size_t bytes);

/* Buffers of device memory, freed together. */
typedef struct {
  tfcap_device *device;
  guint count;
  buffer *parts;
  void **buffers; /* Their data. */
} arena;

/* `sizes` is of size_t, and of the same length each time. */
tfcap_status arena_reserve(arena *self, tfcap_device *device, const GArray *sizes);
void arena_clear(arena *self);
