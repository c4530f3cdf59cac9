#include "device/cuda/driver.h"

#include <cuda_runtime_api.h>
#include <string.h>

driver_calls cu;

static const char *describe(CUresult result) {
  const char *text = NULL;
  return cu.GetErrorString(result, &text) == CUDA_SUCCESS ? text : "unknown error";
}

/* Returns why there is no GPU to use, or NULL. */
static void *find_driver(void *unused G_GNUC_UNUSED) {
  static const struct {
    const char *name;
    unsigned version;
    void **slot;
  } calls[] = {
#define ROW(name, version) {"cu" #name, version, (void **)&cu.name},
      DRIVER_CALLS(ROW)
#undef ROW
  };
  int version = 0;
  if (cudaDriverGetVersion(&version) != cudaSuccess || version == 0)
    return "the NVIDIA driver is not installed";
  for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
    cudaError_t error = cudaGetDriverEntryPointByVersion(
        calls[i].name, calls[i].slot, calls[i].version, cudaEnableLegacyStream, NULL);
    if (error != cudaSuccess) {
      (void)cudaGetLastError();
      return (void *)cudaGetErrorString(error);
    }
    if (!*calls[i].slot) return "the NVIDIA driver is too old";
  }
  CUresult result = cu.Init(0);
  return result == CUDA_SUCCESS ? NULL : (void *)describe(result);
}

tfcap_status driver_load(void) {
  static GOnce once = G_ONCE_INIT;
  const char *trouble = g_once(&once, find_driver, NULL);
  return trouble ? FAIL(TFCAP_ERROR_NO_DEVICE, "no CUDA GPU is usable: %s", trouble) : TFCAP_OK;
}

static bool is_fault(CUresult result) {
  switch (result) {
  case CUDA_ERROR_ECC_UNCORRECTABLE:
  case CUDA_ERROR_NVLINK_UNCORRECTABLE:
  case CUDA_ERROR_CONTAINED:
  case CUDA_ERROR_ILLEGAL_ADDRESS:
  case CUDA_ERROR_LAUNCH_TIMEOUT:
  case CUDA_ERROR_CONTEXT_IS_DESTROYED:
  case CUDA_ERROR_ASSERT:
  case CUDA_ERROR_HARDWARE_STACK_ERROR:
  case CUDA_ERROR_ILLEGAL_INSTRUCTION:
  case CUDA_ERROR_MISALIGNED_ADDRESS:
  case CUDA_ERROR_INVALID_ADDRESS_SPACE:
  case CUDA_ERROR_INVALID_PC:
  case CUDA_ERROR_LAUNCH_FAILED: return true;
  default: return false;
  }
}

tfcap_status driver_status(tfcap_device *device, CUresult result, const char *call) {
  cuda_device *self = (cuda_device *)device;
  if (is_fault(result)) g_atomic_int_set(&self->fault, (int)result);
  CUresult fault = (CUresult)g_atomic_int_get(&self->fault);
  if (fault != CUDA_SUCCESS)
    return FAIL(TFCAP_ERROR_DEVICE_LOST, "the GPU faulted and is lost to this process: %s",
                describe(fault));
  if (result == CUDA_SUCCESS) return TFCAP_OK;
  if (result == CUDA_ERROR_NOT_READY) return TFCAP_AGAIN;
  return FAIL(result == CUDA_ERROR_OUT_OF_MEMORY ? TFCAP_ERROR_OUT_OF_MEMORY : TFCAP_ERROR_DEVICE,
              "cu%.*s: %s", (int)strcspn(call, "("), call, describe(result));
}

bool driver_push(tfcap_device *device) {
  CUcontext current = NULL;
  cu.CtxGetCurrent(&current);
  return current != device->context && cu.CtxPushCurrent(device->context) == CUDA_SUCCESS;
}

void driver_pop(bool pushed) {
  if (pushed) cu.CtxPopCurrent(NULL);
}

/* A driver call never leads to another on its thread, so one saved state is enough. */
static _Thread_local struct {
  bool pushed;
  CUstreamCaptureMode mode;
} entered;

/* In relaxed mode, allocations and waits do not break a capture that the caller has open. */
void driver_enter(tfcap_device *device) {
  entered.pushed = driver_push(device);
  entered.mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  cu.ThreadExchangeStreamCaptureMode(&entered.mode);
}

CUresult driver_leave(CUresult result) {
  cu.ThreadExchangeStreamCaptureMode(&entered.mode);
  driver_pop(entered.pushed);
  return result;
}
