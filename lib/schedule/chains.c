/* The exact and auto optimizers. They cover the graph with chains, and give each chain a lane.
 *
 * A task joins a lane that ends in one of its ancestors, because that adds no order to the graph.
 * If there is no such lane, it opens a new one. Once the bound on the number of lanes is reached,
 * it has to share a lane with unrelated tasks instead. */
#include "base.h"
#include "schedule/optimizer.h"

typedef struct {
  uint32_t first, last;
} list;

typedef struct {
  const dag *graph;
  schedule *out;
  unsigned bound;
  /* By task. A task's offers are the lanes that its successors may continue. Each is listed as the
   * task that then ended the lane, which is the task itself or an ancestor. */
  list *offers;
  uint32_t *next_offer;
  uint32_t *unplaced_successors;
  /* By lane. */
  uint32_t *end;
  uint32_t *load;  /* How many of the lane's tasks are on the same level as its last one. */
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

/* Prefers a predecessor's lane, which saves a wait between streams, unless that lane already has
 * its share of the level's tasks. Otherwise takes the lane that has gone longest without a new
 * task. */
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
  /* Predecessors for which this is the last unplaced successor are asked first. */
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

/* The last successor of a task inherits the offers that the other successors have not taken. */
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
