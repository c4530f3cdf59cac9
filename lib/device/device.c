/* What can be asked of any open device. */
#include "device/device.h"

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

tfcap_status tfcap_device_get_counters(tfcap_device *device, tfcap_device_counters *out) {
  REQUIRE(device);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&device->lock);
  return sized_write(out, &device->counters, sizeof device->counters, "tfcap_device_counters");
}
