/* Deals each level out over the streams (Lin and Huang, Euro-Par 2021). On one stream this is the
 * sequential optimizer. */
#include "base.h"
#include "schedule/optimizer.h"

tfcap_status optimize_round_robin(dag *graph, unsigned streams, schedule *out, uint32_t *culprit) {
  TRY(dag_sort(graph, culprit));
  out->order = g_steal_pointer(&graph->order);
  for (uint32_t i = 0; i < graph->num_tasks; i++) {
    uint32_t task = out->order[i];
    out->lane[task] = (i - graph->level_start[graph->level[task]]) % streams;
    out->num_lanes = MAX(out->num_lanes, out->lane[task] + 1);
  }
  return TFCAP_OK;
}
