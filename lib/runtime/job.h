/* A job is the tasks that one frame in flight has for one dispatch. A batch has a job for each
 * item. If its kernels take a table, one job covers as many items as fit in that table. */
#pragma once

#include "runtime/batch_launch.h"
#include "runtime/side_data.h"

/* The tasks that follow each other for the frame, or for one field of it. */
typedef struct {
  kernel_task kernels[NUM_ENTRIES];
  tfcap_task *first, *last; /* NULL if the job has no such chain. */
  bool weights_are_due;     /* The tables of weights are out of date until the next launch. */
  batch_launch *batch;      /* NULL unless the kernels take a table. */
} chain;

typedef struct {
  const plan *plan;
  const dispatch *dispatch;
  int index; /* The dispatch's index in the plan. */
  plan_code *code;
  int first_item, num_items; /* 0 and 1 without a batch. */
  /* A task for each item that copies or clears its result, or NULL. These run one after another,
   * before the chains. */
  kernel_task *fills;
  chain chains[2];
  char *fresh_args;
  tfcap_arg *args;
  size_t num_args;
  side_data side;
  void *instance; /* The instance of foreign code, or NULL. */
} job;

int count_jobs_of(const plan *planned, const dispatch *which);

/* Sets up job `number` of dispatch `index`, and adds its tasks to `graph`. */
tfcap_status job_init(job *self, tfcap_graph *graph, plan_code *code, int index, int number);
/* Free the job's graph first. */
void job_clear(job *self, tfcap_device *device);

/* These list the job's first tasks and its last tasks, and return how many there are. */
guint job_starts(const job *self, tfcap_task *out[2]);
guint job_ends(const job *self, tfcap_task *out[2]);

/* Whether `task` belongs to the job, and had work in the latest frame. */
bool job_has_run(const job *self, const tfcap_task *task);

/* Brings the job's tasks up to date for a frame, with no update where nothing has changed. */
tfcap_status job_update(job *self, bindings memory);
/* Call this after the frame's launch. If that has failed, foreign code adds what it knows to the
 * error. */
void job_launched(job *self, tfcap_status status);

/* Does the work of foreign code that runs between two launches. */
tfcap_status job_run_apart(const job *self, tfcap_stream stream);
/* Once the frame is done, fails if foreign code has failed in it. */
tfcap_status job_finish(const job *self);

/* Both give NULL unless the job runs foreign code. */
const foreign_code *job_foreign_code(const job *self);
const foreign_class *job_foreign_class(const job *self);
