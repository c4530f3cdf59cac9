#include "graph/nest.h"

#include "graph/blame.h"
#include "graph/holders.h"
#include "graph/work.h"

void task_set_bodies(tfcap_task *task, tfcap_kind kind, tfcap_graph *body, tfcap_graph *other) {
  if (task->kind == kind && task_body(task, 0) == body && task_body(task, 1) == other) {
    task_release_owned(task);
    return;
  }
  hold *first = hold_new(task->graph, body), *second = other ? hold_new(task->graph, other) : NULL;
  task_replace_work(task, kind);
  task->bodies[0] = first;
  task->bodies[1] = second;
  graph_note_reshaped(task->graph);
}

static bool contains(tfcap_graph *outer, const tfcap_graph *inner) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) found = g_ptr_array_new();
  g_ptr_array_add(found, outer);
  for (guint next = 0; next < found->len; next++) {
    const tfcap_graph *graph = found->pdata[next];
    if (graph == inner) return true;
    /* Only a graph that is held can be inside another. */
    for (guint i = 0; g_hash_table_size(inner->holders) && i < 2 * graph->tasks->len; i++) {
      tfcap_graph *body = task_body(graph->tasks->pdata[i / 2], (int)(i % 2));
      if (body && g_hash_table_add(seen, body)) g_ptr_array_add(found, body);
    }
  }
  return false;
}

static tfcap_status check_body(const tfcap_task *task, tfcap_graph *body) {
  if (!body) return TASK_FAIL(task, TFCAP_ERROR_INVALID, "its body is NULL");
  if (body->device != task->graph->device)
    return TASK_FAIL(task, TFCAP_ERROR_INVALID, "its body is a graph of another device");
  if (contains(body, task->graph))
    return TASK_FAIL(task, TFCAP_ERROR_INVALID, "with that body, its graph would contain itself");
  return TFCAP_OK;
}

tfcap_status tfcap_compose(tfcap_task *task, tfcap_graph *body) {
  REQUIRE(task);
  TRY(check_body(task, body));
  task_set_bodies(task, TFCAP_KIND_COMPOSE, body, NULL);
  return TFCAP_OK;
}

static tfcap_status set_conditional(tfcap_task *task, tfcap_kind kind, const int *flag,
                                    tfcap_graph *body, tfcap_graph *other) {
  if (!flag) return TASK_FAIL(task, TFCAP_ERROR_INVALID, "its flag is NULL");
  flag = tfcap_device_address(task->graph->device, flag, sizeof *flag);
  if (!flag)
    return TASK_FAIL(task, TFCAP_ERROR_INVALID, "its flag is in neither device nor pinned memory");
  TRY(check_body(task, body));
  if (other) TRY(check_body(task, other));
  task_set_bodies(task, kind, body, other);
  if (task->flag != flag) task_note_changed(task);
  task->flag = flag;
  return TFCAP_OK;
}

tfcap_status tfcap_if(tfcap_task *task, const int *flag, tfcap_graph *body, tfcap_graph *other) {
  REQUIRE(task);
  return set_conditional(task, TFCAP_KIND_IF, flag, body, other);
}

tfcap_status tfcap_while(tfcap_task *task, const int *flag, tfcap_graph *body) {
  REQUIRE(task);
  return set_conditional(task, TFCAP_KIND_WHILE, flag, body, NULL);
}
