/* Makes buffer pools. */
#pragma once

#include "port_config.h"

/* A configured pool without a maximum, with the size of its buffers in `size`; or NULL. For CUDA
 * memory it is `offered`, which may be NULL, if that suits, because its buffers name the stream that
 * will read them. System memory is always pinned and in the standard layout, which every sink reads. */
GstBufferPool *pool_new(const PortConfig *port, GstBufferPool *offered, guint *size, guint min);

/* For arrays of up to `bytes`, which each have a size of their own. */
GstBufferPool *pool_new_for_any_size(const PortConfig *port, gsize bytes);
