//!tfcap 1
//!stage normalize
//!about (c - mean) / std for each of r, g and b, on the scale of 0 to 1. It usually feeds `tensor`.
//!example normalize(mean=[0.485, 0.456, 0.406], std=[0.229, 0.224, 0.225])
//!param float[3] mean = 0  # For r, g and b, or one number for all.
//!param float[3] std = 1 in [1e-9, 1e9]  # Likewise.
//!opaque

__device__ Color normalize(Color c, Place, const Params &p) {
  auto scaled = [&](float value, int i) { return (value - p.mean[i]) * (1 / p.std[i]); };
  return {scaled(c.r, 0), scaled(c.g, 1), scaled(c.b, 2), c.a};
}
