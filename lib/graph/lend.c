/* Hands CUDA's own objects to the caller. */
#include "graph/build.h"
#include "graph/update.h"

tfcap_status tfcap_capture(tfcap_graph *graph, struct CUgraph_st **out) {
  REQUIRE(out);
  *out = NULL;
  REQUIRE(graph);
  TRY(device_need_gpu(graph->device, "a CUDA graph"));
  g_autoptr(native) built = NULL;
  TRY(native_build(graph, BUILD_WITHOUT_OFF, &built));
  /* The condition kernel has to last for as long as the caller launches the graph. */
  if (built->condition_module && !graph->lent_module)
    graph->lent_module = tfcap_module_ref(built->condition_module);
  *out = g_steal_pointer(&built->graph);
  return TFCAP_OK;
}

/* Updates go only to the executable, which is all that a launch needs. This applies an item's
 * latest update to the graph too, for a caller who asks for that. */
static tfcap_status catch_up(const native *self, uint32_t index) {
  const device_ops *ops = self->device->ops;
  const tfcap_task *task = item_at(&self->items, index)->task;
  placement *place = &self->placed[index];
  char args[CONDITION_BYTES];
  if (!place->behind) return TFCAP_OK;
  const node_params now = place->table      ? *table_node(place->table)
                          : task->bodies[0] ? native_condition(self, index, args)
                                            : task->node;
  for (guint i = 0; i < (place->patch ? place->patch->nodes->len : 1); i++) {
    node_target target = {self->nodes->pdata[place->first_node + i], .in_graph = true};
    TRY(place->patch ? ops->node_copy(self->device, &target, place->patch->nodes->pdata[i])
                     : ops->node_set(self->device, &target, &now));
  }
  place->behind = false;
  return TFCAP_OK;
}

static tfcap_status prepare_on_gpu(tfcap_graph *graph) {
  REQUIRE(graph);
  TRY(device_need_gpu(graph->device, "a CUDA graph"));
  return tfcap_prepare(graph);
}

static bool has_idle_node(const native *self) {
  for (uint32_t i = 0; i < self->items.all->len; i++)
    if (self->placed[i].idle) return true;
  return false;
}

tfcap_status tfcap_native_graph(tfcap_graph *graph, struct CUgraph_st **out) {
  REQUIRE(out);
  *out = NULL;
  TRY(prepare_on_gpu(graph));
  if (!graph->current) return TFCAP_OK;
  /* A graph cannot say that a node is disabled, so it is built again without such work. */
  if (has_idle_node(graph->current)) TRY(graph_rebuild(graph, BUILD_MERGED | BUILD_WITHOUT_OFF));
  for (uint32_t i = 0; i < graph->current->items.all->len; i++) TRY(catch_up(graph->current, i));
  *out = graph->current->graph;
  return TFCAP_OK;
}

tfcap_status tfcap_native_executable(tfcap_graph *graph, struct CUgraphExec_st **out) {
  REQUIRE(out);
  *out = NULL;
  TRY(prepare_on_gpu(graph));
  *out = graph->exec;
  return TFCAP_OK;
}
