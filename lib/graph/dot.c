/* Graphviz pictures of the tasks, and of the nodes that the device runs. */
#include "graph/graph.h"

static void append_box(GString *dot, guint id, const tfcap_task *task, const char *kind) {
  g_autofree char *label = task->name && *task->name ? g_strdup_printf("%s\n%s", task->name, kind)
                                                     : g_strdup_printf("%u\n%s", task->index, kind);
  g_string_append_printf(dot, "  n%u [label=", id);
  append_dot_string(dot, label);
  g_string_append(dot, "];\n");
}

static GString *begin(void) { return g_string_new("digraph tfcap {\n  node [shape=box];\n"); }

static char *end(GString *dot) { return g_string_free(g_string_append(dot, "}\n"), FALSE); }

tfcap_status tfcap_dump(const tfcap_graph *graph, char **out) {
  static const char *const kinds[] = {
      [TFCAP_KIND_NOOP] = "noop", [TFCAP_KIND_MEMCPY] = "memcpy", [TFCAP_KIND_MEMSET] = "memset",
      [TFCAP_KIND_HOST] = "host", [TFCAP_KIND_KERNEL] = "kernel", [TFCAP_KIND_ON] = "on"};
  REQUIRE(out);
  *out = NULL;
  REQUIRE(graph);
  GString *dot = begin();
  for (guint i = 0; i < graph->tasks->len; i++) {
    const tfcap_task *task = graph->tasks->pdata[i];
    append_box(dot, i, task, kinds[task->kind]);
  }
  for (guint i = 0; i < graph->edges->len; i++) {
    edge ends = g_array_index(graph->edges, edge, i);
    g_string_append_printf(dot, "  n%u -> n%u;\n", ends.from, ends.to);
  }
  *out = end(dot);
  return TFCAP_OK;
}

/* The edges are read back from the device's graph, so they show what really runs. */
static tfcap_status append_nodes(GString *dot, const tfcap_graph *graph) {
  static const char *const kinds[] = {
      [NODE_EMPTY] = "empty", [NODE_COPY] = "memcpy",   [NODE_FILL] = "memset",
      [NODE_HOST] = "host",   [NODE_KERNEL] = "kernel", [NODE_RECORD] = "record",
      [NODE_WAIT] = "wait",   [NODE_OTHER] = "other"};
  const native *built = graph->current;
  g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) deps = g_ptr_array_new();
  for (guint i = 0; i < built->nodes->len; i++)
    g_hash_table_insert(ids, built->nodes->pdata[i], GUINT_TO_POINTER(i));
  for (guint i = 0; i < built->nodes->len; i++) {
    node_kind kind = NODE_OTHER;
    TRY(graph->device->ops->node_inspect(graph->device, built->nodes->pdata[i], &kind, deps));
    append_box(dot, i, graph->tasks->pdata[g_array_index(built->node_tasks, uint32_t, i)],
               graph->disabled[i] ? "disabled" : kinds[kind]);
    for (guint d = 0; d < deps->len; d++)
      g_string_append_printf(dot, "  n%u -> n%u;\n",
                             GPOINTER_TO_UINT(g_hash_table_lookup(ids, deps->pdata[d])), i);
  }
  return TFCAP_OK;
}

tfcap_status tfcap_dump_native(tfcap_graph *graph, char **out) {
  REQUIRE(out);
  *out = NULL;
  TRY(tfcap_prepare(graph));
  g_autoptr(GString) dot = begin();
  if (graph->current) TRY(append_nodes(dot, graph));
  *out = end(g_steal_pointer(&dot));
  return TFCAP_OK;
}
