/* The CUDA device's stream capture. */
#include "device/cuda/driver.h"

#include <cuda_runtime_api.h>

static tfcap_status broken(void) {
  return FAIL(TFCAP_AGAIN, "its stream capture was broken: a callback must not synchronize, "
                           "allocate or use the default stream");
}

/* Thread-local capture catches what a callback may not do, and leaves other threads alone. */
static tfcap_status capture_begin(tfcap_device *device, tfcap_stream stream, device_graph *graph) {
  bool pushed = driver_push(device);
  const CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
  CUresult result = graph ? cu.StreamBeginCaptureToGraph(stream, graph, NULL, NULL, 0, mode)
                          : cu.StreamBeginCapture(stream, mode);
  driver_pop(pushed);
  return driver_status(device, result, "StreamBeginCapture");
}

static bool read_ends(tfcap_stream stream, GPtrArray *nodes) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  const CUgraphNode *ends = NULL;
  const CUgraphEdgeData *edges = NULL;
  size_t count = 0;
  g_ptr_array_set_size(nodes, 0);
  cu.StreamGetCaptureInfo(stream, &status, NULL, NULL, &ends, &edges, &count);
  for (size_t i = 0; status == CU_STREAM_CAPTURE_STATUS_ACTIVE && i < count; i++)
    g_ptr_array_add(nodes, ends[i]);
  return status == CU_STREAM_CAPTURE_STATUS_ACTIVE;
}

static tfcap_status capture_call(tfcap_device *device, tfcap_stream stream, const GPtrArray *deps,
                                 tfcap_stream_fn fn, void *data, GPtrArray *ends) {
  bool pushed = driver_push(device);
  CUresult placed = CUDA_SUCCESS;
  if (deps)
    placed =
        cu.StreamUpdateCaptureDependencies(stream, deps->len ? (CUgraphNode *)deps->pdata : NULL,
                                           deps->len, CU_STREAM_SET_CAPTURE_DEPENDENCIES);
  int code = placed == CUDA_SUCCESS ? fn(stream, data) : 0;
  bool intact = read_ends(stream, ends);
  /* The callback's failed calls are reported here, so they must not surface again later. */
  if (code != 0 || !intact) (void)cudaGetLastError();
  driver_pop(pushed);
  if (!intact) return broken();
  TRY(driver_status(device, placed, "StreamUpdateCaptureDependencies"));
  return code ? FAIL(TFCAP_ERROR_CALLBACK, "its callback returned %d", code) : TFCAP_OK;
}

static tfcap_status capture_end(tfcap_device *device, tfcap_stream stream, device_graph **graph) {
  bool pushed = driver_push(device);
  CUresult result = cu.StreamEndCapture(stream, graph);
  driver_pop(pushed);
  if (result == CUDA_ERROR_STREAM_CAPTURE_UNJOINED)
    return FAIL(TFCAP_AGAIN, "its callback forked a stream and did not join it again");
  if (result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED) return broken();
  return driver_status(device, result, "StreamEndCapture");
}

void cuda_capture_ops(device_ops *ops) {
  ops->capture_begin = capture_begin;
  ops->capture_call = capture_call;
  ops->capture_end = capture_end;
}
