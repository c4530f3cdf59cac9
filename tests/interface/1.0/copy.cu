__global__ void copy(unsigned char *inout, size_t bytes, signed char *zeros, float depth,
                     int stride, double product) {
  const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < bytes) inout[i] = inout[i] * (depth * stride / product) + zeros[3];
}
