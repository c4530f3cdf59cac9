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

static const char *find_fault_in(cudaGraph_t graph);

static const char *find_fault(cudaGraphNode_t node) {
  enum cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
  struct cudaMemcpy3DParms copy;
  cudaGraph_t child = NULL;
  if (cudaGraphNodeGetType(node, &type) != cudaSuccess) return "it has a node of an unknown type";
  if (type == cudaGraphNodeTypeHost) return "it calls a function on the host";
  if (type == cudaGraphNodeTypeGraph &&
      cudaGraphChildGraphNodeGetGraph(node, &child) == cudaSuccess)
    return find_fault_in(child);
  if (type != cudaGraphNodeTypeMemcpy) return NULL;
  const bool stays = cudaGraphMemcpyNodeGetParams(node, &copy) == cudaSuccess &&
                     is_on_device(copy.srcPtr.ptr) && is_on_device(copy.dstPtr.ptr);
  return stays ? NULL : "it copies host memory, as when some of its operators run on the CPU";
}

static const char *find_fault_in(cudaGraph_t graph) {
  const char *fault = NULL;
  size_t count = 0;
  const bool counted = cudaGraphGetNodes(graph, NULL, &count) == cudaSuccess;
  g_autofree cudaGraphNode_t *nodes = g_new0(cudaGraphNode_t, count + 1);
  if (!counted || (count && cudaGraphGetNodes(graph, nodes, &count) != cudaSuccess))
    return "its nodes cannot be listed";
  for (size_t i = 0; !fault && i < count; i++) fault = find_fault(nodes[i]);
  return fault;
}

static void inspect(void *data) {
  inspection *self = data;
  self->fault = find_fault_in(self->graph);
  (void)cudaGetLastError();
}

tfcap_status check_replay(tfcap_device *device, struct CUgraph_st *graph) {
  inspection found = {graph};
  TRY(tfcap_device_call(device, inspect, &found));
  return found.fault ? FAIL(TFCAP_ERROR_UNSUPPORTED, "%s", found.fault) : TFCAP_OK;
}
