/* Follows a single chain from its head, without sorting. */
#include "base.h"
#include "schedule/optimizer.h"

#define NEEDS_CHAIN "the linear optimizer needs a single chain, but "

tfcap_status optimize_linear(dag *graph, unsigned streams G_GNUC_UNUSED, schedule *out,
                             uint32_t *culprit) {
  uint32_t head = NO_INDEX;
  for (uint32_t task = 0; task < graph->num_tasks; task++) {
    uint32_t before = degree(&graph->before, task), after = degree(&graph->after, task);
    *culprit = task;
    if (after > 1) return FAIL(TFCAP_ERROR_INVALID, NEEDS_CHAIN "%u branches start here", after);
    if (before > 1) return FAIL(TFCAP_ERROR_INVALID, NEEDS_CHAIN "%u branches end here", before);
    if (before == 0 && head != NO_INDEX)
      return FAIL(TFCAP_ERROR_INVALID, NEEDS_CHAIN "it starts a second one");
    if (before == 0) head = task;
  }

  uint32_t length = 0;
  out->num_lanes = 1;
  out->order = g_new(uint32_t, graph->num_tasks);
  for (uint32_t task = head; task != NO_INDEX;) {
    out->order[length++] = task;
    task = degree(&graph->after, task) ? graph->after.tasks[graph->after.first[task]] : NO_INDEX;
  }
  /* Tasks off the chain can only be on a cycle, which the sort names. */
  return length == graph->num_tasks ? TFCAP_OK : dag_sort(graph, culprit);
}
