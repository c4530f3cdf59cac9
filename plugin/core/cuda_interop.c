#include "cuda_interop.h"

#include "error.h"

#include <gst/cuda/gstcuda.h>

const bool cuda_memory_exists = true;

/* The key under which a context that we have made holds the device that keeps its handle alive. */
#define PRIMARY_DEVICE "tfcap-device"

bool cuda_context_fits(CudaContext *context, int device_id) {
  guint id = 0;
  g_object_get(context, "cuda-device-id", &id, NULL);
  return device_id < 0 || id == (guint)device_id;
}

CudaContext *cuda_context_from(GstContext *context, int device_id) {
  CudaContext *found = NULL;
  if (gst_context_has_context_type(context, GST_CUDA_CONTEXT_TYPE))
    gst_structure_get(gst_context_get_structure(context), GST_CUDA_CONTEXT_TYPE,
                      GST_TYPE_CUDA_CONTEXT, &found, NULL);
  if (found && !cuda_context_fits(found, device_id)) gst_clear_object(&found);
  return found;
}

static GstCudaMemory *memory_of(GstBuffer *buffer) {
  GstMemory *memory = gst_buffer_n_memory(buffer) == 1 ? gst_buffer_peek_memory(buffer, 0) : NULL;
  return gst_is_cuda_memory(memory) ? GST_CUDA_MEMORY_CAST(memory) : NULL;
}

CudaContext *cuda_context_of_buffer(GstBuffer *buffer, int device_id) {
  const GstCudaMemory *memory = memory_of(buffer);
  return memory && cuda_context_fits(GST_OBJECT(memory->context), device_id)
             ? gst_object_ref(memory->context)
             : NULL;
}

static void unref_device(void *device) { tfcap_device_unref(device); }

/* Each GPU has one context object for as long as anyone holds it, because elements compare contexts
 * by address. */
CudaContext *cuda_context_primary(int device_id) {
  enum { MOST_GPUS = 64 };
  static GMutex lock;
  static GWeakRef known[MOST_GPUS];
  LOCKED(&lock);
  int index = MAX(device_id, 0);
  tfcap_device *device = NULL;
  CudaContext *context = index < MOST_GPUS ? g_weak_ref_get(&known[index]) : NULL;
  if (context || index >= MOST_GPUS ||
      tfcap_device_open(TFCAP_BACKEND_CUDA, index, &device) != TFCAP_OK)
    return context;
  if (gst_cuda_load_library())
    context = (CudaContext *)gst_cuda_context_new_wrapped(tfcap_device_context(device), index);
  if (!context) return tfcap_device_unref(device), NULL;
  gst_cuda_memory_init_once();
  g_object_set_data_full(G_OBJECT(context), PRIMARY_DEVICE, device, unref_device);
  g_weak_ref_set(&known[index], context);
  return context;
}

GstContext *cuda_context_to_share(CudaContext *context) {
  return gst_context_new_cuda_context(GST_CUDA_CONTEXT(context));
}

tfcap_status cuda_context_device(CudaContext *context, tfcap_device **out) {
  *out = tfcap_device_ref(g_object_get_data(G_OBJECT(context), PRIMARY_DEVICE));
  if (*out) return TFCAP_OK;
  tfcap_status status = tfcap_device_wrap(gst_cuda_context_get_handle(GST_CUDA_CONTEXT(context)),
                                          gst_object_unref, gst_object_ref(context), out);
  if (status != TFCAP_OK) gst_object_unref(context);
  return status;
}

CudaStream *cuda_stream_new(CudaContext *context) {
  return (CudaStream *)gst_cuda_stream_new(GST_CUDA_CONTEXT(context));
}

bool cuda_buffer_is_ours(GstBuffer *buffer, tfcap_device *device) {
  const GstCudaMemory *memory = memory_of(buffer);
  return memory && gst_cuda_context_get_handle(memory->context) == tfcap_device_context(device);
}

GstMapFlags cuda_map_flag(void) { return (GstMapFlags)GST_MAP_CUDA; }

const GstVideoInfo *cuda_buffer_layout(GstBuffer *buffer) { return &memory_of(buffer)->info; }

/* GStreamer's flag that asks for a wait cannot be relied on: a reader does not set it, and neither
 * does a writer on the default stream. */
tfcap_stream cuda_buffer_stream(GstBuffer *buffer) {
  return gst_cuda_stream_get_handle(gst_cuda_memory_get_stream(memory_of(buffer)));
}

void cuda_buffer_mark_done(GstBuffer *buffer) {
  GST_MEMORY_FLAG_UNSET(memory_of(buffer), (guint)GST_CUDA_MEMORY_TRANSFER_NEED_SYNC);
}

static bool configure(GstBufferPool *pool, GstCudaContext *context, CudaStream *shared,
                      GstCaps *caps, guint *size, guint min) {
  GstStructure *config = gst_buffer_pool_get_config(pool);
  GstCudaStream *stream = gst_buffer_pool_config_get_cuda_stream(config);
  if (!stream)
    stream = shared ? gst_cuda_stream_ref((GstCudaStream *)shared) : gst_cuda_stream_new(context);
  if (stream) gst_buffer_pool_config_set_cuda_stream(config, stream);
  gst_clear_cuda_stream(&stream);
  gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  gst_buffer_pool_config_set_params(config, caps, *size, min, 0);
  if (!gst_buffer_pool_set_config(pool, config)) return false;
  g_autoptr(GstStructure) settled = gst_buffer_pool_get_config(pool);
  return gst_buffer_pool_config_get_params(settled, NULL, size, NULL, NULL);
}

GstBufferPool *cuda_pool(CudaContext *context, CudaStream *shared, GstBufferPool *offered,
                         GstCaps *caps, guint *size, guint min) {
  GstCudaContext *ours = GST_CUDA_CONTEXT(context);
  if (offered && GST_IS_CUDA_BUFFER_POOL(offered) &&
      GST_CUDA_BUFFER_POOL(offered)->context == ours && !gst_buffer_pool_is_active(offered) &&
      configure(offered, ours, shared, caps, size, min))
    return gst_object_ref(offered);
  GstBufferPool *pool = gst_cuda_buffer_pool_new(ours);
  if (!configure(pool, ours, shared, caps, size, min)) gst_clear_object(&pool);
  return pool;
}
