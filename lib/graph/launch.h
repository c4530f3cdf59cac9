/* Launching and waiting, and releasing what finished launches used. */
#pragma once

#include "graph/types.h"

/* Calls `release(data)` once the launches so far have finished. */
void graph_retire(tfcap_graph *graph, void *data, tfcap_release_fn release);
/* Launches `exec` after the graph's earlier launches. `stream` is the one that the user gave, which
 * the CPU device replaces with its own. */
tfcap_status graph_launch(tfcap_graph *graph, device_exec *exec, tfcap_stream stream);
void graph_free_events(tfcap_graph *graph);
