/* The contract of an optimizer, and the ones that there are. */
#pragma once

#include "schedule/dag.h"

/* An optimizer fills `order`, `lane` and `num_lanes`. It is given a graph that is not empty and
 * not yet sorted, and lanes that are all 0. */
typedef tfcap_status optimizer_fn(dag *graph, unsigned streams, schedule *out, uint32_t *culprit);
optimizer_fn optimize_linear, optimize_round_robin, optimize_chains;
