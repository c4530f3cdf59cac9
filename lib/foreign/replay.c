#include "foreign/replay.h"

#include <cuda_runtime_api.h>

typedef struct {
  cudaGraph_t graph;
  const char *fault; /* NULL for none. */
} inspection;

static bool is_on_device(const void *memory) {
  struct cudaPointerAttributes found;
  return cudaPointerGetAttributes(&found, memory) == cudaSuccess &&
         found.type == cudaMemoryTypeDevice;
}

static const char *find_fault(cudaGraphNode_t node) {
  enum cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
  struct cudaMemcpy3DParms copy;
  if (cudaGraphNodeGetType(node, &type) != cudaSuccess) return "it has a node of an unknown type";
  if (type == cudaGraphNodeTypeHost) return "it calls a function on the host";
  if (type != cudaGraphNodeTypeMemcpy) return NULL;
  const bool stays = cudaGraphMemcpyNodeGetParams(node, &copy) == cudaSuccess &&
                     is_on_device(copy.srcPtr.ptr) && is_on_device(copy.dstPtr.ptr);
  return stays ? NULL : "it copies host memory, as when some of its operators run on the CPU";
}

static void inspect(void *data) {
  inspection *self = data;
  size_t count = 0;
  const bool counted = cudaGraphGetNodes(self->graph, NULL, &count) == cudaSuccess;
  g_autofree cudaGraphNode_t *nodes = g_new0(cudaGraphNode_t, count + 1);
  if (!counted || (count && cudaGraphGetNodes(self->graph, nodes, &count) != cudaSuccess))
    self->fault = "its nodes cannot be listed";
  for (size_t i = 0; !self->fault && i < count; i++) self->fault = find_fault(nodes[i]);
  (void)cudaGetLastError();
}

tfcap_status check_replay(tfcap_device *device, struct CUgraph_st *graph) {
  inspection found = {graph};
  TRY(tfcap_device_call(device, inspect, &found));
  return found.fault ? FAIL(TFCAP_ERROR_UNSUPPORTED, "%s", found.fault) : TFCAP_OK;
}
