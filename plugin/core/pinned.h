/* System memory that the GPU copies at full speed. */
#pragma once

#include "target.h"

/* The allocator's memories are ordinary system memory to other elements, and keep the device alive.
 * When pinned memory runs out it gives pageable memory. */
GstAllocator *pinned_allocator_new(tfcap_device *device);

/* Says whether the mapped memory of `buffer` is pinned or pageable for the device. If the target
 * allows it, another element's memory that keeps coming back is registered, until it is freed. */
tfcap_memory pinned_kind_of(GstBuffer *buffer, const GstMapInfo *map, const Target *target);
