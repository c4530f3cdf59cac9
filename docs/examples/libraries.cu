// cuBLAS and cuFFT in parallel branches of one graph: a tone's energy, and its spectrum.
//   nvcc -std=c++17 --extended-lambda libraries.cu $(pkg-config --cflags --libs tfcap) -lcublas -lcufft
#include "check.h"

#include <cublas_v2.h>
#include <cufft.h>
#include <tfcap/tfcap.cuh>

constexpr int n = 4096, bins = n / 2 + 1;

struct Data {
  float signal[n], energy;
  alignas(16) cufftComplex spectrum[bins];
};

int main() {
  tfcap_device *device;
  Data *data, *result;
  cublasHandle_t blas;
  cufftHandle fft;
  check(tfcap_device_open(TFCAP_BACKEND_CUDA, 0, &device));
  check(tfcap_alloc(device, TFCAP_MEMORY_DEVICE, sizeof(Data), (void **)&data));
  check(tfcap_alloc(device, TFCAP_MEMORY_PINNED, sizeof(Data), (void **)&result));
  // Handles and plans allocate, so they are made before the capture.
  if (cublasCreate(&blas) || cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE) ||
      cufftPlan1d(&fft, n, CUFFT_R2C, 1))
    return EXIT_FAILURE;

  tfcap_graph *graph = tfcap_graph_new(device);
  tfcap_task *tone = tfcap_add(graph, "tone"), *down = tfcap_add(graph, "download");
  tfcap_task *energy = tfcap_add(graph, "cuBLAS"), *spectrum = tfcap_add(graph, "cuFFT");
  check(tfcap::on(energy, [=](cudaStream_t stream) {
    cublasSetStream(blas, stream);
    return cublasSdot(blas, n, data->signal, 1, data->signal, 1, &data->energy);
  }));
  check(tfcap::on(spectrum, [=](cudaStream_t stream) {
    cufftSetStream(fft, stream);
    return cufftExecR2C(fft, data->signal, data->spectrum);
  }));
  check(tfcap::copy(down, result, data, 1));
  for (tfcap_task *branch : {energy, spectrum}) {
    check(tfcap_precede(tone, branch));
    check(tfcap_precede(branch, down));
  }

  // A cosine has the energy n / 2, and n / 2 in its own bin.
  bool right = true;
  for (int bin : {5, 440}) {
    check(tfcap::for_each_index(
        tone, 0, n, 1, [=] __device__(int i) { data->signal[i] = cospif(2.0f * bin * i / n); }));
    check(tfcap_run(graph, nullptr));
    check(tfcap_wait(graph));
    printf("energy %.1f, bin %d %.1f\n", result->energy, bin, result->spectrum[bin].x);
    right = right && fabsf(result->energy - n / 2) < 0.1f &&
            fabsf(result->spectrum[bin].x - n / 2) < 0.1f;
  }

  tfcap_graph_free(graph);
  cufftDestroy(fft);
  cublasDestroy(blas);
  tfcap_free(device, TFCAP_MEMORY_DEVICE, data);
  tfcap_free(device, TFCAP_MEMORY_PINNED, result);
  tfcap_device_unref(device);
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
