// Plain kernels on RGBA, with which the sweep measures `kernel` and `state`.

__global__ void swap_red_and_blue(const uchar4 *in, uchar4 *out, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  uchar4 c = in[y * width + x];
  out[y * width + x] = make_uchar4(c.z, c.y, c.x, c.w);
}

// Shows the greatest green that each pixel has had so far.
__global__ void hold_peak(const uchar4 *in, uchar4 *out, int width, int height,
                          unsigned char *peaks) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  uchar4 c = in[y * width + x];
  unsigned char &peak = peaks[y * width + x];
  if (c.y > peak) peak = c.y;
  out[y * width + x] = make_uchar4(c.x, peak, c.z, c.w);
}
