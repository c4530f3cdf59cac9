/* The table that is the only argument of a merged launch, in the layout that <tfcap/merged.cuh>
 * reads. It is updated like any other argument, and launches in flight keep their own copy. */
#pragma once

#include "graph/types.h"
#include "schedule/groups.h"

typedef struct table table;

/* Describes a task for groups_find. */
candidate table_candidate(const tfcap_task *task);

/* Makes the table for one group. A member is known by its position in the group, and has no work
 * until table_set. The caller frees `*out` even on failure. */
tfcap_status table_new(tfcap_function *merged, const tfcap_function *alone, const groups *all,
                       uint32_t group, table **out);
void table_free(void *self);

/* Gives a member the task's arguments, or no work if `task` is NULL. Returns false if the task
 * needs another kernel than the table's. */
bool table_set(table *self, uint32_t position, const tfcap_task *task);
/* Gives the merged launch, with all that has been set so far. */
const node_params *table_node(table *self);
