/* GStreamer's CUDA contexts and memory. cuda_absent.c stands in where GStreamer has none. */
#pragma once

#include <gst/video/video.h>
#include <tfcap/device.h>

/* A GstCudaContext. */
typedef GstObject CudaContext;
/* A GstCudaStream. */
typedef GstMiniObject CudaStream;

extern const bool cuda_memory_exists;

/* These two return a reference, or NULL. A `device_id` of -1 takes any GPU. */
CudaContext *cuda_context_from(GstContext *context, int device_id);
CudaContext *cuda_context_of_buffer(GstBuffer *buffer, int device_id);
/* The primary context, which the CUDA runtime and PyTorch use too. */
CudaContext *cuda_context_primary(int device_id);

bool cuda_context_fits(CudaContext *context, int device_id);
GstContext *cuda_context_to_share(CudaContext *context);
tfcap_status cuda_context_device(CudaContext *context, tfcap_device **out);
CudaStream *cuda_stream_new(CudaContext *context);

/* Whether the buffer is CUDA memory of the device's context. */
bool cuda_buffer_is_ours(GstBuffer *buffer, tfcap_device *device);
/* The next four functions are for buffers that pass cuda_buffer_is_ours. */
GstMapFlags cuda_map_flag(void);
const GstVideoInfo *cuda_buffer_layout(GstBuffer *buffer);
/* The stream on which work on the buffer may still be queued. NULL is CUDA's default stream. */
tfcap_stream cuda_buffer_stream(GstBuffer *buffer);
void cuda_buffer_mark_done(GstBuffer *buffer);

/* Returns a configured pool, and writes the size of its buffers to `size`. The pool is `offered`,
 * which may be NULL, if that is a CUDA pool of this context, and otherwise a new one. A pool that
 * has no stream yet gets `shared`, or a stream of its own if `shared` is NULL. */
GstBufferPool *cuda_pool(CudaContext *context, CudaStream *shared, GstBufferPool *offered,
                         GstCaps *caps, guint *size, guint min);

/* Gives CUDA memory of any size, in one piece. `shrinks` says that its users may make it smaller. */
GstAllocator *cuda_array_allocator_new(CudaContext *context, bool shrinks);
