/* Graphs within graphs. What happens to a graph also concerns all that contain it. */
#pragma once

#include "graph/graph.h"

/* Each of these is for the graph and for those that contain it. */
void graph_note_reshaped(tfcap_graph *graph);
void task_note_changed(tfcap_task *task);
/* Calls `release(data)` once their launches so far have finished. */
void graph_retire_work(tfcap_graph *graph, void *data, tfcap_release_fn release);

/* Makes other graphs the task's work, without any check. `other` may be NULL. */
void task_set_bodies(tfcap_task *task, tfcap_kind kind, tfcap_graph *body, tfcap_graph *other);
void task_drop_bodies(tfcap_task *task);

static inline tfcap_graph *task_body(const tfcap_task *task, int index) {
  return task->bodies[index] ? task->bodies[index]->body : NULL;
}

static inline bool task_is_conditional(const tfcap_task *task) {
  return task->kind == TFCAP_KIND_IF || task->kind == TFCAP_KIND_WHILE;
}
