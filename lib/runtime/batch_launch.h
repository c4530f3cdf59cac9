/* Launches a generated dispatch's kernels for several items of a batch at once. Each kernel takes a
 * table with the arguments of the items that have work for it, so a missing item costs only a node
 * update. */
#pragma once

#include "runtime/arguments.h"
#include "runtime/code.h"
#include "runtime/kernel_task.h"

typedef struct batch_launch batch_launch;

/* Makes the launch for `num_items` items of dispatch `index`, from `first_item` on. It covers one
 * field of each, or the whole frame. */
batch_launch *batch_launch_new(plan_code *code, int index, int first_item, int num_items);
void batch_launch_free(batch_launch *self);

/* Brings the tasks up to date for a frame. `tasks` is indexed by entry. `is_second` says that they
 * are the tasks for the second of two fields, which is the bottom one. */
tfcap_status batch_launch_update(batch_launch *self, kernel_task *tasks, bindings memory,
                                 bool is_second);
/* Call this after a launch has succeeded, so that its tables of weights are not made again. */
void batch_launch_done(batch_launch *self);
