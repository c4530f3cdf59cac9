/* Keeps track of which graphs contain which. The outer graph holds the inner one: it keeps it
 * alive, and is told of its changes. */
#pragma once

#include "graph/types.h"

void graph_unref(tfcap_graph *graph);

/* Takes a reference to `body`. */
hold *hold_new(tfcap_graph *holder, tfcap_graph *body);
/* Gives up the task's holds, once the launches so far have finished. */
void task_drop_bodies(tfcap_task *task);

/* These two record a change in the graph, and in every graph that contains it. */
void graph_note_reshaped(tfcap_graph *graph);
void task_note_changed(tfcap_task *task);
/* Calls `release(data)` once the launches so far have finished, both of the graph and of every
 * graph that contains it. */
void graph_retire_work(tfcap_graph *graph, void *data, tfcap_release_fn release);
