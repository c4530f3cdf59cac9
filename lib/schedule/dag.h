/* The user's graph in the form that optimizers read. */
#pragma once

#include "schedule/schedule.h"

/* Task t's neighbours are tasks[first[t]] to tasks[first[t + 1] - 1]. */
typedef struct {
  uint32_t *first, *tasks;
} adjacency;

typedef struct {
  uint32_t num_tasks;
  adjacency before, after;
  /* Filled by dag_sort. */
  uint32_t *level;         /* By task: its longest distance from a source. */
  uint32_t *order;         /* The tasks by level, and within a level by index. */
  uint32_t *level_start;   /* Level l is order[level_start[l]] to order[level_start[l + 1] - 1]. */
  bool *on_ancestors_lane; /* By task, from an optimizer that knows: its lane orders nothing new. */
} dag;

static inline uint32_t degree(const adjacency *side, uint32_t task) {
  return side->first[task + 1] - side->first[task];
}

/* A large graph does not fit in the cache, so loops ask for what they need this many steps later. */
enum { LOOK_AHEAD = 8 };

/* For a loop that has `left` tasks to go from `tasks` on, and looks their neighbours up in `items`.
 * Each step asks for what the next one reads. */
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

/* The targets of the edges by their source, or else the sources by their target, in the edges' order. */
adjacency adjacency_of(uint32_t num_tasks, const edge *edges, uint32_t count, bool by_source);

void dag_init(dag *self, uint32_t num_tasks, const edge *edges, uint32_t num_edges);
void dag_clear(dag *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(dag, dag_clear)

/* Fails on a cycle, with one of its tasks in `culprit`. */
tfcap_status dag_sort(dag *self, uint32_t *culprit);

/* Fills the dependencies of `out` from its order and lanes: the user's edges and those that chain
 * each lane, less the ones that others imply. */
void reduce_edges(const dag *graph, schedule *out);
/* Puts the edges that chain each lane back, each as its task's first. */
void link_lanes(schedule *out);

/* An optimizer fills `order`, `lane` and `num_lanes`. It is given a graph that is not empty and
 * not yet sorted, and lanes that are all 0. */
typedef tfcap_status optimizer_fn(dag *graph, unsigned streams, schedule *out, uint32_t *culprit);
optimizer_fn optimize_linear, optimize_round_robin, optimize_chains;
