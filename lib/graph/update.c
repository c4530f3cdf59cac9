#include "graph/update.h"

#include "graph/build.h"
#include "graph/launch.h"
#include "graph/patch.h"
#include "graph/session.h"
#include "log.h"
#include "nvtx.h"

#include <string.h>

/* An executable that is freed once its launches have finished. */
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

/* Updates the item's node. `module` holds the new kernel, if the node has one. Returns false if the
 * node cannot take the update. */
static bool set_params(tfcap_graph *graph, placement *place, const node_params *params,
                       tfcap_module *module) {
  node_target target = target_of(graph, place->first_node);
  /* The graph must let go of a kernel before its module does. */
  target.in_graph = place->module != module;
  if (place->kind != params->kind ||
      graph->device->ops->node_set(graph->device, &target, params) != TFCAP_OK)
    return false;
  place->behind = !target.in_graph;
  if (target.in_graph) {
    graph_retire(graph, place->module, (tfcap_release_fn)tfcap_module_unref);
    place->module = tfcap_module_ref(module);
  }
  return true;
}

static void do_nothing(void *unused G_GNUC_UNUSED) {}

/* Makes a node do nothing, or returns false. CUDA refuses work of size zero, so kernels and copies
 * are disabled. Three kinds of node get work without an effect instead: a host node, which CUDA
 * cannot disable; a memset, because under driver 580 what follows a disabled one no longer waits
 * for what precedes it; and a kernel at a programmatic edge, because the order along those edges
 * needs every kernel to run. */
static bool make_idle(tfcap_graph *graph, placement *place, bool is_off) {
  node_params nothing = {place->kind};
  g_autofree char *zeros = place->linked ? g_malloc0(place->linked->args_bytes) : NULL;
  unsigned **spare = &graph->current->spare;
  place->idle = true;
  if (place->linked) {
    nothing =
        (node_params){NODE_KERNEL, .kernel = {place->linked, {1, 1, 1}, {1, 1, 1}, .args = zeros}};
  } else if (place->kind == NODE_KERNEL || place->kind == NODE_COPY) {
    return enable(graph, place->first_node, false);
  } else if (is_off && place->kind == NODE_HOST) {
    nothing.host.fn = do_nothing;
  } else if (is_off && place->kind == NODE_FILL &&
             (*spare || device_take_flags(graph->device, spare) == TFCAP_OK)) {
    /* The second word of the flags is a counter that rests at 0. */
    nothing = (node_params){NODE_FILL, .fill = {*spare + 1, 0, 1}};
  } else {
    return false;
  }
  return set_params(graph, place, &nothing, place->module);
}

static bool set_node(tfcap_graph *graph, placement *place, tfcap_task *task, bool is_on) {
  const bool has_work = is_on && (task->node.kind != NODE_EMPTY || task->kind == TFCAP_KIND_ON);
  if (place->table) {
    const bool fits = table_set(place->table, place->position, has_work ? task : NULL);
    task->stays_alone = task->stays_alone || !fits;
    return fits && set_params(graph, place, table_node(place->table), place->module);
  }
  if (!has_work) return place->kind == NODE_EMPTY || make_idle(graph, place, !is_on);
  if (place->linked && !task->can_be_linked) {
    task->stays_alone = true;
    return false;
  }
  if (!set_params(graph, place, &task->node, task->module)) return false;
  if (place->linked) place->linked = task->node.kernel.function;
  place->idle = false;
  return enable(graph, place->first_node, true);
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

/* Captures the callback again and patches its nodes. TFCAP_AGAIN means that a whole new graph is
 * needed. Building that also retries a broken capture. */
static tfcap_status recapture(tfcap_graph *graph, placement *place, tfcap_task *task) {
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

/* Returns TFCAP_AGAIN if the change needs a whole new graph. */
static tfcap_status update_item(tfcap_graph *graph, uint32_t index) {
  const native *built = graph->current;
  const item *own = item_at(&built->items, index);
  placement *place = &built->placed[index];
  const bool is_on = item_is_on(&built->items, index);
  if (own->task->bodies[0] && !task_is_conditional(own->task)) return TFCAP_OK;
  if (own->task->kind == TFCAP_KIND_ON && is_on && !place->table)
    return item_blame(&built->items, index, recapture(graph, place, own->task));
  char args[CONDITION_BYTES];
  const node_params test =
      own->task->bodies[0] ? native_condition(built, index, args) : (node_params){0};
  if (!(own->task->bodies[0] ? set_params(graph, place, &test, NULL)
                             : set_node(graph, place, own->task, is_on)))
    return TFCAP_AGAIN;
  graph->counters.node_updates += place->kind != NODE_EMPTY;
  return TFCAP_OK;
}

/* Updates each item of a task, and the items in its bodies, which are switched on and off with
 * it. */
static tfcap_status update_task(tfcap_graph *graph, uint32_t first_item) {
  const item_list *all = &graph->current->items;
  for (uint32_t index = first_item; index != NO_INDEX; index = item_at(all, index)->twin) {
    TRY(update_item(graph, index));
    for (uint32_t i = item_at(all, index)->first_child; i < item_at(all, index)->end_child; i++)
      TRY(update_item(graph, i));
  }
  return TFCAP_OK;
}

static tfcap_status update_tasks(tfcap_graph *graph) {
  GHashTableIter nested;
  void *changed = NULL;
  while (graph->changes->len > 0) {
    tfcap_task *task = graph->changes->pdata[graph->changes->len - 1];
    TRY(update_task(graph, task->index));
    task->changed = false;
    g_ptr_array_set_size(graph->changes, (int)graph->changes->len - 1);
  }
  if (g_hash_table_size(graph->nested_changes) == 0) return TFCAP_OK;
  for (g_hash_table_iter_init(&nested, graph->nested_changes);
       g_hash_table_iter_next(&nested, &changed, NULL); g_hash_table_iter_remove(&nested))
    TRY(update_task(graph, items_find_nested(&graph->current->items, changed)));
  return TFCAP_OK;
}

static bool same_bytes(const void *a, size_t a_bytes, const void *b, size_t b_bytes) {
  return a_bytes == b_bytes && (a_bytes == 0 || memcmp(a, b, a_bytes) == 0);
}

/* Whether the graphs are the same node for node. CUDA's own check is too weak, because it pairs any
 * nodes that look alike, and later updates find a node by its index. A condition belongs to one
 * graph, so graphs that have one never match. */
static bool same_places(const native *a, const native *b) {
  if (a->condition || b->condition || a->items.all->len != b->items.all->len ||
      !same_bytes(a->topology->data, a->topology->len, b->topology->data, b->topology->len) ||
      !same_bytes(a->node_items->data, a->nodes->len * sizeof(uint32_t), b->node_items->data,
                  b->nodes->len * sizeof(uint32_t)))
    return false;
  for (uint32_t i = 0; i < a->items.all->len; i++)
    if (a->placed[i].shape && b->placed[i].shape &&
        !g_bytes_equal(a->placed[i].shape, b->placed[i].shape))
      return false;
  return true;
}

static bool update_executable(tfcap_graph *graph, const native *built) {
  if (!graph->exec || !same_places(built, graph->origin)) return false;
  /* Updating an executable leaves disabled nodes disabled, but a new graph starts with all
   * enabled. */
  for (guint node = 0; node < built->nodes->len; node++)
    if (!enable(graph, node, true)) return false;
  return graph->device->ops->exec_update(graph->device, graph->exec, built->graph) == TFCAP_OK;
}

/* A new graph has the work of the tasks that are switched off too, so that they can be switched
 * on. */
static bool switch_off(tfcap_graph *graph) {
  const native *built = graph->current;
  for (uint32_t i = 0; i < built->items.all->len; i++) {
    placement *place = &built->placed[i];
    if (place->kind != NODE_EMPTY && !place->table && !item_at(&built->items, i)->task->bodies[0] &&
        !item_is_on(&built->items, i) && !make_idle(graph, place, true))
      return false;
  }
  return true;
}

tfcap_status graph_rebuild(tfcap_graph *graph, build_flags flags) {
  g_autoptr(native) built = NULL;
  graph->reshaped = true;
  TRY(native_build(graph, flags, &built));
  if (update_executable(graph, built)) {
    if (graph->current != graph->origin) graph_retire(graph, graph->current, native_free);
    graph->counters.exec_updates++;
  } else {
    LOG(DEBUG, "graph", "instantiating %u tasks as %u nodes, %s", built->items.all->len,
        built->nodes->len, graph->exec ? "because their shape has changed" : "for the first time");
    graph_drop_executable(graph);
    TRY(native_instantiate(built, &graph->exec));
    graph->origin = built;
    graph->disabled = g_new0(bool, built->nodes->len);
    graph->counters.instantiations++;
  }
  graph->current = g_steal_pointer(&built);
  if (!switch_off(graph)) return graph_rebuild(graph, flags | BUILD_WITHOUT_OFF);
  graph->reshaped = false;
  for (guint i = 0; i < graph->changes->len; i++)
    ((tfcap_task *)graph->changes->pdata[i])->changed = false;
  g_ptr_array_set_size(graph->changes, 0);
  g_hash_table_remove_all(graph->nested_changes);
  return TFCAP_OK;
}

tfcap_status tfcap_prepare(tfcap_graph *graph) {
  REQUIRE(graph);
  if (tfcap_empty(graph)) return TFCAP_OK;
  const tfcap_status status = graph->reshaped ? TFCAP_AGAIN : update_tasks(graph);
  return status == TFCAP_AGAIN ? graph_rebuild(graph, BUILD_MERGED) : status;
}

tfcap_status tfcap_run(tfcap_graph *graph, tfcap_stream stream) {
  REQUIRE(graph);
  TRY(graph->device->ops->stream_check(graph->device, stream));
  nvtx_push("tfcap_run");
  tfcap_status status = tfcap_prepare(graph);
  if (status == TFCAP_OK && !tfcap_empty(graph)) status = graph_launch(graph, graph->exec, stream);
  nvtx_pop();
  return status;
}
