#include "graph/edges.h"

#include "graph/blame.h"
#include "graph/holders.h"

G_STATIC_ASSERT(sizeof(void *) == sizeof(uint64_t));

typedef struct {
  uint32_t older[2];
} edge_links;

static guint hash_edge(const void *key) {
  return (guint)((uintptr_t)key * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

void edges_init(tfcap_graph *graph) {
  graph->edges = g_array_new(FALSE, FALSE, sizeof(edge));
  graph->older_edges = g_array_new(FALSE, FALSE, sizeof(edge_links));
  graph->edge_set = g_hash_table_new(hash_edge, NULL);
}

static void *edge_key(edge ends) { return (void *)((uintptr_t)ends.from << 32 | ends.to); }

static bool has_edge(const tfcap_task *before, const tfcap_task *after) {
  enum { LONGEST_SEARCHED = 16 };
  const tfcap_graph *graph = before->graph;
  const edge *edges = (edge *)graph->edges->data;
  edge_side shorter =
      after->degree[SIDE_BEFORE] < before->degree[SIDE_AFTER] ? SIDE_BEFORE : SIDE_AFTER;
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

static void append_edge(tfcap_task *before, tfcap_task *after) {
  tfcap_graph *graph = before->graph;
  edge_links links = {{after->newest_edge[SIDE_BEFORE], before->newest_edge[SIDE_AFTER]}};
  after->newest_edge[SIDE_BEFORE] = before->newest_edge[SIDE_AFTER] = graph->edges->len;
  after->degree[SIDE_BEFORE]++;
  before->degree[SIDE_AFTER]++;
  g_array_append_vals(graph->edges, &(edge){before->index, after->index}, 1);
  g_array_append_val(graph->older_edges, links);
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

  append_edge(before, after);
  graph_note_reshaped(graph);
  return TFCAP_OK;
}

/* Builds the lists again without the edge `dropped` and without the edges of the task `gone`. */
static void relink(tfcap_graph *graph, edge dropped, uint32_t gone) {
  gsize count = 0;
  g_autofree edge *old = g_array_steal(graph->edges, &count);
  g_array_set_size(graph->older_edges, 0);
  g_hash_table_remove_all(graph->edge_set);
  tfcap_task **tasks = (tfcap_task **)graph->tasks->pdata;
  for (guint i = 0; i < graph->tasks->len; i++) {
    tasks[i]->degree[SIDE_BEFORE] = tasks[i]->degree[SIDE_AFTER] = 0;
    tasks[i]->index = i - (i > gone);
  }
  for (gsize i = 0; i < count; i++)
    if (edge_key(old[i]) != edge_key(dropped) && old[i].from != gone && old[i].to != gone)
      append_edge(tasks[old[i].from], tasks[old[i].to]);
  graph_note_reshaped(graph);
}

tfcap_status tfcap_unlink(tfcap_task *before, tfcap_task *after) {
  REQUIRE(before);
  REQUIRE(after);
  if (after->graph != before->graph || !has_edge(before, after)) {
    g_autofree char *label = task_label(after);
    return TASK_FAIL(before, TFCAP_ERROR_INVALID, "it has no edge to %s", label);
  }
  relink(before->graph, (edge){before->index, after->index}, NO_INDEX);
  return TFCAP_OK;
}

void edges_remove_task(const tfcap_task *task) {
  relink(task->graph, (edge){NO_INDEX, NO_INDEX}, task->index);
}

static size_t neighbours(const tfcap_task *task, edge_side which, tfcap_task **out,
                         size_t capacity) {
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
