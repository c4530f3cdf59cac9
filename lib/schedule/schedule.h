/* Optimizers: pure, deterministic functions from a DAG of indices to another that contains it. */
#pragma once

#include <glib.h>
#include <tfcap/tfcap.h>

#define NO_INDEX G_MAXUINT32

typedef struct {
  uint32_t from, to;
} edge;

typedef struct {
  uint32_t num_tasks, num_lanes;
  uint32_t *order; /* The tasks, each after all that it depends on. */
  uint32_t *lane;  /* By task: its stream. Two tasks of one lane never run side by side. */
  /* order[i] depends on the tasks deps[first_dep[i]] to deps[first_dep[i + 1] - 1]. */
  uint32_t *first_dep, *deps;
} schedule;

/* `edges` has no duplicates. On failure, `culprit` is the task that the message is about. */
tfcap_status schedule_make(tfcap_optimizer which, unsigned streams, uint32_t num_tasks,
                           const edge *edges, uint32_t num_edges, schedule *out, uint32_t *culprit);
void schedule_clear(schedule *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(schedule, schedule_clear)

bool schedule_knows(tfcap_optimizer which);

/* The most lanes that `which` uses when asked for `streams`; 0 if it has no bound. */
unsigned schedule_streams(tfcap_optimizer which, unsigned streams);
