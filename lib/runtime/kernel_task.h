/* A task that launches a kernel, and is updated only when its launch has changed. */
#pragma once

#include "base.h"

#include <tfcap/tfcap.h>

typedef struct {
  tfcap_task *task;    /* NULL if there is none. */
  tfcap_launch launch; /* The launch that the task was last given. */
  char *args;          /* That launch's arguments as one block, or NULL before the first. */
} kernel_task;

kernel_task kernel_task_new(tfcap_graph *graph, const char *name, tfcap_function *function);
void kernel_task_clear(kernel_task *self);

/* Whether a launch differs from the one that the task has. Here and below, `args` is the block of
 * `bytes` that the launch's arguments point into. */
bool kernel_task_differs(const kernel_task *self, const tfcap_launch *launch, const void *args,
                         size_t bytes);
/* Notes that the task now has this launch. */
void kernel_task_remember(kernel_task *self, const tfcap_launch *launch, const void *args,
                          size_t bytes);
/* Switches the task on, and gives it the launch if that differs. A launch without blocks does
 * nothing. */
tfcap_status kernel_task_set(kernel_task *self, const tfcap_launch *launch, const void *args,
                             size_t bytes);
/* Switches the task off. If it has never had work, it first gets this launch with one block, so
 * that the graph has its node and switching it on is a node update. */
tfcap_status kernel_task_switch_off(kernel_task *self, const tfcap_launch *launch, const void *args,
                                    size_t bytes);
