/* Stands in for cuda_interop.c in a build without GStreamer's CUDA library. No context is ever
 * found, and no buffer is CUDA's. */
#include "cuda_interop.h"

const bool cuda_memory_exists = false;

CudaContext *cuda_context_from(GstContext *context G_GNUC_UNUSED, int device_id G_GNUC_UNUSED) {
  return NULL;
}
CudaContext *cuda_context_of_buffer(GstBuffer *buffer G_GNUC_UNUSED, int device_id G_GNUC_UNUSED) {
  return NULL;
}
CudaContext *cuda_context_primary(int device_id G_GNUC_UNUSED) { return NULL; }
bool cuda_buffer_is_ours(GstBuffer *buffer G_GNUC_UNUSED, tfcap_device *device G_GNUC_UNUSED) {
  return false;
}

/* Without a context or a CUDA buffer, nothing calls the remaining functions. */
bool cuda_context_fits(CudaContext *context G_GNUC_UNUSED, int device_id G_GNUC_UNUSED) {
  return false;
}
GstContext *cuda_context_to_share(CudaContext *context G_GNUC_UNUSED) { return NULL; }
tfcap_status cuda_context_device(CudaContext *context G_GNUC_UNUSED,
                                 tfcap_device **out G_GNUC_UNUSED) {
  return TFCAP_ERROR_UNSUPPORTED;
}
CudaStream *cuda_stream_new(CudaContext *context G_GNUC_UNUSED) { return NULL; }
GstMapFlags cuda_map_flag(void) { return 0; }
const GstVideoInfo *cuda_buffer_layout(GstBuffer *buffer G_GNUC_UNUSED) { return NULL; }
tfcap_stream cuda_buffer_stream(GstBuffer *buffer G_GNUC_UNUSED) { return NULL; }
void cuda_buffer_mark_done(GstBuffer *buffer G_GNUC_UNUSED) {}
GstBufferPool *cuda_pool(CudaContext *context G_GNUC_UNUSED, CudaStream *shared G_GNUC_UNUSED,
                         GstBufferPool *offered G_GNUC_UNUSED, GstCaps *caps G_GNUC_UNUSED,
                         guint *size G_GNUC_UNUSED, guint min G_GNUC_UNUSED) {
  return NULL;
}
GstAllocator *cuda_array_allocator_new(CudaContext *context G_GNUC_UNUSED,
                                       bool shrinks G_GNUC_UNUSED) {
  return NULL;
}
