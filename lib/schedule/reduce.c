/* Transitive reduction. This file numbers the tasks by their place in the schedule's order, so
 * ancestors have lower numbers.
 *
 * No near-linear method is exact on every DAG, so the search through each task's ancestors has a
 * budget. When that runs out, an implied edge may stay, which is harmless because it adds no
 * order. */
#include "schedule/reduce.h"

#include <stdlib.h>

enum { STEPS_IN_ALL = 1 << 24, STEPS_AN_EDGE = 16 };

/* These are one struct because, in a large graph, each separate array would cost a cache miss. */
typedef struct {
  uint32_t first_dep, lane;
  uint32_t depth;      /* The longest path that ends here. */
  uint32_t reached_by; /* 1 + the latest task known to depend on it. */
} vertex;

typedef struct {
  vertex *at; /* By place, with one more for the end of `deps`. */
  uint32_t *deps;
  uint32_t num_tasks, num_lanes;
  uint32_t *lane_used_by; /* By lane: 1 + the latest task that took a dependency from it. */
  /* By pair of lanes: 1 + the latest task of the second lane that the first has waited for. NULL if
   * there are too many lanes. */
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

/* Lists all that each task might have to wait for, latest first. */
static void list_candidates(reduction *self, const dag *graph, const schedule *out) {
  const adjacency *before = &graph->before;
  g_autofree uint32_t *place_of = g_new(uint32_t, out->num_tasks);
  /* By lane: 1 + its latest place. */
  g_autofree uint32_t *lane_end = g_new0(uint32_t, out->num_lanes);
  for (uint32_t place = 0; place < out->num_tasks; place++) {
    uint32_t task = out->order[place], lane = out->lane[task], count = 0;
    uint32_t *candidates = self->deps + self->at[place].first_dep;
    prefetch_ahead(before, out->order + place, out->num_tasks - place, place_of, sizeof *place_of);
    for (uint32_t e = before->first[task]; e < before->first[task + 1]; e++)
      candidates[count++] = place_of[before->tasks[e]];
    if (lane_end[lane] && !(graph->on_ancestors_lane && graph->on_ancestors_lane[task]))
      candidates[count++] = lane_end[lane] - 1;
    if (count > 1) qsort(candidates, count, sizeof *candidates, latest_first);
    self->at[place].lane = lane;
    self->at[place + 1].first_dep = self->at[place].first_dep + count;
    place_of[task] = place;
    lane_end[lane] = place + 1;
  }
}

static void mark_ancestors(reduction *self, uint32_t start, search *bounds) {
  uint32_t height = 0;
  self->stack[height++] = start;
  while (height > 0) {
    const vertex *from = &self->at[self->stack[--height]];
    if (from->depth <= bounds->lowest_depth) continue;
    for (uint32_t e = from->first_dep; e < from[1].first_dep; e++) {
      uint32_t dep = self->deps[e];
      if (bounds->steps-- <= 0) return;
      if (dep < bounds->lowest_place) break;
      if (self->at[dep].reached_by == bounds->stamp) continue;
      self->at[dep].reached_by = bounds->stamp;
      self->stack[height++] = dep;
      __builtin_prefetch(&self->deps[self->at[dep].first_dep]);
    }
  }
}

static bool lane_has_waited(reduction *self, uint32_t place, uint32_t dep) {
  uint32_t lane = self->at[place].lane, other = self->at[dep].lane;
  if (!self->waited || lane == other) return false;
  uint32_t *latest = &self->waited[lane * self->num_lanes + other];
  if (*latest > dep) return true;
  *latest = dep + 1;
  return false;
}

/* Appends to the dependencies so far those candidates that no other candidate implies. */
static void keep_needed(reduction *self, uint32_t place, uint32_t *candidates, uint32_t count) {
  vertex *own = &self->at[place];
  uint32_t distinct = 0, end = own->first_dep;
  search bounds = {place + 1, place, NO_INDEX,
                   STEPS_IN_ALL / self->num_tasks + (int64_t)STEPS_AN_EDGE * count};
  for (uint32_t c = 0; c < count; c++) {
    uint32_t dep = candidates[c], lane = self->at[dep].lane;
    if (self->lane_used_by[lane] == bounds.stamp) continue;
    self->lane_used_by[lane] = bounds.stamp;
    if (lane_has_waited(self, place, dep)) continue;
    bounds.lowest_place = dep;
    bounds.lowest_depth = MIN(bounds.lowest_depth, self->at[dep].depth);
    candidates[distinct++] = dep;
  }
  for (uint32_t c = 0; c < distinct; c++) {
    uint32_t dep = candidates[c];
    if (self->at[dep].reached_by == bounds.stamp) continue;
    self->deps[end++] = dep;
    own->depth = MAX(own->depth, self->at[dep].depth + 1);
    if (c + 1 < distinct) mark_ancestors(self, dep, &bounds);
  }
  own[1].first_dep = end;
}

__attribute__((always_inline)) static inline void
prefetch_candidate(const reduction *self, uint32_t index, uint32_t total) {
  if (index + 2 * LOOK_AHEAD >= total) return;
  __builtin_prefetch(&self->at[self->deps[index + 2 * LOOK_AHEAD]]);
  const vertex *soon = &self->at[self->deps[index + LOOK_AHEAD]];
  __builtin_prefetch(&self->deps[soon->first_dep]);
  __builtin_prefetch(&self->lane_used_by[soon->lane]);
}

void reduce_edges(const dag *graph, schedule *out) {
  uint32_t n = graph->num_tasks;
  size_t lanes = out->num_lanes;
  g_autofree vertex *at = g_new0(vertex, n + 1);
  g_autofree uint32_t *stack = g_new(uint32_t, n), *lane_used_by = g_new0(uint32_t, lanes);
  g_autofree uint32_t *waited = lanes <= TFCAP_MAX_STREAMS ? g_new0(uint32_t, lanes * lanes) : NULL;
  out->deps = g_new0(uint32_t, (size_t)graph->before.first[n] + n);
  reduction self = {at, out->deps, n, out->num_lanes, lane_used_by, waited, stack};
  list_candidates(&self, graph, out);

  for (uint32_t place = 0, start = 0, total = at[n].first_dep; place < n; place++) {
    uint32_t end = at[place + 1].first_dep;
    for (uint32_t index = start; index < end; index++) prefetch_candidate(&self, index, total);
    keep_needed(&self, place, out->deps + start, end - start);
    start = end;
  }
  out->first_dep = g_new(uint32_t, n + 1);
  for (uint32_t place = 0; place <= n; place++) out->first_dep[place] = at[place].first_dep;
  for (uint32_t e = 0; e < out->first_dep[n]; e++) out->deps[e] = out->order[out->deps[e]];
}
