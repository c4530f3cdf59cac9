/* Flattens a graph and the graphs nested in it into one list of items. An item is one use of a
 * task, or the end of a body. A scope is a set of items that are scheduled together: a composed
 * graph's tasks join the scope around them, and each body of a conditional node is a scope of its
 * own. */
#pragma once

#include "graph/nest.h"

typedef enum {
  ROLE_TASK,   /* A task. If it composes a graph, the item is the point where that graph starts. */
  ROLE_END,    /* The point where a composed graph has finished. */
  ROLE_RETEST, /* The end of a loop's body, where the flag is read again. */
} item_role;

typedef struct scope scope;

typedef struct {
  tfcap_task *task;
  item_role role;
  uint32_t parent; /* The item whose body it is in, or NO_INDEX. */
  /* The range of the items in its bodies, at any depth. An end or a retest comes last. */
  uint32_t first_child, end_child;
  uint32_t twin;    /* The next item of the same task, or NO_INDEX. */
  scope *bodies[2]; /* NULL unless the task is an `if` or a `while`. */
} item;

struct scope {
  GArray *items; /* Indices into the list of all items. */
  GArray *edges; /* Between places in `items`. */
};

typedef struct {
  GArray *all;        /* The graph's own tasks come first, by their index. */
  GPtrArray *scopes;  /* The first is the outermost. */
  GHashTable *nested; /* Maps each task of a nested graph to 1 + the index of its first item. */
} item_list;

tfcap_status items_init(item_list *self, const tfcap_graph *graph);
void items_clear(item_list *self);

static inline item *item_at(const item_list *self, uint32_t index) {
  return &g_array_index(self->all, item, index);
}

static inline uint32_t scope_item(const scope *self, uint32_t place) {
  return g_array_index(self->items, uint32_t, place);
}

/* Finds the first item of a task of a nested graph, or NO_INDEX. `twin` leads to the others. */
uint32_t items_find_nested(const item_list *self, const tfcap_task *task);
/* Whether the item's task and all the tasks that contain it are switched on. */
bool item_is_on(const item_list *self, uint32_t index);
/* Calls task_blame for the item's task, and for each task that contains it. */
tfcap_status item_blame(const item_list *self, uint32_t index, tfcap_status status);
/* The task that names the item to the user. For a pass of an inner graph, that is the task which
 * owns the graph. */
const tfcap_task *item_shown_task(const item_list *self, uint32_t index);
