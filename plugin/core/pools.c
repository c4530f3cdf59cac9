#include "pools.h"

#include "pinned.h"

/* Large buffers are made as they are needed, because pinning them all at once would hold the first
 * frame up. */
static GstBufferPool *plain_pool(const PortConfig *port, GstCaps *caps, gsize bytes, guint min) {
  enum { MOST_BYTES_AT_ONCE = 4 << 20 };
  const Target *target = port->target;
  const Format *format = &port->format;
  if (format->in_cuda && !target->context) return NULL;
  g_autoptr(GstAllocator) allocator =
      format->in_cuda ? cuda_array_allocator_new(target->context, !format->info.size)
                      : pinned_allocator_new(target->device);
  GstBufferPool *pool = format->is_raw ? gst_video_buffer_pool_new() : gst_buffer_pool_new();
  GstStructure *config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_set_params(config, caps, (guint)bytes,
                                    (guint)MIN(min, MOST_BYTES_AT_ONCE / MAX(bytes, 1)), 0);
  gst_buffer_pool_config_set_allocator(config, allocator, NULL);
  if (!gst_buffer_pool_set_config(pool, config)) gst_clear_object(&pool);
  return pool;
}

GstBufferPool *pool_new(const PortConfig *port, GstBufferPool *offered, guint *size, guint min) {
  *size = (guint)port->format.info.size;
  if (port->format.in_cuda && !port->format.media.rank && port->target->context)
    return cuda_pool(port->target->context, port->stream, offered, port->caps, size, min);
  return plain_pool(port, port->caps, *size, min);
}

GstBufferPool *pool_new_for_any_size(const PortConfig *port, gsize bytes) {
  return plain_pool(port, NULL, bytes, 0);
}
