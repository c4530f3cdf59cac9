// What the manual's pieces of CUDA C++ take for granted. SNIPPET names the file of one.
#include <cublas_v2.h>
#include <stdexcept>
#include <tfcap/tfcap.cuh>

struct Scale {
  float factor;
  __device__ void operator()(float &x) const { x *= factor; }
};

struct Taskflow {
  template <class Work> void emplace(Work work) { work(); }
};

void scene(tfcap_graph *graph, tfcap_task *task, tfcap_task *other, cudaStream_t stream,
           cublasHandle_t blas, Taskflow taskflow, int16_t *samples, float *out, float *x, float *y,
           float *device_x, float *dot, int count, int n, float gain, float limit) {
  {
#include SNIPPET
  }
}
