/* System memory that the GPU copies at full speed. */
#pragma once

#include "target.h"

/* Its memories are ordinary system memory to other elements, and keep the device alive. When pinned
 * memory runs out it gives pageable memory. */
GstAllocator *pinned_allocator_new(tfcap_device *device);

/* What the mapped memory of `buffer` is to the device. If the target allows it, another element's
 * memory that keeps coming back is registered, until it is freed. */
tfcap_memory pinned_kind_of(GstBuffer *buffer, const GstMapInfo *map, const Target *target);
