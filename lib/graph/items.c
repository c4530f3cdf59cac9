#include "graph/items.h"

#include "graph/blame.h"

/* Where a graph's tasks go. */
typedef struct {
  scope *into;
  uint32_t parent;
  uint32_t start; /* The place in the scope that all those tasks come after, or NO_INDEX. */
  int depth;
} site;

static void scope_free(void *data) {
  g_autofree scope *self = data;
  g_array_unref(self->items);
  g_array_unref(self->edges);
}

static scope *add_scope(item_list *self) {
  scope *added = g_new(scope, 1);
  *added =
      (scope){g_array_new(FALSE, FALSE, sizeof(uint32_t)), g_array_new(FALSE, FALSE, sizeof(edge))};
  g_ptr_array_add(self->scopes, added);
  return added;
}

uint32_t items_find_nested(const item_list *self, const tfcap_task *task) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(self->nested, task)) - 1;
}

/* Returns the new item's place in the scope. */
static uint32_t add_item(item_list *self, site at, tfcap_task *task, item_role role) {
  item added = {task, role, at.parent, .twin = NO_INDEX};
  if (at.parent != NO_INDEX && role == ROLE_TASK) {
    added.twin = items_find_nested(self, task);
    g_hash_table_insert(self->nested, task, GUINT_TO_POINTER(self->all->len + 1));
  }
  g_array_append_val(at.into->items, self->all->len);
  g_array_append_val(self->all, added);
  return at.into->items->len - 1;
}

static void add_edge(scope *self, uint32_t from, uint32_t to) {
  if (from != NO_INDEX) g_array_append_vals(self->edges, &(edge){from, to}, 1);
}

static tfcap_status add_graph(item_list *self, site at, const tfcap_graph *graph, GArray *last);

/* Adds the body's tasks, and after them an item with the role `closing`, unless that is
 * ROLE_TASK. */
static tfcap_status add_body(item_list *self, site at, const tfcap_graph *body, item_role closing) {
  g_autoptr(GArray) last = g_array_new(FALSE, FALSE, sizeof(uint32_t));
  TRY(add_graph(self, at, body, last));
  if (closing == ROLE_TASK) return TFCAP_OK;
  const uint32_t end = add_item(self, at, item_at(self, at.parent)->task, closing);
  for (guint i = 0; i < last->len; i++) add_edge(at.into, g_array_index(last, uint32_t, i), end);
  if (last->len == 0) add_edge(at.into, at.start, end);
  return TFCAP_OK;
}

/* Adds the bodies of the task at `*place`, and changes `*place` to the one that the task's
 * successors wait for. */
static tfcap_status add_bodies(item_list *self, site around, uint32_t *place) {
  const uint32_t index = scope_item(around.into, *place);
  const tfcap_task *task = item_at(self, index)->task;
  if (around.depth == TFCAP_MAX_NESTING && !task_body(task, 0)->is_inner)
    return TASK_FAIL(task, TFCAP_ERROR_LIMIT, "graphs nest at most %d deep", TFCAP_MAX_NESTING);
  item_at(self, index)->first_child = self->all->len;
  if (!task_is_conditional(task)) {
    TRY(add_body(self, (site){around.into, index, *place, around.depth + 1}, task_body(task, 0),
                 ROLE_END));
    *place = around.into->items->len - 1;
  }
  for (int i = 0; task_is_conditional(task) && i < 2 && task_body(task, i); i++) {
    scope *body = item_at(self, index)->bodies[i] = add_scope(self);
    TRY(add_body(self, (site){body, index, NO_INDEX, around.depth + 1}, task_body(task, i),
                 task->kind == TFCAP_KIND_WHILE ? ROLE_RETEST : ROLE_TASK));
  }
  item_at(self, index)->end_child = self->all->len;
  return TFCAP_OK;
}

/* Adds the graph's tasks and edges. Unless `last` is NULL, it gets the places of the tasks that
 * have no successor. */
static tfcap_status add_graph(item_list *self, site at, const tfcap_graph *graph, GArray *last) {
  const uint32_t first = at.into->items->len, count = graph->tasks->len;
  g_autofree uint32_t *ends = g_new0(uint32_t, count + 1);
  if (self->all->len + count > TFCAP_MAX_TASKS)
    return item_blame(self, at.parent,
                      FAIL(TFCAP_ERROR_LIMIT,
                           "a graph holds at most %d tasks, with those of its bodies",
                           TFCAP_MAX_TASKS));
  for (uint32_t i = 0; i < count; i++)
    ends[i] = add_item(self, at, graph->tasks->pdata[i], ROLE_TASK);
  for (uint32_t i = 0; i < count; i++) {
    const tfcap_task *task = graph->tasks->pdata[i];
    if (task->bodies[0]) TRY(add_bodies(self, at, &ends[i]));
    if (task->degree[SIDE_BEFORE] == 0) add_edge(at.into, at.start, first + i);
    if (task->degree[SIDE_AFTER] == 0 && last) g_array_append_val(last, ends[i]);
  }
  for (guint i = 0; i < graph->edges->len; i++) {
    const edge own = g_array_index(graph->edges, edge, i);
    add_edge(at.into, ends[own.from], first + own.to);
  }
  return TFCAP_OK;
}

tfcap_status items_init(item_list *self, const tfcap_graph *graph) {
  *self = (item_list){g_array_sized_new(FALSE, FALSE, sizeof(item), graph->tasks->len),
                      g_ptr_array_new_with_free_func(scope_free), g_hash_table_new(NULL, NULL)};
  return add_graph(self, (site){add_scope(self), NO_INDEX, NO_INDEX}, graph, NULL);
}

void items_clear(item_list *self) {
  g_array_unref(self->all);
  g_ptr_array_unref(self->scopes);
  g_hash_table_unref(self->nested);
}

bool item_is_on(const item_list *self, uint32_t index) {
  while (index != NO_INDEX && !item_at(self, index)->task->is_off)
    index = item_at(self, index)->parent;
  return index == NO_INDEX;
}

tfcap_status item_blame(const item_list *self, uint32_t index, tfcap_status status) {
  for (; status != TFCAP_OK && index != NO_INDEX; index = item_at(self, index)->parent) {
    const item *each = item_at(self, index);
    if (each->role == ROLE_TASK && !each->task->graph->is_inner)
      (void)task_blame(each->task, status);
  }
  return status;
}

const tfcap_task *item_shown_task(const item_list *self, uint32_t index) {
  const item *own = item_at(self, index);
  return own->task->graph->is_inner ? item_at(self, own->parent)->task : own->task;
}
