/* Opens devices, and shares each among all who ask for it. */
#include "device/cpu/cpu.h"
#include "device/cuda/cuda.h"
#include "log.h"

/* Guards the list of devices, and each device's `refs` and `releases`. */
static GMutex registry_lock;
static GSList *devices;
/* Held from looking for a device until a new one is listed. */
static GMutex opening;

static void enlist(tfcap_device *device) {
  device->refs = 1;
  g_mutex_init(&device->lock);
  g_cond_init(&device->compiled);
  device->releases = g_array_new(FALSE, FALSE, sizeof(owned));
  device->blocks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  device->modules = g_hash_table_new(g_str_hash, g_str_equal);
  device->wrapped = g_hash_table_new_full(NULL, NULL, NULL, function_free);
  device->spare_streams = g_ptr_array_new();
  device->flag_slabs = g_ptr_array_new();
  device->spare_flags = g_ptr_array_new();
  g_mutex_lock(&registry_lock);
  devices = g_slist_prepend(devices, device);
  g_mutex_unlock(&registry_lock);
  LOG(INFO, "device", "opened %s, in %s", device->name,
      !device->context ? "this process"
      : device->opened ? "its primary context"
                       : "the caller's context");
}

/* Finds a listed device by its context, or without one among those that tfcap_device_open made.
 * Returns a new reference, or NULL. */
static tfcap_device *ref_listed(struct CUctx_st *context, tfcap_backend backend, int index) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&registry_lock);
  for (GSList *link = devices; link; link = link->next) {
    tfcap_device *device = link->data;
    if (context ? device->context != context
                : !device->opened || device->backend != backend || device->index != index)
      continue;
    device->refs++;
    return device;
  }
  return NULL;
}

tfcap_status tfcap_device_open(tfcap_backend backend, int index, tfcap_device **out) {
  REQUIRE(out);
  *out = NULL;
  if (backend == TFCAP_BACKEND_AUTO)
    backend = cuda_present() ? TFCAP_BACKEND_CUDA : TFCAP_BACKEND_CPU;
  if (backend != TFCAP_BACKEND_CUDA && backend != TFCAP_BACKEND_CPU)
    return FAIL(TFCAP_ERROR_INVALID, "there is no backend %d", (int)backend);

  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&opening);
  *out = ref_listed(NULL, backend, backend == TFCAP_BACKEND_CPU ? 0 : index);
  if (*out) return TFCAP_OK;
  TRY(backend == TFCAP_BACKEND_CPU ? cpu_open(out) : cuda_open(index, out));
  (*out)->opened = true;
  enlist(*out);
  return TFCAP_OK;
}

/* Returns false if the device already has the same release callback and data, and so keeps no
 * second one. */
static bool add_release(tfcap_device *device, owned added) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&registry_lock);
  for (guint i = 0; i < device->releases->len; i++) {
    const owned *held = &g_array_index(device->releases, owned, i);
    if (held->release == added.release && held->data == added.data) return false;
  }
  g_array_append_val(device->releases, added);
  return true;
}

static tfcap_status find_or_wrap(struct CUctx_st *context, tfcap_device **out) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&opening);
  *out = ref_listed(context, TFCAP_BACKEND_CUDA, 0);
  if (*out) return TFCAP_OK;
  TRY(cuda_wrap(context, out));
  enlist(*out);
  return TFCAP_OK;
}

tfcap_status tfcap_device_wrap(struct CUctx_st *context, tfcap_release_fn release, void *data,
                               tfcap_device **out) {
  REQUIRE(out);
  *out = NULL;
  REQUIRE(context);
  TRY(find_or_wrap(context, out));
  if (release && !add_release(*out, (owned){data, release})) release(data);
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
  if (last) devices = g_slist_remove(devices, device);
  g_mutex_unlock(&registry_lock);
  if (!last) return;

  for (guint i = 0; i < device->spare_streams->len; i++)
    device->ops->stream_free(device, device->spare_streams->pdata[i]);
  for (guint i = 0; i < device->flag_slabs->len; i++)
    device->ops->free(device, TFCAP_MEMORY_DEVICE, device->flag_slabs->pdata[i]);
  device->ops->close(device);
  for (guint i = 0; i < device->releases->len; i++)
    g_array_index(device->releases, owned, i)
        .release(g_array_index(device->releases, owned, i).data);
  g_array_unref(device->releases);
  g_hash_table_unref(device->blocks);
  g_ptr_array_unref(device->spare_streams);
  g_ptr_array_unref(device->flag_slabs);
  g_ptr_array_unref(device->spare_flags);
  g_hash_table_unref(device->wrapped);
  g_hash_table_unref(device->modules);
  g_cond_clear(&device->compiled);
  g_mutex_clear(&device->lock);
  g_free(device->compiler_id);
  g_free(device->name);
  g_free(device);
}
