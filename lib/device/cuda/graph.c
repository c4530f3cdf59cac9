/* The CUDA device's graphs and nodes. */
#include "device/cuda/driver.h"

#include <string.h>

static tfcap_status graph_new(tfcap_device *device, device_graph **out) {
  return CU_ANYWHERE(device, GraphCreate(out, 0));
}

static void graph_free(tfcap_device *device, device_graph *graph) {
  CU_QUIET(device, GraphDestroy(graph));
}

static size_t count_args(const node_params *params) {
  return params->kind == NODE_KERNEL ? params->kernel.function->params->len : 0;
}

static void translate_kernel(tfcap_device *device, const node_params *params, void **args,
                             CUDA_KERNEL_NODE_PARAMS_v3 *out) {
  const tfcap_function *function = params->kernel.function;
  const unsigned *grid = params->kernel.grid, *block = params->kernel.block;
  if (params->kernel.shared_bytes > function->default_shared)
    CU_QUIET(device,
             FuncSetAttribute(function->handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                              (int)function->max_shared));
  function_arg_pointers(function, params->kernel.args, args);
  out->func = function->handle;
  out->gridDimX = grid[0], out->gridDimY = grid[1], out->gridDimZ = grid[2];
  out->blockDimX = block[0], out->blockDimY = block[1], out->blockDimZ = block[2];
  out->sharedMemBytes = params->kernel.shared_bytes;
  out->kernelParams = args;
}

/* The kernel is PTX, so that a program with only its own kernels needs no NVRTC. */
static CUfunction join_kernel(tfcap_device *device) {
  static const char ptx[] =
      ".version 6.0\n.target sm_50\n.address_size 64\n.visible .entry tfcap_join() { ret; }\n";
  cuda_device *self = (cuda_device *)device;
  if (g_once_init_enter(&self->join_is_loaded)) {
    if (CU_QUIET(device, ModuleLoadDataEx(&self->join_module, ptx, 0, NULL, NULL)) == CUDA_SUCCESS)
      CU_QUIET(device, ModuleGetFunction(&self->join_kernel, self->join_module, "tfcap_join"));
    g_once_init_leave(&self->join_is_loaded, 1);
  }
  return self->join_kernel;
}

/* A join is only there for speed, so without its kernel it becomes an empty node. */
static void translate_join(tfcap_device *device, CUgraphNodeParams *out) {
  CUfunction kernel = join_kernel(device);
  out->type = kernel ? CU_GRAPH_NODE_TYPE_KERNEL : CU_GRAPH_NODE_TYPE_EMPTY;
  if (!kernel) return;
  out->kernel.func = kernel;
  out->kernel.gridDimX = out->kernel.gridDimY = out->kernel.gridDimZ = 1;
  out->kernel.blockDimX = out->kernel.blockDimY = out->kernel.blockDimZ = 1;
}

/* `args` has room for count_args() pointers. CUDA wants the unused bytes of `out` to be zero. */
static void translate(tfcap_device *device, const node_params *params, void **args,
                      CUgraphNodeParams *out) {
  memset(out, 0, sizeof *out);
  switch (params->kind) {
  case NODE_COPY: {
    CUDA_MEMCPY3D *copy = &out->memcpy.copyParams;
    out->type = CU_GRAPH_NODE_TYPE_MEMCPY;
    out->memcpy.copyCtx = device->context;
    copy->srcMemoryType = copy->dstMemoryType = CU_MEMORYTYPE_UNIFIED;
    copy->srcDevice = (CUdeviceptr)params->copy.src;
    copy->dstDevice = (CUdeviceptr)params->copy.dst;
    copy->WidthInBytes = params->copy.bytes;
    copy->Height = copy->Depth = 1;
    break;
  }
  case NODE_FILL:
    out->type = CU_GRAPH_NODE_TYPE_MEMSET;
    out->memset.ctx = device->context;
    out->memset.dst = (CUdeviceptr)params->fill.dst;
    out->memset.value = params->fill.value;
    out->memset.width = params->fill.bytes;
    out->memset.elementSize = 1;
    out->memset.height = 1;
    break;
  case NODE_HOST:
    out->type = CU_GRAPH_NODE_TYPE_HOST;
    out->host.fn = params->host.fn;
    out->host.userData = params->host.data;
    break;
  case NODE_KERNEL:
    out->type = CU_GRAPH_NODE_TYPE_KERNEL;
    translate_kernel(device, params, args, &out->kernel);
    break;
  case NODE_RECORD:
    out->type = CU_GRAPH_NODE_TYPE_EVENT_RECORD;
    out->eventRecord.event = params->event;
    break;
  case NODE_WAIT:
    out->type = CU_GRAPH_NODE_TYPE_WAIT_EVENT;
    out->eventWait.event = params->event;
    break;
  case NODE_CONDITIONAL:
    out->type = CU_GRAPH_NODE_TYPE_CONDITIONAL;
    out->conditional.handle = params->conditional.condition;
    out->conditional.type =
        params->conditional.loops ? CU_GRAPH_COND_TYPE_WHILE : CU_GRAPH_COND_TYPE_IF;
    out->conditional.size = params->conditional.num_bodies;
    out->conditional.ctx = device->context;
    break;
  case NODE_JOIN: translate_join(device, out); break;
  case NODE_GRAPH:
    out->type = CU_GRAPH_NODE_TYPE_GRAPH;
    out->graph.graph = params->graph;
    break;
  default: out->type = CU_GRAPH_NODE_TYPE_EMPTY;
  }
}

static const CUgraphNode *node_list(const GPtrArray *nodes) {
  return nodes->len ? (const CUgraphNode *)nodes->pdata : NULL;
}

static tfcap_status condition_new(tfcap_device *device, device_graph *graph, uint64_t *out) {
  CUgraphConditionalHandle handle = 0;
  TRY(CU(device, GraphConditionalHandleCreate(&handle, graph, device->context, 0, 0)));
  *out = handle;
  return TFCAP_OK;
}

/* Here and below, the call for kernels alone is quicker than the general one. */
static tfcap_status add_kernel(tfcap_device *device, device_graph *graph, const GPtrArray *deps,
                               bool starts_early, CUgraphNodeParams *native, device_node **out) {
  static const CUgraphEdgeData programmatic = {.from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC,
                                               .type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC};
  TRY(CU(device, GraphAddKernelNode(out, graph, starts_early ? NULL : node_list(deps),
                                    starts_early ? 0 : deps->len,
                                    (CUDA_KERNEL_NODE_PARAMS_v2 *)&native->kernel)));
  if (!starts_early) return TFCAP_OK;
  return CU(device, GraphAddDependencies(graph, node_list(deps), out, &programmatic, 1));
}

static tfcap_status node_add(tfcap_device *device, device_graph *graph, const GPtrArray *deps,
                             const node_params *params, device_node **out) {
  CUgraphNodeParams native;
  translate(device, params, g_newa(void *, count_args(params) + 1), &native);
  if (native.type == CU_GRAPH_NODE_TYPE_KERNEL)
    return add_kernel(device, graph, deps,
                      params->kind == NODE_KERNEL && params->kernel.starts_early, &native, out);
  TRY(CU(device, GraphAddNode(out, graph, node_list(deps), deps->len, &native)));
  for (unsigned i = 0; params->kind == NODE_CONDITIONAL && i < native.conditional.size; i++)
    params->conditional.bodies[i] = native.conditional.phGraph_out[i];
  return TFCAP_OK;
}

static tfcap_status set_native(tfcap_device *device, const node_target *target,
                               CUgraphNodeParams *native) {
  if (target->exec && native->type == CU_GRAPH_NODE_TYPE_KERNEL)
    TRY(CU(device, GraphExecKernelNodeSetParams(target->exec, target->exec_node,
                                                (CUDA_KERNEL_NODE_PARAMS_v2 *)&native->kernel)));
  else if (target->exec)
    TRY(CU(device, GraphExecNodeSetParams(target->exec, target->exec_node, native)));
  return target->in_graph ? CU(device, GraphNodeSetParams(target->node, native)) : TFCAP_OK;
}

static tfcap_status node_set(tfcap_device *device, const node_target *target,
                             const node_params *params) {
  CUgraphNodeParams native;
  translate(device, params, g_newa(void *, count_args(params) + 1), &native);
  return set_native(device, target, &native);
}

static tfcap_status node_enable(tfcap_device *device, const node_target *target, bool enabled) {
  return CU(device, GraphNodeSetEnabled(target->exec, target->exec_node, enabled));
}

/* The structs that the getters fill are the leading fields of the ones in CUgraphNodeParams. */
static tfcap_status node_copy(tfcap_device *device, const node_target *target, device_node *from) {
  CUgraphNodeParams native;
  memset(&native, 0, sizeof native);
  TRY(CU_ANYWHERE(device, GraphNodeGetType(from, &native.type)));
  switch (native.type) {
  case CU_GRAPH_NODE_TYPE_EMPTY: return TFCAP_OK;
  case CU_GRAPH_NODE_TYPE_KERNEL:
    TRY(CU_ANYWHERE(device,
                    GraphKernelNodeGetParams(from, (CUDA_KERNEL_NODE_PARAMS_v2 *)&native.kernel)));
    break;
  case CU_GRAPH_NODE_TYPE_MEMCPY:
    native.memcpy.copyCtx = device->context;
    TRY(CU_ANYWHERE(device, GraphMemcpyNodeGetParams(from, &native.memcpy.copyParams)));
    break;
  case CU_GRAPH_NODE_TYPE_MEMSET:
    native.memset.ctx = device->context;
    TRY(CU_ANYWHERE(device,
                    GraphMemsetNodeGetParams(from, (CUDA_MEMSET_NODE_PARAMS *)&native.memset)));
    break;
  case CU_GRAPH_NODE_TYPE_HOST:
    TRY(CU_ANYWHERE(device, GraphHostNodeGetParams(from, (CUDA_HOST_NODE_PARAMS *)&native.host)));
    break;
  default: return FAIL(TFCAP_ERROR_UNSUPPORTED, "a node of type %d cannot be patched", native.type);
  }
  return set_native(device, target, &native);
}

static tfcap_status node_remove(tfcap_device *device, device_node *node) {
  return CU_QUIET(device, GraphDestroyNode(node)) == CUDA_SUCCESS ? TFCAP_OK : TFCAP_ERROR_DEVICE;
}

/* Appends a kernel node's launch attributes to `words`. Setting a node's parameters does not change
 * them, so only nodes with equal attributes can be patched. */
static void node_attributes(tfcap_device *device G_GNUC_UNUSED, device_node *node, GArray *words) {
  static const CUlaunchAttributeID attributes[] = {
      CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, CU_LAUNCH_ATTRIBUTE_COOPERATIVE,
      CU_LAUNCH_ATTRIBUTE_PRIORITY, CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW};
  uint32_t all[G_N_ELEMENTS(attributes)][sizeof(CUaccessPolicyWindow) / sizeof(uint32_t)];
  for (size_t i = 0; i < G_N_ELEMENTS(attributes); i++) {
    CUlaunchAttributeValue value = {{0}};
    cu.GraphKernelNodeGetAttribute(node, attributes[i], &value);
    memcpy(all[i], value.pad, sizeof all[i]);
  }
  g_array_append_vals(words, all, sizeof all / sizeof **all);
}

static node_kind kind_of(CUgraphNodeType type) {
  switch (type) {
  case CU_GRAPH_NODE_TYPE_EMPTY: return NODE_EMPTY;
  case CU_GRAPH_NODE_TYPE_MEMCPY: return NODE_COPY;
  case CU_GRAPH_NODE_TYPE_MEMSET: return NODE_FILL;
  case CU_GRAPH_NODE_TYPE_HOST: return NODE_HOST;
  case CU_GRAPH_NODE_TYPE_KERNEL: return NODE_KERNEL;
  case CU_GRAPH_NODE_TYPE_EVENT_RECORD: return NODE_RECORD;
  case CU_GRAPH_NODE_TYPE_WAIT_EVENT: return NODE_WAIT;
  default: return NODE_OTHER;
  }
}

static tfcap_status node_inspect(tfcap_device *device, device_node *node, node_kind *kind,
                                 GPtrArray *deps) {
  CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
  size_t count = 0;
  TRY(CU_ANYWHERE(device, GraphNodeGetType(node, &type)));
  TRY(CU_ANYWHERE(device, GraphNodeGetDependencies(node, NULL, NULL, &count)));
  *kind = kind_of(type);
  g_ptr_array_set_size(deps, (int)count);
  if (count == 0) return TFCAP_OK;
  g_autofree CUgraphEdgeData *edges = g_new0(CUgraphEdgeData, count);
  TRY(CU_ANYWHERE(device,
                  GraphNodeGetDependencies(node, (CUgraphNode *)deps->pdata, edges, &count)));
  for (size_t i = 0; i < count; i++)
    if (edges[i].type || edges[i].from_port) *kind = NODE_OTHER;
  return TFCAP_OK;
}

static tfcap_status instantiate(tfcap_device *device, device_graph *graph, device_exec **out,
                                device_node **culprit) {
  const tfcap_status status = CU(device, GraphInstantiateWithFlags(out, graph, 0));
  CUDA_GRAPH_INSTANTIATE_PARAMS asked = {0};
  /* This form of the call says which node is to blame. */
  if (status == TFCAP_OK ||
      CU_QUIET(device, GraphInstantiateWithParams(out, graph, &asked)) == CUDA_SUCCESS)
    return TFCAP_OK;
  *culprit = asked.hErrNode_out;
  return status;
}

static tfcap_status exec_update(tfcap_device *device, device_exec *exec, device_graph *graph) {
  CUgraphExecUpdateResultInfo info;
  return CU(device, GraphExecUpdate(exec, graph, &info));
}

static void exec_free(tfcap_device *device, device_exec *exec) {
  CU_QUIET(device, GraphExecDestroy(exec));
}

static tfcap_status launch(tfcap_device *device, device_exec *exec, tfcap_stream stream) {
  return CU(device, GraphLaunch(exec, stream));
}

void cuda_graph_ops(device_ops *ops) {
  ops->graph_new = graph_new;
  ops->graph_free = graph_free;
  ops->condition_new = condition_new;
  ops->node_add = node_add;
  ops->node_set = node_set;
  ops->node_enable = node_enable;
  ops->node_inspect = node_inspect;
  ops->node_attributes = node_attributes;
  ops->node_copy = node_copy;
  ops->node_remove = node_remove;
  ops->instantiate = instantiate;
  ops->exec_update = exec_update;
  ops->exec_free = exec_free;
  ops->launch = launch;
}
