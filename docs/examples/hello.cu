// Hello from one GPU thread: as the task of a graph, and straight on a stream.
//   nvcc -std=c++17 --extended-lambda hello.cu $(pkg-config --cflags --libs tfcap)
#include "check.h"

#include <tfcap/tfcap.cuh>

int main() {
  tfcap_device *device;
  check(tfcap_device_open(TFCAP_BACKEND_CUDA, 0, &device));
  tfcap_graph *graph = tfcap_graph_new(device);
  check(tfcap::single_task(tfcap_add(graph, "hello"),
                           [] __device__() { printf("Hello from a graph\n"); }));
  check(tfcap_run(graph, cudaStreamPerThread));
  tfcap::single_task(cudaStreamPerThread, [] __device__() { printf("Hello from a stream\n"); });
  cudaError_t error = cudaStreamSynchronize(cudaStreamPerThread);
  tfcap_graph_free(graph);
  tfcap_device_unref(device);
  return error;
}
