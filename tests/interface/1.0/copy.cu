__global__ void copy(const unsigned char *in, unsigned char *out, size_t bytes, float gain) {
  const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < bytes) out[i] = in[i] * gain;
}
