/* Builds the device's graph from the tasks and their schedule. Equal graphs come out with their
 * nodes in equal order, which updating an executable relies on. */
#include "graph/graph.h"

void native_free(void *data) {
  native *self = data;
  if (!self) return;
  const device_ops *ops = self->device->ops;
  if (self->graph) ops->graph_free(self->device, self->graph);
  for (placement *place = self->placed; place < self->placed + self->num_tasks; place++) {
    g_clear_pointer(&place->patch, patch_free);
    g_clear_pointer(&place->shape, g_bytes_unref);
    tfcap_module_unref(place->module);
  }
  g_ptr_array_unref(self->nodes);
  g_array_unref(self->node_tasks);
  g_bytes_unref(self->topology);
  g_free(self);
}

static void list_node(native *self, const tfcap_task *task, device_node *node) {
  g_ptr_array_add(self->nodes, node);
  g_array_append_val(self->node_tasks, task->index);
}

/* Adds a node behind `frontier`, and makes it the frontier. */
static tfcap_status extend(native *self, const tfcap_task *task, GPtrArray *frontier,
                           const node_params *params) {
  device_node *node = NULL;
  TRY(self->device->ops->node_add(self->device, self->graph, frontier, params, &node));
  list_node(self, task, node);
  g_ptr_array_set_size(frontier, 0);
  g_ptr_array_add(frontier, node);
  return TFCAP_OK;
}

static tfcap_status extend_by_callback(native *self, session *capture, tfcap_task *task,
                                       GPtrArray *frontier) {
  placement *place = &self->placed[task->index];
  const fragment *made = &task->graph->scratch;
  TRY(session_capture(capture, task, place->lane, frontier));
  for (guint i = 0; i < made->nodes->len; i++) list_node(self, task, made->nodes->pdata[i]);
  place->kind = NODE_OTHER;
  place->num_ends = made->num_ends;
  if (made->patchable)
    place->shape = g_bytes_new(made->shape->data, made->shape->len * sizeof(uint32_t));

  if (made->num_ends) g_ptr_array_set_size(frontier, 0);
  for (guint i = 0; i < made->num_ends; i++) g_ptr_array_add(frontier, made->nodes->pdata[i]);
  return made->num_ends == 1 ? TFCAP_OK : extend(self, task, frontier, &(node_params){NODE_EMPTY});
}

static tfcap_status place_task(native *self, session *capture, tfcap_task *task,
                               GPtrArray *frontier) {
  placement *place = &self->placed[task->index];
  for (const GSList *link = task->awaited; link; link = link->next) {
    const task_signal *signal = link->data;
    TRY(extend(self, task, frontier, &(node_params){NODE_WAIT, .event = signal->event}));
  }
  place->first_node = self->nodes->len;
  place->kind = task->node.kind;
  place->module = tfcap_module_ref(task->module);
  TRY(task->kind == TFCAP_KIND_ON ? extend_by_callback(self, capture, task, frontier)
                                  : extend(self, task, frontier, &task->node));
  place->end = frontier->pdata[0];
  if (!task->signal) return TFCAP_OK;
  return extend(self, task, frontier, &(node_params){NODE_RECORD, .event = task->signal->event});
}

static GBytes *topology_of(const schedule *plan) {
  GByteArray *bytes = g_byte_array_new();
  g_byte_array_append(bytes, (guint8 *)plan->first_dep,
                      (plan->num_tasks + 1) * (guint)sizeof(uint32_t));
  g_byte_array_append(bytes, (guint8 *)plan->deps,
                      plan->first_dep[plan->num_tasks] * (guint)sizeof(uint32_t));
  return g_byte_array_free_to_bytes(bytes);
}

/* Some faults of a callback show only when its capture ends. With `apart`, each callback has its own,
 * so that the error names the right task. */
static tfcap_status build_once(tfcap_graph *graph, const schedule *plan, bool apart, native **out) {
  g_autoptr(native) self = g_malloc0(sizeof *self + plan->num_tasks * sizeof *self->placed);
  g_autoptr(GPtrArray) frontier = g_ptr_array_new();
  self->device = graph->device;
  self->num_tasks = plan->num_tasks;
  self->topology = plan->num_tasks ? topology_of(plan) : g_bytes_new(NULL, 0);
  self->nodes = g_ptr_array_sized_new(plan->num_tasks);
  self->node_tasks = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), plan->num_tasks);
  TRY(graph->device->ops->graph_new(graph->device, &self->graph));

  session capture = {graph, &self->graph};
  tfcap_status status = TFCAP_OK;
  for (uint32_t i = 0; i < plan->num_tasks && status == TFCAP_OK; i++) {
    tfcap_task *task = graph->tasks->pdata[plan->order[i]];
    g_ptr_array_set_size(frontier, 0);
    for (uint32_t e = plan->first_dep[i]; e < plan->first_dep[i + 1]; e++)
      g_ptr_array_add(frontier, self->placed[plan->deps[e]].end);
    self->placed[task->index].lane = plan->lane[task->index];
    status = place_task(self, &capture, task, frontier);
    status = task_blame(task, apart ? session_end(&capture, status) : status);
  }
  TRY(session_end(&capture, status));
  *out = g_steal_pointer(&self);
  return TFCAP_OK;
}

tfcap_status native_build(tfcap_graph *graph, native **out) {
  g_auto(schedule) plan = {0};
  uint32_t culprit = 0;
  tfcap_status status =
      schedule_make(graph->optimizer, graph->streams, graph->tasks->len, (edge *)graph->edges->data,
                    graph->edges->len, &plan, &culprit);
  if (status != TFCAP_OK) return task_blame(graph->tasks->pdata[culprit], status);
  for (int tries = 0; tries < CAPTURE_TRIES; tries++) {
    status = build_once(graph, &plan, tries > 0, out);
    if (status != TFCAP_AGAIN) return status;
  }
  return TFCAP_ERROR_CALLBACK;
}

tfcap_status tfcap_capture(tfcap_graph *graph, struct CUgraph_st **out) {
  REQUIRE(out);
  *out = NULL;
  REQUIRE(graph);
  TRY(device_need_gpu(graph->device, "a CUDA graph"));
  g_autoptr(native) built = NULL;
  TRY(native_build(graph, &built));
  if (built) *out = g_steal_pointer(&built->graph);
  return TFCAP_OK;
}
