/* The user's graph in the form that optimizers read. */
#pragma once

#include "schedule/types.h"

/* Task t's neighbours are tasks[first[t]] to tasks[first[t + 1] - 1]. */
typedef struct {
  uint32_t *first, *tasks;
} adjacency;

typedef struct {
  uint32_t num_tasks;
  adjacency before, after;
  /* Filled by dag_sort. */
  uint32_t *level;       /* By task: its longest distance from a source. */
  uint32_t *order;       /* The tasks by level, and within a level by index. */
  uint32_t *level_start; /* Level l is order[level_start[l]] to order[level_start[l + 1] - 1]. */
  /* By task: whether it continues an ancestor's lane, and so needs no edge to stay in order there.
   * NULL unless the optimizer has worked that out. */
  bool *on_ancestors_lane;
} dag;

static inline uint32_t degree(const adjacency *side, uint32_t task) {
  return side->first[task + 1] - side->first[task];
}

/* A large graph does not fit in the cache, so loops prefetch this many steps ahead. */
enum { LOOK_AHEAD = 8 };

/* Prefetches for a loop that visits the `left` tasks from `tasks` on, and looks up each task's
 * neighbours in `items`. That takes three dependent loads, so the first is fetched furthest
 * ahead. */
__attribute__((always_inline)) static inline void prefetch_ahead(const adjacency *side,
                                                                 const uint32_t *tasks,
                                                                 uint32_t left, const void *items,
                                                                 size_t item_bytes) {
  if (left <= 3 * LOOK_AHEAD) return;
  const uint32_t *near = tasks + LOOK_AHEAD, *far = near + LOOK_AHEAD;
  __builtin_prefetch(&side->first[far[LOOK_AHEAD]]);
  __builtin_prefetch(&side->tasks[side->first[*far]]);
  for (uint32_t e = side->first[*near]; e < side->first[*near + 1]; e++)
    __builtin_prefetch((const char *)items + side->tasks[e] * item_bytes);
}

/* Lists each task's successors if `by_source`, and otherwise its predecessors, in the order of
 * `edges`. */
adjacency adjacency_of(uint32_t num_tasks, const edge *edges, uint32_t count, bool by_source);

void dag_init(dag *self, uint32_t num_tasks, const edge *edges, uint32_t num_edges);
void dag_clear(dag *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(dag, dag_clear)

/* Works out the levels and the order. Fails on a cycle, with one of its tasks in `culprit`. */
tfcap_status dag_sort(dag *self, uint32_t *culprit);
