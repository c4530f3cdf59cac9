/* The graphs of one frame in flight. There is just one, unless foreign code runs between two
 * launches. Then they are launched one after another on one stream, which keeps their order without
 * any edges. */
#pragma once

#include "runtime/code.h"

typedef struct {
  int count;
  tfcap_graph **graphs;
  /* By dispatch: the index of its graph. A dispatch that runs between two launches is the last of
   * its graph. */
  int *of_dispatch;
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

/* As tfcap_precede, but does nothing for tasks of different graphs, which the stream keeps in
 * order. */
tfcap_status segments_precede(tfcap_task *before, tfcap_task *after);
