/* The one argument of a merged launch, as <tfcap/merged.cuh> reads it. Being an argument, it is updated
 * like any other, and launches in flight keep theirs. */
#pragma once

#include "graph/graph.h"
#include "schedule/groups.h"

typedef struct table table;

/* What the choice of groups has to know of a task. */
candidate table_candidate(const tfcap_task *task);

/* For one of the groups. Its members are known by their position in that, and have no work yet. */
tfcap_status table_new(tfcap_function *merged, const tfcap_function *alone, const groups *all,
                       uint32_t group, table **out);
void table_free(void *self);

/* Gives a member the task's arguments, or with NULL nothing to do. False if that is another kind of work. */
bool table_set(table *self, uint32_t position, const tfcap_task *task);
/* The launch, with all that has been set. */
const node_params *table_node(table *self);
