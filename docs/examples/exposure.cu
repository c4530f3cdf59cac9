//!tfcap 1
//!stage exposure
//!about Scales the picture so that its mean luma becomes `target`.
//!example exposure(in, mean, target=0.45)
//!inputs in, float64[4] level
//!param float target = 0.45 in [0, 1]  # The mean luma of the result.
//!param float most = 8 in [1, 100]  # The greatest gain, so that a dark frame stays dark.
//!opaque

__device__ Color exposure(Color c, Array<double> level, Place, Params p) {
  float now = luma({float(level[0]), float(level[1]), float(level[2]), 1});
  float gain = fminf(p.target * tfcap::quick_inverse(fmaxf(now, 1e-6f)), p.most);
  return with_alpha(c * gain, c);
}
