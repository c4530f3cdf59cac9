/* What one frame in flight has to itself: a task graph, a stream and scratch memory. One executable
 * never overlaps itself, so frames that are to overlap cannot share one. */
#pragma once

#include "runtime/job.h"
#include "runtime/transfer.h"

typedef struct {
  const plan *plan;
  tfcap_device *device;
  tfcap_graph *graph;
  tfcap_stream stream;
  transfer *transfers; /* By port. Only inputs and outputs use theirs. */
  port_planes *ports;
  arena scratch;
  job *jobs; /* By dispatch. */
  bool
      output_needs_input; /* The kernel that writes the output comes after one that reads the input. */

  /* Of the frame that it was given last. */
  void *user;
  gint64 launched_at;
  pixel_origin origin; /* Of the default output. */
} slot;

/* Makes its tasks, without work or memory so far. */
tfcap_status slot_init(slot *self, tfcap_device *device, const plan *planned, plan_code *code);
void slot_clear(slot *self);

/* Makes the kernels that use a ring or a state wait for those of `earlier` that write it, and foreign
 * code that never overlaps wait for itself. */
tfcap_status slot_follow(slot *self, const slot *earlier);

/* Fails if the optimizer refuses the tasks, with copies of the input and the output if `copied` says
 * so. The slot is good for nothing else afterwards. */
tfcap_status slot_check_schedule(slot *self, const bool copied[2]);

/* Sets foreign code up without a frame, so that what is wrong with it shows at once. For this and
 * for a frame, `memory` comes with what the filter owns. */
tfcap_status slot_dry_run(slot *self, bindings memory);
/* `given` has the caller's planes for each port that is an input or an output. */
tfcap_status slot_prepare(slot *self, bindings memory, const tfcap_plane *const *given);
/* Makes the prepared frame's CUDA calls. With `job_ns`, it waits for the frame and times each job. */
tfcap_status slot_launch(slot *self, const tfcap_frame *frame, uint64_t *job_ns);
/* Hands staged outputs over, once the launch has finished. */
void slot_finish(const slot *self);

/* Adds the last launch's copies. */
void slot_count(const slot *self, tfcap_filter_stats *stats);
