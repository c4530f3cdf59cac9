/* Streams and flag memory that a device lends to graphs, and keeps for reuse when they come
 * back. */
#include "device/device.h"

static void *take_spare(tfcap_device *device, GPtrArray *spares) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&device->lock);
  return spares->len ? g_ptr_array_steal_index(spares, spares->len - 1) : NULL;
}

static void keep(tfcap_device *device, GPtrArray *list, void *item) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&device->lock);
  if (item) g_ptr_array_add(list, item);
}

tfcap_status device_take_stream(tfcap_device *device, tfcap_stream *out) {
  *out = take_spare(device, device->spare_streams);
  return *out ? TFCAP_OK : device->ops->stream_new(device, out);
}

void device_return_stream(tfcap_device *device, tfcap_stream stream) {
  keep(device, device->spare_streams, stream);
}

tfcap_status device_take_flags(tfcap_device *device, unsigned **out) {
  enum { SLAB_BYTES = 64 * FLAGS_BYTES };
  void *slab = NULL;
  *out = take_spare(device, device->spare_flags);
  if (*out) return TFCAP_OK;
  TRY(device->ops->alloc(device, TFCAP_MEMORY_DEVICE, SLAB_BYTES, &slab));
  keep(device, device->flag_slabs, slab);
  for (size_t at = FLAGS_BYTES; at < SLAB_BYTES; at += FLAGS_BYTES)
    keep(device, device->spare_flags, (char *)slab + at);
  *out = slab;
  return TFCAP_OK;
}

void device_return_flags(tfcap_device *device, unsigned *flags) {
  keep(device, device->spare_flags, flags);
}
