//!tfcap 1
//!stage transpose
//!about Swaps the rows and columns of a progressive picture.
//!example transpose
//!kind kernel
//!size in.height, in.width
//!block 16, 16

__global__ void transpose(Picture in, Picture out, Frame, Params) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  out.store(x, y, in(y, x));
}
