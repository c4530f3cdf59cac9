/* Optimizers: pure, deterministic functions from a DAG of indices to another that contains it. */
#pragma once

#include "schedule/types.h"

/* Runs an optimizer. `edges` must have no duplicates. On failure, `culprit` is the task that the
 * error message is about. */
tfcap_status schedule_make(tfcap_optimizer which, unsigned streams, uint32_t num_tasks,
                           const edge *edges, uint32_t num_edges, schedule *out, uint32_t *culprit);
void schedule_clear(schedule *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(schedule, schedule_clear)

bool schedule_knows(tfcap_optimizer which);

/* The most lanes that `which` uses when asked for `streams`; 0 if it has no bound. */
unsigned schedule_streams(tfcap_optimizer which, unsigned streams);
