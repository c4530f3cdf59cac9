/* A graph that contains another holds it: it keeps that one alive, and hears of its changes. */
#pragma once

#include "graph/graph.h"

void graph_unref(tfcap_graph *graph);

/* Takes a reference to `body`. */
hold *hold_new(tfcap_graph *holder, tfcap_graph *body);
/* Gives up the task's holds, once the launches so far have finished. */
void task_drop_bodies(tfcap_task *task);

/* Each of these is for the graph and for those that contain it. */
void graph_note_reshaped(tfcap_graph *graph);
void task_note_changed(tfcap_task *task);
/* Calls `release(data)` once their launches so far have finished. */
void graph_retire_work(tfcap_graph *graph, void *data, tfcap_release_fn release);
