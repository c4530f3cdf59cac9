#include "schedule/dag.h"

#include "base.h"

#include <stdlib.h>

/* One step of a counting sort. On entry, `counts[k + 2]` is the size of group k. On return,
 * `counts[k + 1]` is where group k starts. The caller advances that as it fills the group, which
 * leaves the start in `counts[k]`. */
static void counts_to_starts(uint32_t *counts, uint32_t groups) {
  for (uint32_t k = 2; k < groups + 2; k++) counts[k] += counts[k - 1];
}

adjacency adjacency_of(uint32_t num_tasks, const edge *edges, uint32_t count, bool by_source) {
  adjacency side = {g_new0(uint32_t, num_tasks + 2), g_new(uint32_t, count + 1)};
  for (uint32_t e = 0; e < count; e++) side.first[(by_source ? edges[e].from : edges[e].to) + 2]++;
  counts_to_starts(side.first, num_tasks);
  for (uint32_t e = 0; e < count; e++) {
    edge keyed = by_source ? edges[e] : (edge){edges[e].to, edges[e].from};
    side.tasks[side.first[keyed.from + 1]++] = keyed.to;
  }
  return side;
}

static int ascending(const void *a, const void *b) {
  return (*(const uint32_t *)a > *(const uint32_t *)b) -
         (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* Predecessors are sorted, so that a task which joins branches goes on in the lane of the first
 * branch, in whatever order the edges were added. CUDA runs repeated forks and joins quickest that
 * way. */
void dag_init(dag *self, uint32_t num_tasks, const edge *edges, uint32_t num_edges) {
  *self = (dag){.num_tasks = num_tasks,
                .before = adjacency_of(num_tasks, edges, num_edges, false),
                .after = adjacency_of(num_tasks, edges, num_edges, true)};
  for (uint32_t task = 0; task < num_tasks; task++)
    if (degree(&self->before, task) > 1)
      qsort(self->before.tasks + self->before.first[task], degree(&self->before, task),
            sizeof(uint32_t), ascending);
}

void dag_clear(dag *self) {
  g_free(self->before.first);
  g_free(self->before.tasks);
  g_free(self->after.first);
  g_free(self->after.tasks);
  g_free(self->level);
  g_free(self->order);
  g_free(self->level_start);
  g_free(self->on_ancestors_lane);
}

/* A task that the sort left waiting has a predecessor that waits too, so walking back along them
 * comes round to a task on a cycle. */
static uint32_t find_cycle(const dag *self, const uint32_t *waiting) {
  g_autofree bool *seen = g_new0(bool, self->num_tasks);
  uint32_t task = 0;
  while (task + 1 < self->num_tasks && !waiting[task]) task++;
  while (!seen[task]) {
    seen[task] = true;
    uint32_t e = self->before.first[task];
    while (!waiting[self->before.tasks[e]]) e++;
    task = self->before.tasks[e];
  }
  return task;
}

tfcap_status dag_sort(dag *self, uint32_t *culprit) {
  uint32_t n = self->num_tasks, ready = 0;
  g_autofree uint32_t *waiting = g_new0(uint32_t, n);
  self->level = g_new0(uint32_t, n);
  self->order = g_new(uint32_t, n);
  for (uint32_t task = 0; task < n; task++) {
    waiting[task] = degree(&self->before, task);
    if (!waiting[task]) self->order[ready++] = task;
  }
  /* Tasks become ready a level at a time. */
  for (uint32_t i = 0, level = 0, level_end = ready; i < ready; i++) {
    uint32_t task = self->order[i];
    if (i == level_end) level++, level_end = ready;
    self->level[task] = level;
    prefetch_ahead(&self->after, self->order + i, ready - i, waiting, sizeof *waiting);
    for (uint32_t e = self->after.first[task]; e < self->after.first[task + 1]; e++)
      if (--waiting[self->after.tasks[e]] == 0) self->order[ready++] = self->after.tasks[e];
  }
  if (ready < n) {
    *culprit = find_cycle(self, waiting);
    return FAIL(TFCAP_ERROR_INVALID, "it is on a cycle");
  }

  self->level_start = g_new0(uint32_t, n + 2);
  for (uint32_t task = 0; task < n; task++) self->level_start[self->level[task] + 2]++;
  counts_to_starts(self->level_start, n);
  for (uint32_t task = 0; task < n; task++)
    self->order[self->level_start[self->level[task] + 1]++] = task;
  return TFCAP_OK;
}
