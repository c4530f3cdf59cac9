/* Chooses the tasks that share a launch. Like an optimizer, it is a pure function on index
 * arrays. */
#pragma once

#include "schedule/dag.h"

enum { MOST_MEMBERS = 255 };

typedef struct {
  /* Only tasks with the same kernel are merged. NULL for a task that is never merged. */
  const void *kernel;
  /* The bytes that the task takes in a launch's table. Each edge within the launch takes one
   * more. */
  uint32_t bytes;
  uint32_t room; /* The capacity of that table, in bytes. */
  bool one_block;
} candidate;

/* Each task is in one group, perhaps alone, and the edges between the groups have no cycle. */
typedef struct {
  dag graph;
  uint32_t count;
  uint32_t *of_task;
  adjacency members; /* By group, each member after those that it depends on. */
  GArray *edges;
} groups;

/* Fails on a cycle, with one of its tasks in `culprit`. */
tfcap_status groups_find(const candidate *tasks, uint32_t num_tasks, const edge *edges,
                         uint32_t num_edges, groups *out, uint32_t *culprit);
void groups_clear(groups *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(groups, groups_clear)
