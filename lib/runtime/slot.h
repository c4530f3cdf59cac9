/* What one frame in flight has to itself: a task graph, a stream and scratch memory. One executable
 * never overlaps itself, so frames that are to overlap cannot share one. */
#pragma once

#include "runtime/code.h"
#include "runtime/job.h"
#include "runtime/transfer.h"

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
  gint64 launched_at;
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
 * for a frame, `memory` comes with what the filter owns. */
tfcap_status slot_rehearse(slot *self, bindings memory);
tfcap_status slot_prepare(slot *self, bindings memory);
/* Makes the prepared frame's CUDA calls. */
tfcap_status slot_launch(slot *self, const tfcap_frame *frame);

/* Adds the last launch's copies. */
void slot_count(const slot *self, tfcap_filter_stats *stats);
