#include "graph/blame.h"

char *task_label(const tfcap_task *task) {
  return task->name && *task->name ? g_strdup_printf("task '%s'", task->name)
                                   : g_strdup_printf("task %u", task->index);
}

tfcap_status task_blame(const tfcap_task *task, tfcap_status status) {
  if (status == TFCAP_OK) return status;
  g_autofree char *label = task_label(task);
  error_prefix("%s", label);
  return status;
}
