// The part that nvcc compiles.
#include "squares.h"

#include <tfcap/tfcap.cuh>

__device__ __noinline__ int square(int i) { return i * i; }

tfcap_status set_squares(tfcap_task *task, int *out, int count) {
  return tfcap::for_each_index(task, 0, count, 1, [=] __device__(int i) { out[i] = square(i); });
}
