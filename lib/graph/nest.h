/* Tasks whose work is another graph: composed graphs, `if` and `while`. */
#pragma once

#include "graph/types.h"

/* Makes other graphs the task's work, without any check. `other` may be NULL. */
void task_set_bodies(tfcap_task *task, tfcap_kind kind, tfcap_graph *body, tfcap_graph *other);

static inline tfcap_graph *task_body(const tfcap_task *task, int index) {
  return task->bodies[index] ? task->bodies[index]->body : NULL;
}

static inline bool task_is_conditional(const tfcap_task *task) {
  return task->kind == TFCAP_KIND_IF || task->kind == TFCAP_KIND_WHILE;
}
