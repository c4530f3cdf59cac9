/* A graph with all the graphs in it, as one list of items. A composed graph's tasks simply join those
 * around it, and only the body of a conditional node is scheduled by itself, as a scope. */
#pragma once

#include "graph/nest.h"

typedef enum {
  ROLE_TASK,   /* With a composed graph, it is the point where that starts. */
  ROLE_END,    /* The point where a composed graph has finished. */
  ROLE_RETEST, /* The end of a loop's body, where the flag is read again. */
} item_role;

typedef struct scope scope;

typedef struct {
  tfcap_task *task;
  item_role role;
  uint32_t parent;                 /* The item whose body it is in, or NO_INDEX. */
  uint32_t first_child, end_child; /* All that is in its bodies. The last is its end or retest. */
  uint32_t twin;                   /* The next item of the same task, or NO_INDEX. */
  scope *bodies[2];                /* Of a conditional. */
} item;

struct scope {
  GArray *items; /* Their indices. */
  GArray *edges; /* Between places in `items`. */
};

typedef struct {
  GArray *all;        /* The graph's own tasks come first, by their index. */
  GPtrArray *scopes;  /* The first is the outermost. */
  GHashTable *nested; /* 1 + the first item of each task of another graph. */
} item_list;

tfcap_status items_init(item_list *self, const tfcap_graph *graph);
void items_clear(item_list *self);

static inline item *item_at(const item_list *self, uint32_t index) {
  return &g_array_index(self->all, item, index);
}

static inline uint32_t scope_item(const scope *self, uint32_t place) {
  return g_array_index(self->items, uint32_t, place);
}

/* NO_INDEX if the task of another graph has none. */
uint32_t items_find_nested(const item_list *self, const tfcap_task *task);
/* Whether neither its task nor any around it is switched off. */
bool item_is_on(const item_list *self, uint32_t index);
/* As task_blame, for its task and those around it. */
tfcap_status item_blame(const item_list *self, uint32_t index, tfcap_status status);
/* The task that the caller knows it by: its own, unless that is of an inner graph. */
const tfcap_task *item_shown_task(const item_list *self, uint32_t index);
