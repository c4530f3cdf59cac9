//!tfcap 1
//!stage columns
//!kind store
//!param enum type in [float32]
//!array type[in.height, in.width]

__device__ void columns(Color, void *out, Place at, Params) {
  static_cast<float *>(out)[at.y * at.width + at.x] = at.x;
}
