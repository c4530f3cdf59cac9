/* How error messages name a task. */
#pragma once

#include "graph/types.h"

/* Puts "task 'NAME': " before the last error, unless `status` is TFCAP_OK. Returns `status`. */
tfcap_status task_blame(const tfcap_task *task, tfcap_status status);
#define TASK_FAIL(task, status, ...) ((void)task_blame(task, FAIL(status, __VA_ARGS__)), (status))

/* Gives "task 'NAME'", or "task INDEX" for one without a name. The caller frees the text. */
char *task_label(const tfcap_task *task);
