/* Brings the executable up to date by the cheapest step that is right:
 *   1. set the task's node;  2. capture the task again and patch its nodes;
 *   3. update the executable from a whole new graph;  4. instantiate. */
#pragma once

#include "graph/build.h"

/* Builds a new native graph, and makes it the one that is launched. */
tfcap_status graph_rebuild(tfcap_graph *graph, build_flags flags);
/* Frees the executable and its native graphs, once the launches so far have finished. */
void graph_drop_executable(tfcap_graph *graph);
