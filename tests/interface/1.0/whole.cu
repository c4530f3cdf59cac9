//!tfcap 1
//!stage whole
//!kind kernel
//!inputs previous in
//!block 8, 4

__global__ void whole(Picture in, Picture out, Frame frame, Params) {
  const int x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 4 + threadIdx.y;
  if (in.data && out.pitch >= frame.width) out.store(x, y, in(x, y));
}
