/* Runs one kernel's blocks on all cores. */
#pragma once

#include "device/device.h"

typedef struct {
  tfcap_device base;
  GThreadPool *helpers; /* These threads help a stream to run a kernel's blocks. */
} cpu_device;

/* What prelude.hpp exports for each kernel. */
typedef struct {
  size_t num_params;
  const size_t *param_bytes;
  void (*run)(void **args, const unsigned *grid, const unsigned *block, uint64_t first_block,
              uint64_t end_block);
} cpu_entry;

GThreadPool *cpu_helpers_new(void);
void cpu_run_kernel(const node_params *params);
