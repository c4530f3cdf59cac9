/* Graphs, their tasks and their edges. */
#include "graph/graph.h"

G_STATIC_ASSERT(sizeof(void *) == sizeof(uint64_t));

typedef struct {
  uint32_t older[2];
} edge_links;

static guint hash_edge(const void *key) {
  return (guint)((uintptr_t)key * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static void signal_clear(void *data) {
  task_signal *signal = data;
  signal->device->ops->event_free(signal->device, signal->event);
}

static void signal_unref(void *signal) { g_atomic_rc_box_release_full(signal, signal_clear); }

static void task_free(void *data) {
  tfcap_task *task = data;
  task->changed = true;
  task_replace_work(task, TFCAP_KIND_NOOP);
  g_clear_pointer(&task->signal, signal_unref);
  g_slist_free_full(task->awaited, signal_unref);
  g_free(task->args);
  g_free(task->name);
  g_free(task);
}

tfcap_graph *tfcap_graph_new(tfcap_device *device) {
  if (!device) return error_set("tfcap_graph_new: device is NULL"), NULL;
  tfcap_graph *graph = g_new(tfcap_graph, 1);
  *graph = (tfcap_graph){.device = tfcap_device_ref(device),
                         .tasks = g_ptr_array_new_with_free_func(task_free),
                         .edges = g_array_new(FALSE, FALSE, sizeof(edge)),
                         .older_edges = g_array_new(FALSE, FALSE, sizeof(edge_links)),
                         .edge_set = g_hash_table_new(hash_edge, NULL),
                         .changes = g_ptr_array_new(),
                         .lane_streams = g_ptr_array_new(),
                         .spare_patches = g_ptr_array_new_with_free_func(patch_free),
                         .awaited = g_ptr_array_new(),
                         .retired = g_array_new(FALSE, FALSE, sizeof(owned)),
                         .retiring = g_array_new(FALSE, FALSE, sizeof(owned))};
  fragment_init(&graph->scratch);
  return graph;
}

void tfcap_clear(tfcap_graph *graph) {
  if (!graph) return;
  (void)tfcap_wait(graph);
  graph_drop_executable(graph);
  g_ptr_array_set_size(graph->spare_patches, 0);
  g_ptr_array_set_size(graph->changes, 0);
  g_ptr_array_set_size(graph->tasks, 0);
  g_array_set_size(graph->edges, 0);
  g_array_set_size(graph->older_edges, 0);
  g_hash_table_remove_all(graph->edge_set);
}

void tfcap_graph_free(tfcap_graph *graph) {
  if (!graph) return;
  tfcap_clear(graph);
  graph_free_events(graph);
  device_return_stream(graph->device, graph->stream);
  for (guint i = 0; i < graph->lane_streams->len; i++)
    device_return_stream(graph->device, graph->lane_streams->pdata[i]);
  fragment_clear(&graph->scratch);
  g_ptr_array_unref(graph->tasks);
  g_array_unref(graph->edges);
  g_array_unref(graph->older_edges);
  g_hash_table_unref(graph->edge_set);
  g_ptr_array_unref(graph->changes);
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

tfcap_task *tfcap_add(tfcap_graph *graph, const char *name) {
  if (!graph) return error_set("tfcap_add: graph is NULL"), NULL;
  if (graph->tasks->len == TFCAP_MAX_TASKS)
    return error_set("a graph holds at most %d tasks", TFCAP_MAX_TASKS), NULL;
  tfcap_task *task = g_new0(tfcap_task, 1);
  task->graph = graph;
  task->index = graph->tasks->len;
  task->name = g_strdup(name);
  g_ptr_array_add(graph->tasks, task);
  graph->reshaped = true;
  return task;
}

static char *task_label(const tfcap_task *task) {
  return task->name && *task->name ? g_strdup_printf("task '%s'", task->name)
                                   : g_strdup_printf("task %u", task->index);
}

tfcap_status task_blame(const tfcap_task *task, tfcap_status status) {
  if (status == TFCAP_OK) return status;
  g_autofree char *label = task_label(task);
  error_prefix("%s", label);
  return status;
}

static void *edge_key(edge ends) { return (void *)((uintptr_t)ends.from << 32 | ends.to); }

static bool has_edge(const tfcap_task *before, const tfcap_task *after) {
  enum { LONGEST_SEARCHED = 16 };
  const tfcap_graph *graph = before->graph;
  const edge *edges = (edge *)graph->edges->data;
  side shorter = after->degree[SIDE_BEFORE] < before->degree[SIDE_AFTER] ? SIDE_BEFORE : SIDE_AFTER;
  const tfcap_task *owner = shorter == SIDE_BEFORE ? after : before;
  void *key = edge_key((edge){before->index, after->index});
  if (owner->degree[shorter] > LONGEST_SEARCHED) {
    for (guint i = g_hash_table_size(graph->edge_set); i < graph->edges->len; i++)
      g_hash_table_add(graph->edge_set, edge_key(edges[i]));
    return g_hash_table_contains(graph->edge_set, key);
  }
  uint32_t index = owner->newest_edge[shorter];
  for (uint32_t left = owner->degree[shorter]; left > 0; left--) {
    if (edge_key(edges[index]) == key) return true;
    index = g_array_index(graph->older_edges, edge_links, index).older[shorter];
  }
  return false;
}

tfcap_status tfcap_precede(tfcap_task *before, tfcap_task *after) {
  REQUIRE(before);
  REQUIRE(after);
  tfcap_graph *graph = before->graph;
  if (after->graph != graph) {
    g_autofree char *label = task_label(after);
    return TASK_FAIL(before, TFCAP_ERROR_INVALID, "%s is in another graph", label);
  }
  if (before == after)
    return TASK_FAIL(before, TFCAP_ERROR_INVALID, "preceding itself would be a cycle");
  if (graph->edges->len == NO_INDEX - TFCAP_MAX_TASKS)
    return FAIL(TFCAP_ERROR_LIMIT, "a graph holds at most %u edges", graph->edges->len);
  if (has_edge(before, after)) return TFCAP_OK;

  edge_links links = {{after->newest_edge[SIDE_BEFORE], before->newest_edge[SIDE_AFTER]}};
  after->newest_edge[SIDE_BEFORE] = before->newest_edge[SIDE_AFTER] = graph->edges->len;
  after->degree[SIDE_BEFORE]++;
  before->degree[SIDE_AFTER]++;
  g_array_append_vals(graph->edges, &(edge){before->index, after->index}, 1);
  g_array_append_val(graph->older_edges, links);
  graph->reshaped = true;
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
    earlier->graph->reshaped = true;
  }
  if (g_slist_find(task->awaited, earlier->signal)) return TFCAP_OK;
  task->awaited = g_slist_prepend(task->awaited, g_atomic_rc_box_acquire(earlier->signal));
  task->graph->reshaped = true;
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

tfcap_optimizer tfcap_get_optimizer(const tfcap_graph *graph) { return graph->optimizer; }

unsigned tfcap_num_streams(const tfcap_graph *graph) {
  return schedule_streams(graph->optimizer, graph->streams);
}

tfcap_status tfcap_get_counters(const tfcap_graph *graph, tfcap_counters *out) {
  REQUIRE(graph);
  return sized_write(out, &graph->counters, sizeof graph->counters, "tfcap_counters");
}

bool tfcap_empty(const tfcap_graph *graph) { return graph->tasks->len == 0; }
size_t tfcap_num_tasks(const tfcap_graph *graph) { return graph->tasks->len; }

tfcap_task *tfcap_get_task(const tfcap_graph *graph, size_t index) {
  return index < graph->tasks->len ? graph->tasks->pdata[index] : NULL;
}

tfcap_device *tfcap_graph_device(const tfcap_graph *graph) { return graph->device; }
tfcap_graph *tfcap_task_graph(const tfcap_task *task) { return task->graph; }
tfcap_kind tfcap_task_kind(const tfcap_task *task) { return task->kind; }
const char *tfcap_task_name(const tfcap_task *task) { return task->name ? task->name : ""; }

tfcap_status tfcap_task_set_name(tfcap_task *task, const char *name) {
  REQUIRE(task);
  g_autofree G_GNUC_UNUSED char *old = task->name;
  task->name = g_strdup(name);
  return TFCAP_OK;
}

static size_t neighbours(const tfcap_task *task, side which, tfcap_task **out, size_t capacity) {
  const tfcap_graph *graph = task->graph;
  uint32_t index = task->newest_edge[which];
  for (size_t left = capacity ? task->degree[which] : 0; left > 0; left--) {
    edge ends = g_array_index(graph->edges, edge, index);
    if (left <= capacity)
      out[left - 1] = graph->tasks->pdata[which == SIDE_BEFORE ? ends.from : ends.to];
    index = g_array_index(graph->older_edges, edge_links, index).older[which];
  }
  return task->degree[which];
}

size_t tfcap_task_predecessors(const tfcap_task *task, tfcap_task **out, size_t capacity) {
  return neighbours(task, SIDE_BEFORE, out, capacity);
}

size_t tfcap_task_successors(const tfcap_task *task, tfcap_task **out, size_t capacity) {
  return neighbours(task, SIDE_AFTER, out, capacity);
}
