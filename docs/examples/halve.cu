// Halves a sample rate, by the mean of each two samples.
__global__ void halve(const float *in, float *out, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = (in[2 * i] + in[2 * i + 1]) / 2;
}
