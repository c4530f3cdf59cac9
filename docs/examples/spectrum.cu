// The magnitudes of each buffer's Fourier transform, for spectrum.graph.
//   nvcc -shared -Xcompiler -fPIC spectrum.cu -o libspectrum.so -lcufft $(pkg-config --cflags tfcap)
#include <cufft.h>
#include <tfcap/capture.h>

#include <cstdio>

struct Transform {
  cufftHandle plan = 0;
  cufftComplex *bins = nullptr;
};

static __global__ void magnitudes(const cufftComplex *bins, float *out, size_t count) {
  size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = cuCabsf(bins[i]);
}

static void destroy(void *instance) {
  auto *self = static_cast<Transform *>(instance);
  cufftDestroy(self->plan);
  cudaFree(self->bins);
  delete self;
}

static int create(tfcap_capture_job *job, void **instance) {
  auto *self = new Transform;
  int samples = int(job->in_bytes / sizeof(float));
  *instance = self;
  if (cufftPlan1d(&self->plan, samples, CUFFT_R2C, 1) == CUFFT_SUCCESS &&
      cudaMalloc(&self->bins, (samples / 2 + 1) * sizeof *self->bins) == cudaSuccess)
    return 0;
  std::snprintf(job->error, sizeof job->error, "cuFFT has no plan for %d samples", samples);
  destroy(self);
  return 1;
}

static int enqueue(void *instance, tfcap_capture_job *job) {
  auto *self = static_cast<Transform *>(instance);
  size_t count = job->out_bytes / sizeof(float);
  if (cufftSetStream(self->plan, job->stream) ||
      cufftExecR2C(self->plan, (float *)job->in, self->bins))
    return 1;
  magnitudes<<<(count + 255) / 256, 256, 0, job->stream>>>(self->bins,
                                                           static_cast<float *>(job->out), count);
  return cudaGetLastError();
}

extern "C" const tfcap_capture_calls spectrum = {sizeof spectrum, create, enqueue, destroy};
