/* The tasks that one frame in flight has for one of the plan's kernels. */
#pragma once

#include "foreign/capture_instance.h"
#include "runtime/luggage.h"

typedef struct {
  tfcap_task *task; /* NULL if the job has none of this kind. */
  char *args;       /* As the task has them, or NULL while it does nothing. */
  tfcap_launch launch;
} kernel_task;

typedef struct {
  const plan *plan;
  const kernel *kernel;
  kernel_task mover;   /* Comes first. */
  kernel_task work[2]; /* A generated kernel has one for each field. */
  char *fresh_args;
  tfcap_arg *args; /* Where a kernel takes the pieces one by one. */
  luggage luggage;
  capture_instance *capture;
} job;

/* `function` is the kernel's own, and `mover` that of move.cuh; each NULL if it needs none. */
tfcap_status job_init(job *self, tfcap_graph *graph, const plan *planned, const kernel *which,
                      tfcap_function *function, tfcap_function *mover);
/* After its graph is freed. */
void job_clear(job *self, tfcap_device *device);

bool job_needs_mover(const op *root);

/* Its first tasks, and its last. Each returns how many. */
guint job_starts(const job *self, tfcap_task *out[2]);
guint job_ends(const job *self, tfcap_task *out[2]);

/* Brings its tasks up to date for a frame, with no update where nothing has changed. */
tfcap_status job_update(job *self, const bindings *memory, bool by_field);
