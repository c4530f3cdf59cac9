// What the manual's pieces of CUDA C++ take for granted. SNIPPET names the file of one.
#include <cublas_v2.h>
#include <tfcap/algorithms.cuh>

void scene(tfcap_graph *graph, tfcap_task *task, tfcap_task *other, cudaStream_t stream,
           cublasHandle_t blas, int16_t *samples, float *out, float *x, float *y, float *dot,
           int count, int n, float gain, float limit) {
  {
#include SNIPPET
  }
}
