/* A graph's edges. Each task has a linked list of its incoming edges and one of its outgoing edges,
 * with the newest first. */
#pragma once

#include "graph/types.h"

void edges_init(tfcap_graph *graph);
/* Removes the task's edges, and lowers the index of each later task by one, in the edges too. */
void edges_remove_task(const tfcap_task *task);
