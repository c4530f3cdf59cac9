/* Works out the dependencies of a schedule. */
#pragma once

#include "schedule/dag.h"

/* Fills the dependencies of `out` from its order and lanes: the user's edges and those that chain
 * each lane, less the ones that others imply. */
void reduce_edges(const dag *graph, schedule *out);
