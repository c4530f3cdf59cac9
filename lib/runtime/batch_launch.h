/* The kernels of a generated dispatch for several items of a batch at once. Each takes a table with the
 * arguments of the items that have work for it, so items come and go by node updates. */
#pragma once

#include "runtime/arguments.h"
#include "runtime/code.h"
#include "runtime/kernel_task.h"

typedef struct batch_launch batch_launch;

/* For so many items of dispatch `index`, from `first_item` on, and for one field of each. */
batch_launch *batch_launch_new(plan_code *code, int index, int first_item, int num_items);
void batch_launch_free(batch_launch *self);

/* Brings the tasks, which go by entry, up to date. `is_second` is for the tasks of the bottom field. */
tfcap_status batch_launch_update(batch_launch *self, kernel_task *tasks, bindings memory,
                                 bool is_second);
/* After a launch that has succeeded. */
void batch_launch_done(batch_launch *self);
