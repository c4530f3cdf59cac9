/* Memory that only grows. */
#pragma once

#include "base.h"

typedef struct {
  char *data;
  size_t capacity;
} buffer;

/* Makes the buffer hold at least `bytes`. Growing loses the contents, so no launch may be using
 * them. */
tfcap_status buffer_reserve(buffer *self, tfcap_device *device, tfcap_memory kind, size_t bytes);

/* Buffers of device memory, freed together. */
typedef struct {
  tfcap_device *device;
  int count;
  buffer *parts;
} arena;

/* Gives `length` arenas, each with `count` buffers that have no memory yet. */
arena *arenas_new(tfcap_device *device, int length, int count);
void arenas_free(arena *self, int length);

tfcap_status arena_reserve(arena *self, int index, size_t bytes);
