// Counts the samples above zero, in a state that lasts from buffer to buffer.
__global__ void tally(const int *in, int count, unsigned *total) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count && in[i] > 0) atomicAdd(total, 1);
}
