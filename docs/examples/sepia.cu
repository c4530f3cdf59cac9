// A kernel that knows nothing of tfcap.
__global__ void sepia(const uchar4 *in, uchar4 *out, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  uchar4 c = in[y * width + x];
  float grey = 0.3f * c.x + 0.59f * c.y + 0.11f * c.z;
  out[y * width + x] = make_uchar4(grey, 0.85f * grey, 0.65f * grey, c.w);
}
