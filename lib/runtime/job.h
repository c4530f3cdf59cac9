/* The tasks that one frame in flight has for one of the plan's dispatches. A batch has a job for each item,
 * or where its kernels take a table, for as many as fit into that. */
#pragma once

#include "runtime/batch_launch.h"
#include "runtime/side_data.h"

/* The tasks that follow each other for the frame, or for one field of it. */
typedef struct {
  kernel_task kernels[NUM_ENTRIES];
  tfcap_task *first, *last; /* NULL if the job has no such chain. */
  bool weights_are_due;     /* The tables are to be made by a launch that has not happened yet. */
  batch_launch *batch;      /* NULL unless the kernels take a table. */
} chain;

typedef struct {
  const plan *plan;
  const dispatch *dispatch;
  int index; /* Of the dispatch. */
  plan_code *code;
  int first_item, num_items; /* 0 and 1 if it is no batch. */
  kernel_task
      *fills; /* By item, or NULL. They copy or clear the result, one by one before the chains. */
  chain chains[2];
  char *fresh_args;
  tfcap_arg *args;
  size_t num_args;
  side_data side;
  void *instance; /* Of foreign code. */
} job;

int count_jobs_of(const plan *planned, const dispatch *which);

/* Starts job `number` of dispatch `index`. */
tfcap_status job_init(job *self, tfcap_graph *graph, plan_code *code, int index, int number);
/* After its graph is freed. */
void job_clear(job *self, tfcap_device *device);

/* Its first tasks, and its last. Each returns how many. */
guint job_starts(const job *self, tfcap_task *out[2]);
guint job_ends(const job *self, tfcap_task *out[2]);

/* Whether that is one of its tasks, and had work in the latest frame. */
bool job_has_run(const job *self, const tfcap_task *task);

/* Brings its tasks up to date for a frame, with no update where nothing has changed. */
tfcap_status job_update(job *self, bindings memory);
/* After the frame's launch. If that has failed, foreign code adds what it knows to the error. */
void job_launched(job *self, tfcap_status status);

/* Does the work of foreign code that runs between two launches. */
tfcap_status job_run_apart(const job *self, tfcap_stream stream);
/* Once the frame is done, fails if foreign code has failed in it. */
tfcap_status job_finish(const job *self);

/* Both are NULL unless it runs foreign code. */
const foreign_code *job_foreign_code(const job *self);
const foreign_class *job_foreign_class(const job *self);
