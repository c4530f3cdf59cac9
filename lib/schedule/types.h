/* What goes into an optimizer and what comes out. A task is known by its index. */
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
