/* Makes and frees graphs and their tasks, and changes their settings. */
#include "graph/blame.h"
#include "graph/edges.h"
#include "graph/holders.h"
#include "graph/launch.h"
#include "graph/patch.h"
#include "graph/update.h"
#include "graph/work.h"
#include "schedule/schedule.h"

static void signal_clear(void *data) {
  task_signal *signal = data;
  signal->device->ops->event_free(signal->device, signal->event);
}

static void signal_unref(void *signal) { g_atomic_rc_box_release_full(signal, signal_clear); }

static void task_free(void *data) {
  tfcap_task *task = data;
  task->changed = true;
  task_replace_work(task, TFCAP_KIND_NOOP);
  task_release_scratch(task);
  if (task->signal) graph_retire_work(task->graph, task->signal, signal_unref);
  for (; task->awaited; task->awaited = g_slist_delete_link(task->awaited, task->awaited))
    graph_retire_work(task->graph, task->awaited->data, signal_unref);
  g_free(task->args);
  g_free(task->name);
  g_free(task);
}

static void graph_destroy(tfcap_graph *graph) {
  tfcap_clear(graph);
  graph_free_events(graph);
  tfcap_module_unref(graph->lent_module);
  device_return_stream(graph->device, graph->stream);
  for (guint i = 0; i < graph->lane_streams->len; i++)
    device_return_stream(graph->device, graph->lane_streams->pdata[i]);
  fragment_clear(&graph->scratch);
  g_ptr_array_unref(graph->tasks);
  g_array_unref(graph->edges);
  g_array_unref(graph->older_edges);
  g_hash_table_unref(graph->edge_set);
  g_ptr_array_unref(graph->changes);
  g_hash_table_unref(graph->nested_changes);
  g_hash_table_unref(graph->holders);
  g_hash_table_unref(graph->compiled_bodies);
  for (guint i = 0; i < graph->awaited->len; i++)
    graph->device->ops->event_free(graph->device, graph->awaited->pdata[i]);
  g_ptr_array_unref(graph->awaited);
  g_ptr_array_unref(graph->lane_streams);
  g_ptr_array_unref(graph->spare_patches);
  g_array_unref(graph->retired);
  g_array_unref(graph->retiring);
  tfcap_device_unref(graph->device);
  g_free(graph);
}

tfcap_graph *tfcap_graph_new(tfcap_device *device) {
  if (!device) return error_set("tfcap_graph_new: device is NULL"), NULL;
  tfcap_graph *graph = g_new(tfcap_graph, 1);
  *graph = (tfcap_graph){.device = tfcap_device_ref(device),
                         .tasks = g_ptr_array_new_with_free_func(task_free),
                         .refs = 1,
                         .destroy = graph_destroy,
                         .holders = g_hash_table_new(NULL, NULL),
                         .compiled_bodies =
                             g_hash_table_new((GHashFunc)g_string_hash, (GEqualFunc)g_string_equal),
                         .changes = g_ptr_array_new(),
                         .nested_changes = g_hash_table_new(NULL, NULL),
                         .lane_streams = g_ptr_array_new(),
                         .spare_patches = g_ptr_array_new_with_free_func(patch_free),
                         .awaited = g_ptr_array_new(),
                         .retired = g_array_new(FALSE, FALSE, sizeof(owned)),
                         .retiring = g_array_new(FALSE, FALSE, sizeof(owned))};
  edges_init(graph);
  fragment_init(&graph->scratch);
  return graph;
}

void tfcap_clear(tfcap_graph *graph) {
  if (!graph) return;
  (void)tfcap_wait(graph);
  graph_drop_executable(graph);
  graph_note_reshaped(graph);
  g_ptr_array_set_size(graph->spare_patches, 0);
  g_ptr_array_set_size(graph->changes, 0);
  g_ptr_array_set_size(graph->tasks, 0);
  g_array_set_size(graph->edges, 0);
  g_array_set_size(graph->older_edges, 0);
  g_hash_table_remove_all(graph->edge_set);
}

void tfcap_graph_free(tfcap_graph *graph) {
  if (!graph) return;
  (void)tfcap_wait(graph);
  graph_unref(graph);
}

tfcap_task *tfcap_add(tfcap_graph *graph, const char *name) {
  if (!graph) return error_set("tfcap_add: graph is NULL"), NULL;
  if (graph->tasks->len == TFCAP_MAX_TASKS)
    return error_set("a graph holds at most %d tasks", TFCAP_MAX_TASKS), NULL;
  tfcap_task *task = g_new0(tfcap_task, 1);
  task->graph = graph;
  task->index = graph->tasks->len;
  task->name = g_strdup(name);
  g_ptr_array_add(graph->tasks, task);
  graph_note_reshaped(graph);
  return task;
}

tfcap_status tfcap_remove(tfcap_task *task) {
  REQUIRE(task);
  tfcap_graph *graph = task->graph;
  edges_remove_task(task);
  if (task->changed) g_ptr_array_remove_fast(graph->changes, task);
  task_free(g_ptr_array_steal_index(graph->tasks, task->index));
  if (tfcap_empty(graph)) graph_drop_executable(graph);
  return TFCAP_OK;
}

tfcap_status tfcap_enable(tfcap_task *task, bool enabled) {
  REQUIRE(task);
  if (task->is_off == enabled) task_note_changed(task);
  task->is_off = !enabled;
  return TFCAP_OK;
}

tfcap_status tfcap_follow(tfcap_task *task, tfcap_task *earlier) {
  REQUIRE(task);
  REQUIRE(earlier);
  tfcap_device *device = task->graph->device;
  if (earlier->graph == task->graph || earlier->graph->device != device)
    return TASK_FAIL(task, TFCAP_ERROR_INVALID,
                     "it can only follow a task of another graph on the same device");
  if (!earlier->signal) {
    task_signal signal = {device, NULL};
    TRY(device->ops->event_new(device, 0, &signal.event));
    earlier->signal = g_atomic_rc_box_dup(sizeof signal, &signal);
    graph_note_reshaped(earlier->graph);
  }
  if (g_slist_find(task->awaited, earlier->signal)) return TFCAP_OK;
  task->awaited = g_slist_prepend(task->awaited, g_atomic_rc_box_acquire(earlier->signal));
  graph_note_reshaped(task->graph);
  return TFCAP_OK;
}

tfcap_status tfcap_set_optimizer(tfcap_graph *graph, tfcap_optimizer which, unsigned streams) {
  REQUIRE(graph);
  if (!schedule_knows(which))
    return FAIL(TFCAP_ERROR_INVALID, "there is no optimizer %d", (int)which);
  if (streams > TFCAP_MAX_STREAMS)
    return FAIL(TFCAP_ERROR_LIMIT, "%u streams is past the limit of %d", streams,
                TFCAP_MAX_STREAMS);
  if (which != graph->optimizer || schedule_streams(which, streams) != tfcap_num_streams(graph))
    graph->reshaped = true;
  graph->optimizer = which;
  graph->streams = streams;
  return TFCAP_OK;
}

tfcap_status tfcap_task_set_name(tfcap_task *task, const char *name) {
  REQUIRE(task);
  g_autofree G_GNUC_UNUSED char *old = task->name;
  task->name = g_strdup(name);
  return TFCAP_OK;
}
