/* What one frame in flight has to itself: a task graph, a stream and scratch memory. One executable
 * never overlaps itself, so frames that are to overlap cannot share one. */
#pragma once

#include "filter/run/code.h"
#include "filter/run/job.h"
#include "filter/run/transfer.h"

typedef struct {
  const plan *plan;
  tfcap_device *device;
  tfcap_graph *graph;
  tfcap_stream stream;
  transfer in, out;
  arena scratch;
  job *jobs; /* By kernel. */
  uploaded *uploads;

  /* Of the frame that it was given last. */
  void *user;
  bool placed;
  double motion[9];
} slot;

tfcap_status slot_init(slot *self, tfcap_device *device, const plan *planned,
                       const plan_code *code);
void slot_clear(slot *self);

/* Makes the kernels that use a ring or a state wait for those of `earlier` that write it, and
 * each `kernel` for itself. */
tfcap_status slot_follow(slot *self, const slot *earlier);

/* Sets foreign code up without a frame, so that what is wrong with it shows at once. For this and
 * for a launch, `memory` comes with what the filter owns. */
tfcap_status slot_rehearse(slot *self, bindings memory);
tfcap_status slot_launch(slot *self, bindings memory);

/* Adds the last launch's copies. */
void slot_count(const slot *self, tfcap_filter_stats *stats);
