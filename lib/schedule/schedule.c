#include "schedule/schedule.h"

#include "base.h"
#include "schedule/lanes.h"
#include "schedule/optimizer.h"
#include "schedule/reduce.h"

static const struct {
  optimizer_fn *run;
  unsigned default_streams;
  bool takes_streams;
} optimizers[] = {
    [TFCAP_OPTIMIZER_AUTO] = {optimize_chains, 96, true},
    [TFCAP_OPTIMIZER_SEQUENTIAL] = {optimize_round_robin, 1, false},
    [TFCAP_OPTIMIZER_LINEAR] = {optimize_linear, 1, false},
    [TFCAP_OPTIMIZER_ROUND_ROBIN] = {optimize_round_robin, 4, true},
    [TFCAP_OPTIMIZER_EXACT] = {optimize_chains, 0, false},
};

bool schedule_knows(tfcap_optimizer which) { return (size_t)which < G_N_ELEMENTS(optimizers); }

unsigned schedule_streams(tfcap_optimizer which, unsigned streams) {
  return streams && optimizers[which].takes_streams ? streams : optimizers[which].default_streams;
}

tfcap_status schedule_make(tfcap_optimizer which, unsigned streams, uint32_t num_tasks,
                           const edge *edges, uint32_t num_edges, schedule *out,
                           uint32_t *culprit) {
  *out = (schedule){.num_tasks = num_tasks};
  if (num_tasks == 0) return TFCAP_OK;
  g_auto(dag) graph;
  dag_init(&graph, num_tasks, edges, num_edges);
  out->lane = g_new0(uint32_t, num_tasks);
  TRY(optimizers[which].run(&graph, schedule_streams(which, streams), out, culprit));
  reduce_edges(&graph, out);
  if (optimizers[which].takes_streams) link_lanes(out);
  return TFCAP_OK;
}

void schedule_clear(schedule *self) {
  g_free(self->order);
  g_free(self->lane);
  g_free(self->first_dep);
  g_free(self->deps);
  *self = (schedule){0};
}
