/* A slot is what one frame in flight has to itself: a task graph, a stream and scratch memory.
 * Launches of one executable never overlap, so frames that are to overlap cannot share a graph. */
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
  transfer *transfers; /* By endpoint, for the endpoints that have planes. */
  endpoint_data *data;
  arena *scratch;
  buffer spare_on_host, spare_on_device; /* For the copies of items that are switched off. */
  job *jobs;
  int *first_jobs; /* By dispatch, and one more for their end. */
  /* Every kernel that writes the output already comes after one that reads the input. */
  bool output_needs_input;

  /* These describe the slot's latest frame. */
  void *user;
  gint64 launched_at;
  GArray *origins; /* As origins_list gives them. */
} slot;

/* Makes the slot's tasks, which have no work or memory yet. */
tfcap_status slot_init(slot *self, plan_code *code, const endpoints *ends);
void slot_clear(slot *self);

/* Orders this slot's frame after the one in `earlier`, where they share something. Kernels that use
 * a ring or a state wait for its writers there. Foreign code that must never overlap itself waits
 * for its last run there. */
tfcap_status slot_follow(slot *self, const slot *earlier);

/* Fails if the optimizer refuses the slot's tasks. `copied` says whether to add copies for the
 * inputs, and for the outputs. Afterwards the slot can only be cleared. */
tfcap_status slot_check_schedule(slot *self, const bool copied[2]);

/* Sets foreign code up without a frame, so that its errors show when the filter is made. Here and
 * in slot_prepare, `memory` has the filter's part of the bindings, and the slot adds its own. */
tfcap_status slot_dry_run(slot *self, bindings memory);
/* Sets the tasks up for the frame that the endpoints have read. */
tfcap_status slot_prepare(slot *self, bindings memory);
/* Makes the prepared frame's CUDA calls. With `dispatch_ns`, it waits for the frame and times each
 * dispatch. */
tfcap_status slot_launch(slot *self, uint64_t *dispatch_ns);
/* Once the launch has finished, copies staged outputs to the caller's memory. Fails if foreign code
 * has failed during the launch. */
tfcap_status slot_finish(const slot *self);

/* Finds the download of the rectangles that a `crops` step has cut, or gives NULL. */
const side_data *slot_find_crops(const slot *self, const step *crops);

/* Adds the copies of the latest launch to `stats`. */
void slot_count(const slot *self, tfcap_filter_stats *stats);
