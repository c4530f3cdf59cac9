/* What one frame in flight has to itself: a task graph, a stream and scratch memory. One executable
 * never overlaps itself, so frames that are to overlap cannot share one. */
#pragma once

#include "filter/plan/plan.h"
#include "filter/transfer.h"

/* Buffers in device memory, freed together. */
typedef struct {
  tfcap_device *device;
  GPtrArray *buffers;
} arena;

tfcap_status arena_init(arena *self, tfcap_device *device, const GArray *sizes);
void arena_clear(arena *self);

/* One kernel on one field. */
typedef struct {
  tfcap_task *task;
  char *args; /* As the task has them, or NULL while it does nothing. */
  tfcap_launch launch;
} kernel_task;

typedef struct {
  const plan *plan;
  tfcap_graph *graph;
  tfcap_stream stream;
  transfer in, out;
  arena scratch;
  guint fields;       /* 2 for interlaced media. */
  kernel_task *tasks; /* By kernel, then by field. */
  char *fresh_args;
  void *user;
} slot;

tfcap_status slot_init(slot *self, tfcap_device *device, const plan *planned,
                       tfcap_function *const *functions);
void slot_clear(slot *self);

/* Makes the kernels that read a ring wait for those of `earlier` that write it. */
tfcap_status slot_follow(slot *self, const slot *earlier);

/* `memory` comes with its frame, rings and tables. */
tfcap_status slot_launch(slot *self, bindings *memory);
