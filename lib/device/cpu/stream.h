/* The CPU device's streams, their events and the work that they run. A stream is a thread pool of
 * one. */
#pragma once

#include "device/device.h"

/* One node's parameters. Counted with g_atomic_rc_box and never changed, so that a launch keeps
 * the ones it started with. */
typedef struct {
  node_params params;
} cpu_work;

cpu_work *cpu_work_new(const node_params *params);
void cpu_work_unref(void *work);

/* One step of a launch. The step of a conditional node jumps if its condition is 0. A step without
 * work always jumps, unless `jump` is 0. */
typedef struct {
  cpu_work *work;
  ptrdiff_t jump; /* Counted from this step. */
} cpu_step;

/* Queues the steps behind the stream's earlier work. */
void cpu_stream_push(tfcap_stream stream, const cpu_step *steps, size_t count);

/* Fills in the calls of the device interface that concern streams and events. */
void cpu_stream_ops(device_ops *ops);
