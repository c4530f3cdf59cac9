/* Brings the executable up to date by the cheapest step that is right:
 *   1. set the task's node;  2. capture the task again and patch its nodes;
 *   3. update the executable from a whole new graph;  4. instantiate. */
#include "graph/graph.h"

#include "log.h"

#include <string.h>

/* An executable on its way out. */
typedef struct {
  tfcap_device *device;
  device_exec *exec;
} leftover;

static void leftover_free(void *data) {
  g_autofree leftover *self = data;
  self->device->ops->exec_free(self->device, self->exec);
}

static node_target target_of(const tfcap_graph *graph, uint32_t node) {
  return (node_target){graph->current->nodes->pdata[node], graph->exec,
                       graph->origin->nodes->pdata[node]};
}

static bool enable(tfcap_graph *graph, uint32_t node, bool enabled) {
  node_target target = target_of(graph, node);
  if (graph->disabled[node] == enabled &&
      graph->device->ops->node_enable(graph->device, &target, enabled) != TFCAP_OK)
    return false;
  graph->disabled[node] = !enabled;
  return true;
}

/* CUDA refuses work of size zero, so a node with nothing to do is disabled. Not a memset, though:
 * under driver 580, what follows a disabled one no longer waits for what precedes it. */
static bool set_node(tfcap_graph *graph, const tfcap_task *task) {
  placement *place = &graph->current->placed[task->index];
  node_target target = target_of(graph, place->first_node);
  if (task->node.kind == NODE_EMPTY) {
    if (place->kind == NODE_EMPTY) return true;
    if (place->kind != NODE_KERNEL && place->kind != NODE_COPY) return false;
  } else {
    /* The graph must let go of a kernel before its module does. */
    target.in_graph = place->module != task->module;
    if (place->kind != task->node.kind ||
        graph->device->ops->node_set(graph->device, &target, &task->node) != TFCAP_OK)
      return false;
    place->behind = !target.in_graph;
    if (target.in_graph) {
      graph_retire(graph, place->module, (tfcap_release_fn)tfcap_module_unref);
      place->module = tfcap_module_ref(task->module);
    }
  }
  if (!enable(graph, place->first_node, task->node.kind != NODE_EMPTY)) return false;
  graph->counters.node_updates++;
  return true;
}

static bool patch_nodes(tfcap_graph *graph, const placement *place) {
  const fragment *made = &graph->scratch;
  gsize bytes = 0;
  const void *shape = g_bytes_get_data(place->shape, &bytes);
  if (made->num_ends != place->num_ends || made->shape->len * sizeof(uint32_t) != bytes ||
      (bytes && memcmp(made->shape->data, shape, bytes) != 0))
    return false;
  for (guint i = 0; i < made->nodes->len; i++) {
    node_target target = target_of(graph, place->first_node + i);
    if (graph->device->ops->node_copy(graph->device, &target, made->nodes->pdata[i]) != TFCAP_OK)
      return false;
  }
  return true;
}

/* TFCAP_AGAIN leaves the task to the whole new graph, which also retries a broken capture. */
static tfcap_status recapture(tfcap_graph *graph, tfcap_task *task) {
  placement *place = &graph->current->placed[task->index];
  if (!place->shape) return TFCAP_AGAIN;
  patch *made = patch_take(graph);
  session capture = {graph, &made->graph};
  tfcap_status status = session_end(&capture, session_capture(&capture, task, place->lane, NULL));
  if (status == TFCAP_OK && !patch_nodes(graph, place)) status = TFCAP_AGAIN;
  if (status != TFCAP_OK) {
    graph_retire(graph, made, patch_free);
    return status;
  }
  GPtrArray *spare = made->nodes;
  made->nodes = graph->scratch.nodes;
  graph->scratch.nodes = spare;
  if (place->patch) graph_retire(graph, place->patch, patch_recycle);
  place->patch = made;
  place->behind = true;
  graph->counters.recaptures++;
  return TFCAP_OK;
}

void graph_drop_executable(tfcap_graph *graph) {
  if (graph->exec)
    graph_retire(graph, g_memdup2(&(leftover){graph->device, graph->exec}, sizeof(leftover)),
                 leftover_free);
  if (graph->current != graph->origin) graph_retire(graph, graph->current, native_free);
  graph_retire(graph, graph->origin, native_free);
  graph->current = graph->origin = NULL;
  graph->exec = NULL;
  g_clear_pointer(&graph->disabled, g_free);
}

/* CUDA pairs nodes by the graphs' structure, and takes any two that look alike. Later updates go by
 * a node's place, so the graphs have to be the same node for node. */
static bool same_places(const native *a, const native *b) {
  if (a->nodes->len != b->nodes->len || !g_bytes_equal(a->topology, b->topology) ||
      memcmp(a->node_tasks->data, b->node_tasks->data, a->nodes->len * sizeof(uint32_t)) != 0)
    return false;
  for (uint32_t i = 0; i < a->num_tasks; i++)
    if (a->placed[i].shape && b->placed[i].shape &&
        !g_bytes_equal(a->placed[i].shape, b->placed[i].shape))
      return false;
  return true;
}

static bool update_executable(tfcap_graph *graph, const native *built) {
  if (!graph->exec || !same_places(built, graph->origin)) return false;
  /* The update leaves a node disabled, and a new graph has none that should be. */
  for (guint node = 0; node < built->nodes->len; node++)
    if (!enable(graph, node, true)) return false;
  return graph->device->ops->exec_update(graph->device, graph->exec, built->graph) == TFCAP_OK;
}

static tfcap_status rebuild(tfcap_graph *graph) {
  g_autoptr(native) built = NULL;
  TRY(native_build(graph, &built));
  if (update_executable(graph, built)) {
    if (graph->current != graph->origin) graph_retire(graph, graph->current, native_free);
    graph->counters.exec_updates++;
  } else {
    LOG(DEBUG, "graph", "instantiating %u tasks as %u nodes, %s", built->num_tasks,
        built->nodes->len, graph->exec ? "because their shape has changed" : "for the first time");
    graph_drop_executable(graph);
    TRY(graph->device->ops->instantiate(graph->device, built->graph, &graph->exec));
    graph->origin = built;
    graph->disabled = g_new0(bool, built->nodes->len);
    graph->counters.instantiations++;
  }
  graph->current = g_steal_pointer(&built);
  graph->reshaped = false;
  for (guint i = 0; i < graph->changes->len; i++)
    ((tfcap_task *)graph->changes->pdata[i])->changed = false;
  g_ptr_array_set_size(graph->changes, 0);
  return TFCAP_OK;
}

tfcap_status tfcap_prepare(tfcap_graph *graph) {
  REQUIRE(graph);
  if (tfcap_empty(graph)) return TFCAP_OK;
  while (!graph->reshaped && graph->changes->len > 0) {
    tfcap_task *task = graph->changes->pdata[graph->changes->len - 1];
    tfcap_status status = TFCAP_AGAIN;
    if (task->kind == TFCAP_KIND_ON)
      status = recapture(graph, task);
    else if (set_node(graph, task))
      status = TFCAP_OK;
    if (status == TFCAP_AGAIN)
      graph->reshaped = true;
    else
      TRY(task_blame(task, status));
    task->changed = false;
    g_ptr_array_set_size(graph->changes, (int)graph->changes->len - 1);
  }
  return graph->reshaped ? rebuild(graph) : TFCAP_OK;
}

/* Launches need only the executable, so the graph gets its updates when someone asks for it. */
static tfcap_status catch_up(tfcap_graph *graph, const tfcap_task *task) {
  const device_ops *ops = graph->device->ops;
  placement *place = &graph->current->placed[task->index];
  if (!place->behind) return TFCAP_OK;
  for (guint i = 0; i < (place->patch ? place->patch->nodes->len : 1); i++) {
    node_target target = {graph->current->nodes->pdata[place->first_node + i], .in_graph = true};
    TRY(place->patch ? ops->node_copy(graph->device, &target, place->patch->nodes->pdata[i])
                     : ops->node_set(graph->device, &target, &task->node));
  }
  place->behind = false;
  return TFCAP_OK;
}

static tfcap_status prepare_on_gpu(tfcap_graph *graph) {
  REQUIRE(graph);
  TRY(device_need_gpu(graph->device, "a CUDA graph"));
  return tfcap_prepare(graph);
}

tfcap_status tfcap_native_graph(tfcap_graph *graph, struct CUgraph_st **out) {
  REQUIRE(out);
  *out = NULL;
  TRY(prepare_on_gpu(graph));
  /* A graph cannot say that a node is disabled, so it is built again without such work. */
  for (guint node = 0; graph->exec && node < graph->current->nodes->len; node++)
    graph->reshaped = graph->reshaped || graph->disabled[node];
  TRY(tfcap_prepare(graph));
  for (guint i = 0; i < graph->tasks->len; i++) TRY(catch_up(graph, graph->tasks->pdata[i]));
  if (graph->current) *out = graph->current->graph;
  return TFCAP_OK;
}

tfcap_status tfcap_native_executable(tfcap_graph *graph, struct CUgraphExec_st **out) {
  REQUIRE(out);
  *out = NULL;
  TRY(prepare_on_gpu(graph));
  *out = graph->exec;
  return TFCAP_OK;
}
