/* Graphviz pictures of the tasks, and of the nodes that the device runs. */
#include "graph/dot.h"

#include "graph/native.h"

void append_task_name(GString *text, const tfcap_task *task) {
  if (task->name && *task->name)
    g_string_append(text, task->name);
  else
    g_string_append_printf(text, "%u", task->index);
}

GString *dot_begin(void) { return g_string_new("digraph tfcap {\n  node [shape=box];\n"); }

void dot_append_box(GString *dot, guint id, const char *label, const char *attributes) {
  g_string_append_printf(dot, "  n%u [label=", id);
  append_dot_string(dot, label);
  g_string_append_printf(dot, "%s];\n", attributes);
}

void dot_append_edge(GString *dot, guint from, guint to, const char *attributes) {
  g_string_append_printf(dot, "  n%u -> n%u%s;\n", from, to, attributes);
}

char *dot_end(GString *dot) { return g_string_free(g_string_append(dot, "}\n"), FALSE); }

static const char *const task_kinds[] = {
    [TFCAP_KIND_NOOP] = "noop",       [TFCAP_KIND_MEMCPY] = "memcpy",
    [TFCAP_KIND_MEMSET] = "memset",   [TFCAP_KIND_HOST] = "host",
    [TFCAP_KIND_KERNEL] = "kernel",   [TFCAP_KIND_ON] = "on",
    [TFCAP_KIND_COMPOSE] = "compose", [TFCAP_KIND_IF] = "if",
    [TFCAP_KIND_WHILE] = "while"};

/* Draws one graph's tasks. `firsts` maps each graph to the id of its first task, so that a body
 * which is used twice is drawn once. New bodies are added to `due`, for the caller to draw. */
static void append_tasks(GString *dot, const tfcap_graph *graph, GHashTable *firsts, GPtrArray *due,
                         guint *ids) {
  const guint first = GPOINTER_TO_UINT(g_hash_table_lookup(firsts, graph));
  g_autoptr(GString) label = g_string_new(NULL);
  for (guint i = 0; i < graph->tasks->len; i++) {
    const tfcap_task *task = graph->tasks->pdata[i];
    append_task_name(g_string_truncate(label, 0), task);
    g_string_append_printf(label, "\n%s%s", task_kinds[task->kind], task->is_off ? ", off" : "");
    dot_append_box(dot, first + i, label->str, "");
    for (int k = 0; k < 2 && task_body(task, k) && !task_body(task, k)->is_inner; k++) {
      tfcap_graph *body = task_body(task, k);
      if (!g_hash_table_contains(firsts, body)) {
        g_hash_table_insert(firsts, body, GUINT_TO_POINTER(*ids));
        g_ptr_array_add(due, body);
        *ids += body->tasks->len;
      }
      for (guint t = 0; t < body->tasks->len; t++)
        if (((const tfcap_task *)body->tasks->pdata[t])->degree[SIDE_BEFORE] == 0)
          dot_append_edge(dot, first + i, GPOINTER_TO_UINT(g_hash_table_lookup(firsts, body)) + t,
                          k ? " [style=dotted, label=else]" : " [style=dotted]");
    }
  }
  for (guint i = 0; i < graph->edges->len; i++) {
    const edge ends = g_array_index(graph->edges, edge, i);
    dot_append_edge(dot, first + ends.from, first + ends.to, "");
  }
}

tfcap_status tfcap_dump(const tfcap_graph *graph, char **out) {
  REQUIRE(out);
  *out = NULL;
  REQUIRE(graph);
  g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) due = g_ptr_array_new();
  GString *dot = dot_begin();
  guint ids = graph->tasks->len;
  append_tasks(dot, graph, firsts, due, &ids);
  for (guint i = 0; i < due->len; i++) append_tasks(dot, due->pdata[i], firsts, due, &ids);
  *out = dot_end(dot);
  return TFCAP_OK;
}

/* Maps the table of each merged launch to the list of its items. */
static GHashTable *list_members(const native *built) {
  GHashTable *lists = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  for (uint32_t i = 0; i < built->items.all->len; i++) {
    table *shared = built->placed[i].table;
    if (!shared) continue;
    if (!g_hash_table_contains(lists, shared))
      g_hash_table_insert(lists, shared, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(lists, shared), GUINT_TO_POINTER(i));
  }
  return lists;
}

static void describe_node(GString *label, const native *built, guint node, node_kind kind,
                          GHashTable *members) {
  static const char *const kinds[] = {[NODE_EMPTY] = "empty",   [NODE_COPY] = "memcpy",
                                      [NODE_FILL] = "memset",   [NODE_HOST] = "host",
                                      [NODE_KERNEL] = "kernel", [NODE_RECORD] = "record",
                                      [NODE_WAIT] = "wait",     [NODE_CONDITIONAL] = "conditional",
                                      [NODE_GRAPH] = "graph",   [NODE_OTHER] = "other"};
  const uint32_t index = g_array_index(built->node_items, uint32_t, node);
  if (index == NO_INDEX) {
    g_string_append(label, node == 0 ? "start" : "end");
    return;
  }
  const placement *place = &built->placed[index];
  const GPtrArray *merged = g_hash_table_lookup(members, place->table);
  for (guint i = 0; merged && i < merged->len; i++) {
    const uint32_t member = GPOINTER_TO_UINT(merged->pdata[i]);
    g_string_append(label, i == 0 ? "" : i % 8 ? ", " : ",\n");
    append_task_name(label, item_at(&built->items, member)->task);
    if (!item_is_on(&built->items, member)) g_string_append(label, " (off)");
  }
  if (!merged) append_task_name(label, item_shown_task(&built->items, index));
  if (place->starts_early) kind = NODE_KERNEL;
  if (item_at(&built->items, index)->bodies[0] && node == place->first_node + 1)
    kind = NODE_CONDITIONAL;
  g_string_append_printf(label, "\n%s",
                         place->idle && node == place->first_node ? "disabled" : kinds[kind]);
  if (merged) g_string_append_printf(label, " of %u merged tasks", merged->len);
}

/* The conditional node whose body has this node, or NO_INDEX. */
static uint32_t find_conditional(const native *built, guint node) {
  const uint32_t own = g_array_index(built->node_items, uint32_t, node);
  if (own == NO_INDEX) return NO_INDEX;
  const bool fills_body =
      item_at(&built->items, own)->bodies[0] && node > built->placed[own].first_node + 1;
  uint32_t index = fills_body ? own : item_at(&built->items, own)->parent;
  while (index != NO_INDEX && !item_at(&built->items, index)->bodies[0])
    index = item_at(&built->items, index)->parent;
  return index == NO_INDEX ? index : built->placed[index].first_node + 1;
}

/* The edges are read back from the device's graph, so they show what really runs. */
static tfcap_status append_nodes(GString *dot, const native *built) {
  g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL), members = list_members(built);
  g_autoptr(GPtrArray) deps = g_ptr_array_new();
  g_autoptr(GString) label = g_string_new(NULL);
  for (guint i = 0; i < built->nodes->len; i++)
    g_hash_table_insert(ids, built->nodes->pdata[i], GUINT_TO_POINTER(i));
  for (guint i = 0; i < built->nodes->len; i++) {
    const uint32_t index = g_array_index(built->node_items, uint32_t, i);
    const bool starts_early = index != NO_INDEX && built->placed[index].starts_early;
    node_kind kind = NODE_OTHER;
    TRY(built->device->ops->node_inspect(built->device, built->nodes->pdata[i], &kind, deps));
    describe_node(g_string_truncate(label, 0), built, i, kind, members);
    dot_append_box(dot, i, label->str, "");
    for (guint d = 0; d < deps->len; d++)
      dot_append_edge(dot, GPOINTER_TO_UINT(g_hash_table_lookup(ids, deps->pdata[d])), i,
                      starts_early ? " [style=dashed]" : "");
    const uint32_t around = deps->len ? NO_INDEX : find_conditional(built, i);
    if (around != NO_INDEX) dot_append_edge(dot, around, i, " [style=dotted]");
  }
  return TFCAP_OK;
}

tfcap_status tfcap_dump_native(tfcap_graph *graph, char **out) {
  REQUIRE(out);
  *out = NULL;
  TRY(tfcap_prepare(graph));
  g_autoptr(GString) dot = dot_begin();
  if (graph->current) TRY(append_nodes(dot, graph->current));
  *out = dot_end(g_steal_pointer(&dot));
  return TFCAP_OK;
}
