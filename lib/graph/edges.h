/* A graph's edges. Each task has two lists through them, one for each side, with the newest first. */
#pragma once

#include "graph/graph.h"

void edges_init(tfcap_graph *graph);
/* Takes the task's edges away, and renumbers the others for the tasks after it moving down by one. */
void edges_remove_task(const tfcap_task *task);
