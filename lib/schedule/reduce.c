/* Transitive reduction. Tasks go by their place in the order here, so ancestors have lower numbers.
 *
 * No near-linear method is exact on every DAG, so the search behind each task has a budget. When it
 * runs out an implied edge may stay, which orders nothing that was not ordered already. */
#include "schedule/dag.h"

#include <stdlib.h>

enum { STEPS_IN_ALL = 1 << 24, STEPS_AN_EDGE = 16 };

typedef struct {
  uint32_t *first_dep, *deps;
  uint32_t *depth;        /* By place: the longest path that ends there. */
  uint32_t *reached_by;   /* By place: 1 + the latest task known to depend on it. */
  uint32_t *lane_used_by; /* By lane: 1 + the latest task that took a dependency from it. */
  /* By pair of lanes, unless there are too many: 1 + the latest task of the second that the first
   * has waited for. */
  uint32_t *waited;
  uint32_t *stack;
} reduction;

typedef struct {
  uint32_t stamp, lowest_place, lowest_depth;
  int64_t steps;
} search;

static int latest_first(const void *a, const void *b) {
  return (*(const uint32_t *)a < *(const uint32_t *)b) -
         (*(const uint32_t *)a > *(const uint32_t *)b);
}

static void mark_ancestors(reduction *self, uint32_t start, search *bounds) {
  uint32_t height = 0;
  self->stack[height++] = start;
  while (height > 0) {
    uint32_t place = self->stack[--height];
    if (self->depth[place] <= bounds->lowest_depth) continue;
    for (uint32_t e = self->first_dep[place]; e < self->first_dep[place + 1]; e++) {
      uint32_t dep = self->deps[e];
      if (bounds->steps-- <= 0) return;
      if (dep < bounds->lowest_place) break;
      if (self->reached_by[dep] == bounds->stamp) continue;
      self->reached_by[dep] = bounds->stamp;
      self->stack[height++] = dep;
    }
  }
}

static bool lane_has_waited(reduction *self, const schedule *out, uint32_t place, uint32_t dep) {
  uint32_t lane = out->lane[out->order[place]], other = out->lane[out->order[dep]];
  if (!self->waited || lane == other) return false;
  uint32_t *latest = &self->waited[lane * out->num_lanes + other];
  if (*latest > dep) return true;
  *latest = dep + 1;
  return false;
}

/* Of the `count` candidates written after the dependencies so far, keeps those that count. */
static void keep_needed(reduction *self, const schedule *out, uint32_t place, uint32_t count) {
  uint32_t *candidates = self->deps + self->first_dep[place], distinct = 0, kept = 0;
  search bounds = {place + 1, place, NO_INDEX,
                   STEPS_IN_ALL / out->num_tasks + (int64_t)STEPS_AN_EDGE * count};
  if (count > 1) qsort(candidates, count, sizeof *candidates, latest_first);
  for (uint32_t c = 0; c < count; c++) {
    uint32_t dep = candidates[c], lane = out->lane[out->order[dep]];
    if (self->lane_used_by[lane] == bounds.stamp) continue;
    self->lane_used_by[lane] = bounds.stamp;
    if (lane_has_waited(self, out, place, dep)) continue;
    bounds.lowest_place = dep;
    bounds.lowest_depth = MIN(bounds.lowest_depth, self->depth[dep]);
    candidates[distinct++] = dep;
  }
  for (uint32_t c = 0; c < distinct; c++) {
    uint32_t dep = candidates[c];
    if (self->reached_by[dep] == bounds.stamp) continue;
    candidates[kept++] = dep;
    self->depth[place] = MAX(self->depth[place], self->depth[dep] + 1);
    mark_ancestors(self, dep, &bounds);
  }
  self->first_dep[place + 1] = self->first_dep[place] + kept;
}

void reduce_edges(const dag *graph, schedule *out) {
  uint32_t n = graph->num_tasks;
  const adjacency *before = &graph->before;
  g_autofree uint32_t *place_of = g_new(uint32_t, n), *stack = g_new(uint32_t, n);
  g_autofree uint32_t *depth = g_new0(uint32_t, n), *reached_by = g_new0(uint32_t, n);
  g_autofree uint32_t *lane_used_by = g_new0(uint32_t, out->num_lanes);
  g_autofree uint32_t *lane_end = g_new0(uint32_t, out->num_lanes); /* 1 + its latest place. */
  size_t lanes = out->num_lanes;
  g_autofree uint32_t *waited = lanes <= TFCAP_MAX_STREAMS ? g_new0(uint32_t, lanes * lanes) : NULL;
  out->first_dep = g_new0(uint32_t, n + 1);
  out->deps = g_new(uint32_t, (size_t)before->first[n] + n);
  reduction self = {out->first_dep, out->deps, depth, reached_by, lane_used_by, waited, stack};

  for (uint32_t place = 0; place < n; place++) {
    uint32_t task = out->order[place], lane = out->lane[task], count = 0;
    uint32_t *candidates = out->deps + out->first_dep[place];
    for (uint32_t e = before->first[task]; e < before->first[task + 1]; e++)
      candidates[count++] = place_of[before->tasks[e]];
    if (lane_end[lane] && !(graph->on_ancestors_lane && graph->on_ancestors_lane[task]))
      candidates[count++] = lane_end[lane] - 1;
    keep_needed(&self, out, place, count);
    place_of[task] = place;
    lane_end[lane] = place + 1;
  }
  for (uint32_t e = 0; e < out->first_dep[n]; e++) out->deps[e] = out->order[out->deps[e]];
}
