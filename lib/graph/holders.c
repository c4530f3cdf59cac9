#include "graph/holders.h"

#include "graph/launch.h"

/* The count stays at 1 while the graph is destroyed, because that briefly takes new references. */
void graph_unref(tfcap_graph *graph) {
  if (graph->refs > 1)
    graph->refs--;
  else
    graph->destroy(graph);
}

/* Lists the graphs that contain this one at any depth, each once. Returns NULL if there are
 * none. */
static GPtrArray *list_holders(const tfcap_graph *graph) {
  if (g_hash_table_size(graph->holders) == 0) return NULL;
  GPtrArray *found = g_ptr_array_new();
  for (guint next = 0; graph; graph = next < found->len ? found->pdata[next++] : NULL) {
    GHashTableIter holders;
    void *holder = NULL;
    for (g_hash_table_iter_init(&holders, graph->holders);
         g_hash_table_iter_next(&holders, &holder, NULL);)
      if (!g_ptr_array_find(found, holder, NULL)) g_ptr_array_add(found, holder);
  }
  return found;
}

void graph_note_reshaped(tfcap_graph *graph) {
  g_autoptr(GPtrArray) holders = list_holders(graph);
  graph->reshaped = true;
  for (guint i = 0; holders && i < holders->len; i++)
    ((tfcap_graph *)holders->pdata[i])->reshaped = true;
}

void task_note_changed(tfcap_task *task) {
  g_autoptr(GPtrArray) holders = list_holders(task->graph);
  if (!task->changed) g_ptr_array_add(task->graph->changes, task);
  task->changed = true;
  for (guint i = 0; holders && i < holders->len; i++)
    g_hash_table_add(((tfcap_graph *)holders->pdata[i])->nested_changes, task);
}

static void owned_release(void *data) { ((owned *)data)->release(((owned *)data)->data); }
static void share_release(void *share) { g_rc_box_release_full(share, owned_release); }

void graph_retire_work(tfcap_graph *graph, void *data, tfcap_release_fn release) {
  g_autoptr(GPtrArray) holders = list_holders(graph);
  if (!holders) {
    graph_retire(graph, data, release);
    return;
  }
  /* Retiring may release a hold, which must not free a graph that is still on the list. */
  owned *shared = g_rc_box_new(owned);
  *shared = (owned){data, release};
  for (guint i = 0; i < holders->len; i++) ((tfcap_graph *)holders->pdata[i])->refs++;
  for (guint i = 0; i < holders->len; i++) {
    graph_retire(holders->pdata[i], g_rc_box_acquire(shared), share_release);
    graph_unref(holders->pdata[i]);
  }
  graph_retire(graph, shared, share_release);
}

static void count_holds(const hold *self, int change) {
  GHashTable *holders = self->body->holders;
  const int count = GPOINTER_TO_INT(g_hash_table_lookup(holders, self->holder)) + change;
  if (count)
    g_hash_table_insert(holders, self->holder, GINT_TO_POINTER(count));
  else
    g_hash_table_remove(holders, self->holder);
}

hold *hold_new(tfcap_graph *holder, tfcap_graph *body) {
  hold *self = g_memdup2(&(hold){holder, body}, sizeof(hold));
  count_holds(self, 1);
  body->refs++;
  return self;
}

static void retired_hold_free(void *data) {
  g_autofree hold *self = data;
  count_holds(self, -1);
  graph_unref(self->body);
  graph_unref(self->holder);
}

void task_drop_bodies(tfcap_task *task) {
  for (size_t i = 0; i < G_N_ELEMENTS(task->bodies) && task->bodies[i]; i++) {
    graph_note_reshaped(task->graph);
    task->graph->refs++;
    graph_retire_work(task->graph, g_steal_pointer(&task->bodies[i]), retired_hold_free);
  }
}
