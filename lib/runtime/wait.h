/* Waits for frames on a GPU: asleep until just before one is due, and only then polling.
 *
 * CUDA's own waits do not serve. The spinning one costs a core, and the blocking one wakes about
 * 100 µs late and takes several times the CPU of a timer. */
#pragma once

#include "base.h"

/* How long to sleep for a frame, in microseconds. */
typedef struct {
  gint64 nap; /* From when the GPU starts on a frame until it is time to poll. */
  gint64 cut; /* How much the nap was last shortened by, or 0 if it has grown since. */
} forecast;

/* A waiter starts as zeros. All but `launching` belongs to the thread that receives. */
typedef struct {
  forecast alone, queued; /* For a frame with none ahead of it, and for the others. */
  gint64 finished_at;     /* When the frame before was seen to be done. */
  double period;          /* The mean time from one queued frame to the next. */
  int launching;          /* Atomic. A poll during a launch would triple the launch's time. */
} waiter;

/* Waits for the graph's launch. `launched_at` is its time from g_get_monotonic_time, and `behind`
 * is the number of frames that have been launched since. */
tfcap_status waiter_wait(waiter *self, tfcap_graph *graph, gint64 launched_at, unsigned behind);
