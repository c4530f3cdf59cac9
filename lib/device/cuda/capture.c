/* The CUDA device's stream capture. */
#include "device/cuda/driver.h"
#include "device/cuda/escape.h"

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

/* Whether the capture still ends where it did before a callback. */
static bool added_nothing(const GPtrArray *ends, const GPtrArray *deps) {
  for (guint i = 0; i < ends->len; i++)
    if (!deps || !g_ptr_array_find((GPtrArray *)deps, ends->pdata[i], NULL)) return false;
  return true;
}

static tfcap_status call_back(tfcap_device *device, tfcap_stream stream, const GPtrArray *deps,
                              tfcap_stream_fn fn, void *data, GPtrArray *ends) {
  CUresult placed = CUDA_SUCCESS;
  if (deps)
    placed =
        cu.StreamUpdateCaptureDependencies(stream, deps->len ? (CUgraphNode *)deps->pdata : NULL,
                                           deps->len, CU_STREAM_SET_CAPTURE_DEPENDENCIES);
  const uint64_t start = escape_clock();
  const tfcap_status called = placed == CUDA_SUCCESS ? call_stream_fn(fn, stream, data) : TFCAP_OK;
  const bool may_have_launched = escape_had_time(start);
  if (!read_ends(stream, ends)) return broken();
  TRY(driver_status(device, placed, "StreamUpdateCaptureDependencies"));
  TRY(called);
  if (!may_have_launched || !added_nothing(ends, deps)) return TFCAP_OK;
  TRY(check_for_escape(device, stream, fn, data));
  return read_ends(stream, ends) ? TFCAP_OK : broken();
}

static tfcap_status capture_call(tfcap_device *device, tfcap_stream stream, const GPtrArray *deps,
                                 tfcap_stream_fn fn, void *data, GPtrArray *ends) {
  bool pushed = driver_push(device);
  const tfcap_status status = call_back(device, stream, deps, fn, data, ends);
  /* The callback's failed calls are reported here, so they must not surface again later. */
  if (status != TFCAP_OK) (void)cudaGetLastError();
  driver_pop(pushed);
  return status;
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
