/* The calls that set a task's work. They only check and store it, and update.c applies it to the
 * executable. */
#pragma once

#include "graph/types.h"

/* Drops the task's work and puts the task on the list of changes. */
void task_replace_work(tfcap_task *task, tfcap_kind kind);
/* These release what tfcap_own has tied to the task, and its scratch memory, once the launches so
 * far have finished. */
void task_release_owned(tfcap_task *task);
void task_release_scratch(tfcap_task *task);
/* Does what tfcap_ranged_kernel does, or tfcap_kernel if `merged` is NULL. An error does not name
 * the task. */
tfcap_status task_set_kernel(tfcap_task *task, const tfcap_launch *launch, tfcap_function *merged);

/* Refuses a count that was negative before it was converted to an unsigned type. */
tfcap_status check_count(uint64_t count, const char *unit);
