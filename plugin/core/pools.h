/* Makes buffer pools. */
#pragma once

#include "port_config.h"

/* Returns a configured pool without a maximum, or NULL, and writes the size of its buffers to
 * `size`. For CUDA memory it prefers `offered`, which may be NULL, because that pool's buffers name
 * the stream that will read them. System memory is always pinned and in the standard layout, which
 * every sink reads. */
GstBufferPool *pool_new(const PortConfig *port, GstBufferPool *offered, guint *size, guint min);

/* Returns a pool for arrays of up to `bytes`, which each have a size of their own. */
GstBufferPool *pool_new_for_any_size(const PortConfig *port, gsize bytes);
