/* What one frame in flight has to itself: a task graph, a stream and scratch memory. One executable
 * never overlaps itself, so frames that are to overlap cannot share one. */
#pragma once

#include "runtime/job.h"
#include "runtime/origins.h"
#include "runtime/segments.h"
#include "runtime/transfer.h"

typedef struct {
  const plan *plan;
  tfcap_device *device;
  segments parts;
  tfcap_stream stream;
  const endpoints *ends;
  transfer *transfers; /* By endpoint, for those that frames bring in planes. */
  endpoint_data *data;
  arena *scratch;
  buffer spare_on_host, spare_on_device; /* For the copies of items that are switched off. */
  job *jobs;
  int *first_jobs; /* By dispatch, and one more for their end. */
  /* The kernels that write the output come after one that reads the input. */
  bool output_needs_input;

  /* Of the frame that it was given last. */
  void *user;
  gint64 launched_at;
  GArray *origins; /* As origins_list gives them. */
} slot;

/* Makes its tasks, without work or memory so far. */
tfcap_status slot_init(slot *self, plan_code *code, const endpoints *ends);
void slot_clear(slot *self);

/* Makes the kernels that use a ring or a state wait for those of `earlier` that write it, and foreign
 * code that never overlaps wait for itself. */
tfcap_status slot_follow(slot *self, const slot *earlier);

/* Fails if the optimizer refuses the tasks, with copies of the inputs and of the outputs if `copied` says
 * so. The slot is good for nothing else afterwards. */
tfcap_status slot_check_schedule(slot *self, const bool copied[2]);

/* Sets foreign code up without a frame, so that what is wrong with it shows at once. For this and
 * for a frame, `memory` comes with what the filter owns. */
tfcap_status slot_dry_run(slot *self, bindings memory);
/* For the frame that the endpoints have read. */
tfcap_status slot_prepare(slot *self, bindings memory);
/* Makes the prepared frame's CUDA calls. With `dispatch_ns`, it waits for the frame and times each dispatch. */
tfcap_status slot_launch(slot *self, uint64_t *dispatch_ns);
/* Hands staged outputs over, once the launch has finished. It fails if foreign code has failed in that. */
tfcap_status slot_finish(const slot *self);

/* The download of the places of a `crops` step, or NULL. */
const side_data *slot_find_crops(const slot *self, const step *crops);

/* Adds the last launch's copies. */
void slot_count(const slot *self, tfcap_filter_stats *stats);
