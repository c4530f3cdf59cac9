/* The CUDA device: its context, memory, streams and events. */
#include "device/cuda/cuda.h"

#include "device/cuda/driver.h"

#include <string.h>

static void close_device(tfcap_device *device) {
  cuda_device *self = (cuda_device *)device;
  if (self->join_module) CU_QUIET(device, ModuleUnload(self->join_module));
  if (self->holds_primary) cu.DevicePrimaryCtxRelease(self->handle);
}

static tfcap_status call(tfcap_device *device, void (*fn)(void *data), void *data) {
  bool pushed = driver_push(device);
  fn(data);
  driver_pop(pushed);
  return TFCAP_OK;
}

static void free_memory(tfcap_device *device, tfcap_memory kind, void *memory) {
  if (kind == TFCAP_MEMORY_PINNED)
    CU_QUIET(device, MemFreeHost(memory));
  else
    CU_QUIET(device, MemFree((CUdeviceptr)memory));
}

/* Uses a stream of its own, because the default stream would wait for the caller's work. */
static tfcap_status zero(tfcap_device *device, CUdeviceptr memory, size_t bytes) {
  tfcap_stream stream = NULL;
  TRY(device_take_stream(device, &stream));
  tfcap_status status = CU(device, MemsetD8Async(memory, 0, bytes, stream));
  if (status == TFCAP_OK) status = CU(device, StreamSynchronize(stream));
  device_return_stream(device, stream);
  return status;
}

static tfcap_status alloc(tfcap_device *device, tfcap_memory kind, size_t bytes, void **out) {
  if (kind == TFCAP_MEMORY_PINNED) {
    TRY(CU(device, MemHostAlloc(out, bytes, CU_MEMHOSTALLOC_PORTABLE)));
    memset(*out, 0, bytes);
    return TFCAP_OK;
  }
  CUdeviceptr memory = 0;
  TRY(CU(device, MemAlloc(&memory, bytes)));
  tfcap_status status = zero(device, memory, bytes);
  if (status == TFCAP_OK)
    *out = (void *)memory;
  else
    CU_QUIET(device, MemFree(memory));
  return status;
}

static tfcap_status pin(tfcap_device *device, void *memory, size_t bytes) {
  return CU(device, MemHostRegister(memory, bytes, CU_MEMHOSTREGISTER_PORTABLE));
}

static void unpin(tfcap_device *device, void *memory) {
  CU_QUIET(device, MemHostUnregister(memory));
}

static void *address(tfcap_device *device, const void *memory) {
  CUdeviceptr mapped = 0;
  CUresult result =
      CU_QUIET(device, PointerGetAttribute(&mapped, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                                           (CUdeviceptr)memory));
  return result == CUDA_SUCCESS ? (void *)mapped : NULL;
}

static tfcap_status stream_new(tfcap_device *device, tfcap_stream *out) {
  return CU(device, StreamCreate(out, CU_STREAM_NON_BLOCKING));
}

static void stream_free(tfcap_device *device, tfcap_stream stream) {
  CU_QUIET(device, StreamDestroy(stream));
}

static tfcap_status stream_wait(tfcap_device *device, tfcap_stream stream, device_event *event) {
  return CU(device, StreamWaitEvent(stream, event, 0));
}

static tfcap_status stream_check(tfcap_device *device, tfcap_stream stream) {
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  TRY(CU(device, StreamIsCapturing(stream, &capture)));
  if (capture == CU_STREAM_CAPTURE_STATUS_NONE) return TFCAP_OK;
  return FAIL(TFCAP_ERROR_INVALID, "the stream is being captured, so nothing can be launched on "
                                   "it; to nest a graph, add tfcap_capture's as a child");
}

static tfcap_status event_new(tfcap_device *device, unsigned flags, device_event **out) {
  unsigned cuda_flags = (flags & TFCAP_FLAG_SLEEP ? CU_EVENT_BLOCKING_SYNC : 0) |
                        (flags & TFCAP_FLAG_TIME ? 0 : CU_EVENT_DISABLE_TIMING);
  return CU(device, EventCreate(out, cuda_flags));
}

static void event_free(tfcap_device *device, device_event *event) {
  CU_QUIET(device, EventDestroy(event));
}

static tfcap_status event_record(tfcap_device *device, device_event *event, tfcap_stream stream) {
  return CU(device, EventRecord(event, stream));
}

static tfcap_status event_poll(tfcap_device *device, device_event *event) {
  return CU(device, EventQuery(event));
}

static tfcap_status event_wait(tfcap_device *device, device_event *event) {
  return CU(device, EventSynchronize(event));
}

static tfcap_status event_elapsed(tfcap_device *device, device_event *from, device_event *to,
                                  uint64_t *ns) {
  float milliseconds = 0;
  TRY(CU(device, EventElapsedTime(&milliseconds, from, to)));
  *ns = (uint64_t)((double)milliseconds * 1e6);
  return TFCAP_OK;
}

static void *gather_ops(void *unused G_GNUC_UNUSED) {
  static device_ops ops = {
      .close = close_device,
      .call = call,
      .alloc = alloc,
      .free = free_memory,
      .pin = pin,
      .unpin = unpin,
      .address = address,
      .stream_new = stream_new,
      .stream_free = stream_free,
      .stream_wait = stream_wait,
      .stream_check = stream_check,
      .event_new = event_new,
      .event_free = event_free,
      .event_record = event_record,
      .event_poll = event_poll,
      .event_wait = event_wait,
      .event_elapsed = event_elapsed,
  };
  cuda_capture_ops(&ops);
  cuda_code_ops(&ops);
  cuda_graph_ops(&ops);
  return &ops;
}

static int attribute(const cuda_device *self, CUdevice_attribute which) {
  int value = 0;
  cu.DeviceGetAttribute(&value, which, self->handle);
  return value;
}

static tfcap_device *finish(const cuda_device *draft) {
  static GOnce ops = G_ONCE_INIT;
  cuda_device *self = g_memdup2(draft, sizeof *draft);
  char name[256] = "";
  cu.DeviceGetName(name, sizeof name, self->handle);
  self->base.ops = g_once(&ops, gather_ops, NULL);
  self->base.backend = TFCAP_BACKEND_CUDA;
  self->base.index = self->handle;
  self->base.name = g_strdup(name);
  for (unsigned axis = 0; axis < 3; axis++) {
    self->base.max_block[axis] =
        (unsigned)attribute(self, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + axis);
    self->base.max_grid[axis] =
        (unsigned)attribute(self, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + axis);
  }
  self->architecture = 10 * attribute(self, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                       attribute(self, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  self->base.shared_bytes =
      (size_t)attribute(self, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
  self->base.argument_bytes = self->architecture >= 70 ? 32764 : 4096;
  self->max_shared = attribute(self, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  return &self->base;
}

bool cuda_present(void) { return driver_load() == TFCAP_OK; }

tfcap_status cuda_open(int index, tfcap_device **out) {
  cuda_device draft = {.holds_primary = true};
  int count = 0;
  TRY(driver_load());
  cu.DeviceGetCount(&count);
  if (cu.DeviceGet(&draft.handle, index) != CUDA_SUCCESS)
    return FAIL(TFCAP_ERROR_NO_DEVICE, "there is no CUDA device %d: this machine has %d", index,
                count);
  TRY(driver_status(&draft.base, cu.DevicePrimaryCtxRetain(&draft.base.context, draft.handle),
                    "DevicePrimaryCtxRetain"));
  *out = finish(&draft);
  return TFCAP_OK;
}

tfcap_status cuda_wrap(struct CUctx_st *context, tfcap_device **out) {
  cuda_device draft = {.base.context = context};
  TRY(driver_load());
  TRY(CU(&draft.base, CtxGetDevice(&draft.handle)));
  *out = finish(&draft);
  return TFCAP_OK;
}
