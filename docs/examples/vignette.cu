//!tfcap 1
//!stage vignette
//!about Darkens the picture towards its corners.
//!example vignette(0.8)
//!param float amount = 0.5 in [0, 1]  # 1 makes the corners black.

__device__ Color vignette(Color c, Place at, Params p) {
  float u = (at.x + 0.5f) / at.width - 0.5f, v = (at.y + 0.5f) / at.height - 0.5f;
  return with_alpha(c * (1 - 2 * p.amount * (u * u + v * v)), c);
}
