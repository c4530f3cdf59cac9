/* The graphs of one frame in flight. There is just one, unless foreign code runs between two launches. Then
 * they are launched one after another on one stream, which keeps their order without any edges. */
#pragma once

#include "runtime/code.h"

typedef struct {
  int count;
  tfcap_graph **graphs;
  int *
      of_dispatch; /* The index of each one's graph. Code that runs apart is the last in its own. */
} segments;

void segments_init(segments *self, const plan_code *code);
void segments_clear(segments *self);

static inline tfcap_graph *segments_last(const segments *self) {
  return self->graphs[self->count - 1];
}

tfcap_status segments_set_optimizer(const segments *self, tfcap_optimizer which, unsigned streams);
tfcap_status segments_set_flags(const segments *self, unsigned flags);
tfcap_status segments_prepare(const segments *self);
tfcap_status segments_wait(const segments *self);
/* The sums over all graphs, except that timed launches count whole frames. */
tfcap_counters segments_count(const segments *self);

/* As tfcap_precede, for tasks that may be in different graphs. */
tfcap_status segments_precede(tfcap_task *before, tfcap_task *after);
