/* The CPU device: the same graphs and kernel text as on a GPU, as asynchronous and as strict. */
#pragma once

#include "device/device.h"

typedef struct {
  tfcap_device base;
  GThreadPool *helpers; /* These threads help a stream to run a kernel's blocks. */
} cpu_device;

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

GThreadPool *cpu_helpers_new(void);
void cpu_run_kernel(const node_params *params);

/* What prelude.hpp exports for each kernel. */
typedef struct {
  size_t num_params;
  const size_t *param_bytes;
  void (*run)(void **args, const unsigned *grid, const unsigned *block, uint64_t first_block,
              uint64_t end_block);
} cpu_entry;

/* Each file fills in its part of the interface. */
void cpu_code_ops(device_ops *ops);
void cpu_graph_ops(device_ops *ops);
void cpu_stream_ops(device_ops *ops);
