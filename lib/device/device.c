/* Opening and sharing devices, and their memory and streams. */
#include "device/device.h"

/* The devices that tfcap_device_open made, and every device's count. */
static GMutex registry_lock;
static GSList *opened;

static void init_common(tfcap_device *device) {
  device->refs = 1;
  g_mutex_init(&device->lock);
  g_cond_init(&device->compiled);
  device->modules = g_hash_table_new(g_str_hash, g_str_equal);
  device->wrapped = g_hash_table_new_full(NULL, NULL, NULL, function_free);
  device->spare_streams = g_ptr_array_new();
}

static tfcap_device *ref_opened(tfcap_backend backend, int index) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&registry_lock);
  for (GSList *link = opened; link; link = link->next) {
    tfcap_device *device = link->data;
    if (device->backend != backend || device->index != index) continue;
    device->refs++;
    return device;
  }
  return NULL;
}

tfcap_status tfcap_device_open(tfcap_backend backend, int index, tfcap_device **out) {
  static GMutex opening;
  REQUIRE(out);
  *out = NULL;
  if (backend == TFCAP_BACKEND_AUTO)
    backend = cuda_present() ? TFCAP_BACKEND_CUDA : TFCAP_BACKEND_CPU;
  if (backend != TFCAP_BACKEND_CUDA && backend != TFCAP_BACKEND_CPU)
    return FAIL(TFCAP_ERROR_INVALID, "there is no backend %d", (int)backend);

  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&opening);
  *out = ref_opened(backend, backend == TFCAP_BACKEND_CPU ? 0 : index);
  if (*out) return TFCAP_OK;
  TRY(backend == TFCAP_BACKEND_CPU ? cpu_open(out) : cuda_open(index, out));
  init_common(*out);
  g_mutex_lock(&registry_lock);
  opened = g_slist_prepend(opened, *out);
  g_mutex_unlock(&registry_lock);
  return TFCAP_OK;
}

tfcap_status tfcap_device_wrap(struct CUctx_st *context, tfcap_release_fn release, void *data,
                               tfcap_device **out) {
  REQUIRE(out);
  *out = NULL;
  REQUIRE(context);
  TRY(cuda_wrap(context, out));
  init_common(*out);
  (*out)->release = release;
  (*out)->release_data = data;
  return TFCAP_OK;
}

tfcap_device *tfcap_device_ref(tfcap_device *device) {
  if (!device) return NULL;
  g_mutex_lock(&registry_lock);
  device->refs++;
  g_mutex_unlock(&registry_lock);
  return device;
}

void tfcap_device_unref(tfcap_device *device) {
  if (!device) return;
  g_mutex_lock(&registry_lock);
  bool last = --device->refs == 0;
  if (last) opened = g_slist_remove(opened, device);
  g_mutex_unlock(&registry_lock);
  if (!last) return;

  for (guint i = 0; i < device->spare_streams->len; i++)
    device->ops->stream_free(device, device->spare_streams->pdata[i]);
  device->ops->close(device);
  if (device->release) device->release(device->release_data);
  g_ptr_array_unref(device->spare_streams);
  g_hash_table_unref(device->wrapped);
  g_hash_table_unref(device->modules);
  g_cond_clear(&device->compiled);
  g_mutex_clear(&device->lock);
  g_free(device->compiler_id);
  g_free(device->name);
  g_free(device);
}

tfcap_backend tfcap_device_backend(const tfcap_device *device) { return device->backend; }
int tfcap_device_index(const tfcap_device *device) { return device->index; }
const char *tfcap_device_name(const tfcap_device *device) { return device->name; }
struct CUctx_st *tfcap_device_context(const tfcap_device *device) {
  return device->context;
}

tfcap_status device_need_gpu(const tfcap_device *device, const char *what) {
  if (device->backend == TFCAP_BACKEND_CUDA) return TFCAP_OK;
  return FAIL(TFCAP_ERROR_UNSUPPORTED, "%s needs a GPU, and this is the CPU device", what);
}

tfcap_status tfcap_device_call(tfcap_device *device, void (*fn)(void *data), void *data) {
  REQUIRE(device);
  REQUIRE(fn);
  TRY(device_need_gpu(device, "CUDA code"));
  return device->ops->call(device, fn, data);
}

tfcap_status tfcap_alloc(tfcap_device *device, tfcap_memory kind, size_t bytes, void **out) {
  REQUIRE(out);
  *out = NULL;
  REQUIRE(device);
  if (kind != TFCAP_MEMORY_PINNED && kind != TFCAP_MEMORY_DEVICE)
    return FAIL(TFCAP_ERROR_INVALID, "tfcap_alloc gives pinned or device memory only");
  if (bytes == 0) return TFCAP_OK;
  TRY_AT(device->ops->alloc(device, kind, bytes, out), "allocating %zu bytes of %s memory", bytes,
         kind == TFCAP_MEMORY_PINNED ? "pinned" : "device");
  tfcap_device_ref(device);
  return TFCAP_OK;
}

void tfcap_free(tfcap_device *device, tfcap_memory kind, void *memory) {
  if (!memory) return;
  device->ops->free(device, kind, memory);
  tfcap_device_unref(device);
}

tfcap_status tfcap_register(tfcap_device *device, void *memory, size_t bytes) {
  REQUIRE(device);
  REQUIRE(memory);
  TRY_AT(device->ops->pin(device, memory, bytes), "registering %zu bytes", bytes);
  tfcap_device_ref(device);
  return TFCAP_OK;
}

void tfcap_unregister(tfcap_device *device, void *memory) {
  if (!memory) return;
  device->ops->unpin(device, memory);
  tfcap_device_unref(device);
}

tfcap_status device_take_stream(tfcap_device *device, tfcap_stream *out) {
  GPtrArray *spares = device->spare_streams;
  g_mutex_lock(&device->lock);
  *out = spares->len ? g_ptr_array_steal_index(spares, spares->len - 1) : NULL;
  g_mutex_unlock(&device->lock);
  return *out ? TFCAP_OK : device->ops->stream_new(device, out);
}

void device_return_stream(tfcap_device *device, tfcap_stream stream) {
  if (!stream) return;
  g_mutex_lock(&device->lock);
  g_ptr_array_add(device->spare_streams, stream);
  g_mutex_unlock(&device->lock);
}
