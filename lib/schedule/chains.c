/* Covers the graph with chains, one a lane: the exact and auto optimizers.
 *
 * A task joins a lane that ends in one of its ancestors, which orders nothing new, or opens a lane.
 * Without a bound that is all. With one, tasks that find no such lane have to share. */
#include "base.h"
#include "schedule/dag.h"

typedef struct {
  uint32_t first, last;
} list;

typedef struct {
  const dag *graph;
  schedule *out;
  unsigned bound;
  /* By task. An offer is an ancestor, or the task itself, that ended a lane when it was listed. */
  list *offers;
  uint32_t *next_offer;
  uint32_t *unplaced_successors;
  /* By lane. */
  uint32_t *end;
  uint32_t *load;  /* Its tasks on the level of its end. */
  uint32_t oldest; /* No task before this place in the order ends a lane. */
} cover;

static bool ends_lane(const cover *self, uint32_t task) {
  return self->end[self->out->lane[task]] == task;
}

static uint32_t take_offer(cover *self, uint32_t owner) {
  list *offers = &self->offers[owner];
  while (offers->first != NO_INDEX) {
    uint32_t task = offers->first;
    offers->first = self->next_offer[task];
    if (ends_lane(self, task)) return self->out->lane[task];
  }
  return NO_INDEX;
}

static uint32_t load_on_level(const cover *self, uint32_t lane, uint32_t level) {
  return self->graph->level[self->end[lane]] == level ? self->load[lane] : 0;
}

/* A predecessor's lane saves a wait between streams, so it is taken while it has room for its
 * share of the level. Else the lane that has been left alone longest. */
static uint32_t lane_to_share(cover *self, uint32_t task) {
  const dag *graph = self->graph;
  uint32_t level = graph->level[task];
  uint32_t share =
      (graph->level_start[level + 1] - graph->level_start[level] - 1) / self->bound + 1;
  for (uint32_t e = graph->before.first[task]; e < graph->before.first[task + 1]; e++) {
    uint32_t lane = self->out->lane[graph->before.tasks[e]];
    if (load_on_level(self, lane, level) < share) return lane;
  }
  while (!ends_lane(self, graph->order[self->oldest])) self->oldest++;
  return self->out->lane[graph->order[self->oldest]];
}

static uint32_t choose_lane(cover *self, uint32_t task) {
  const adjacency *before = &self->graph->before;
  /* A predecessor that has no other successor left to serve is asked first. */
  for (int last_only = 1; last_only >= 0; last_only--) {
    for (uint32_t e = before->first[task]; e < before->first[task + 1]; e++) {
      if (last_only && self->unplaced_successors[before->tasks[e]] > 1) continue;
      uint32_t lane = take_offer(self, before->tasks[e]);
      if (lane == NO_INDEX) continue;
      self->graph->on_ancestors_lane[task] = true;
      return lane;
    }
  }
  if (self->bound && self->out->num_lanes == self->bound) return lane_to_share(self, task);
  self->end[self->out->num_lanes] = task;
  return self->out->num_lanes++;
}

/* The last successor of a task inherits the lanes that the others left, for its own successors. */
static void inherit_offers(cover *self, uint32_t task) {
  const adjacency *before = &self->graph->before;
  list *own = &self->offers[task];
  *own = (list){task, task};
  self->next_offer[task] = NO_INDEX;
  for (uint32_t e = before->first[task]; e < before->first[task + 1]; e++) {
    const list *left = &self->offers[before->tasks[e]];
    if (--self->unplaced_successors[before->tasks[e]] > 0 || left->first == NO_INDEX) continue;
    self->next_offer[own->last] = left->first;
    own->last = left->last;
  }
}

tfcap_status optimize_chains(dag *graph, unsigned streams, schedule *out, uint32_t *culprit) {
  TRY(dag_sort(graph, culprit));
  uint32_t n = graph->num_tasks;
  g_autofree list *offers = g_new0(list, n);
  g_autofree uint32_t *next_offer = g_new0(uint32_t, n), *unplaced = g_new(uint32_t, n);
  g_autofree uint32_t *end = g_new(uint32_t, n), *load = g_new0(uint32_t, n);
  graph->on_ancestors_lane = g_new0(bool, n);
  cover self = {graph, out, streams, offers, next_offer, unplaced, end, load, 0};

  for (uint32_t i = 0; i < n; i++) {
    prefetch_ahead(&graph->before, graph->order + i, n - i, offers, sizeof *offers);
    prefetch_ahead(&graph->before, graph->order + i, n - i, unplaced, sizeof *unplaced);
    uint32_t task = graph->order[i], lane = choose_lane(&self, task);
    load[lane] = load_on_level(&self, lane, graph->level[task]) + 1;
    end[lane] = task;
    out->lane[task] = lane;
    unplaced[task] = degree(&graph->after, task);
    inherit_offers(&self, task);
  }
  out->order = g_steal_pointer(&graph->order);
  return TFCAP_OK;
}
