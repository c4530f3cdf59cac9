//!tfcap 1
//!stage steered
//!inputs in, float64[*] level
//!opaque

__device__ Color steered(Color c, Array<double> level, Place, Params) {
  const bool right = level.count == 4 && level.shape[0] == 4 && level.data()[3] == level[3];
  return c * float(right ? level[3] : 0);
}
