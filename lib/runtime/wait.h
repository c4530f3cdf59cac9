/* Waits for frames on a GPU: asleep until just before one is due, and only then polling.
 *
 * CUDA's own waits do not serve. The spinning one costs a core, and the blocking one wakes about
 * 100 µs late and takes several times the CPU of a timer. */
#pragma once

#include "base.h"

/* In microseconds. */
typedef struct {
  gint64 nap; /* From when the GPU starts on a frame until it is time to poll. */
  gint64 cut; /* What the nap lost last, if the frame before was found done on waking. */
} forecast;

/* Starts as zeros. All but `launching` belongs to the thread that receives. */
typedef struct {
  forecast alone, queued; /* For a frame with none ahead of it, and for the others. */
  gint64 finished_at;     /* The frame before. */
  double period;          /* The mean time from one queued frame to the next. */
  int launching;          /* Atomic. A poll during a launch would triple the launch's time. */
} waiter;

/* `launched_at` is from g_get_monotonic_time, and `behind` frames have been launched since. */
tfcap_status waiter_wait(waiter *self, tfcap_graph *graph, gint64 launched_at, unsigned behind);
