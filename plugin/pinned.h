/* System memory that the GPU copies at full speed. */
#pragma once

#include "format.h"

/* Its memories are ordinary system memory to other elements, and keep the device alive. When pinned
 * memory runs out it gives pageable memory. */
GstAllocator *pinned_allocator_new(tfcap_device *device);

/* A configured pool of such memory, without a maximum. */
GstBufferPool *pinned_pool_new(GstAllocator *allocator, GstCaps *caps, const Format *format,
                               guint min);

/* What `memory` is to `device`. */
tfcap_memory pinned_kind_of(GstMemory *memory, tfcap_device *device);
