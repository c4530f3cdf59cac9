//!tfcap 1
//!stage clamp
//!about Keeps each of r, g and b between two limits: min(max(c, low), high). NaN counts as `low`.
//!example clamp(0.25, 0.75)
//!param float[3] low = 0  # For r, g and b, or one number for all.
//!param float[3] high = 1  # Likewise.
//!opaque

__device__ Color clamp(Color c, Place, const Params &p) {
  auto limited = [&](float value, int i) { return fminf(fmaxf(value, p.low[i]), p.high[i]); };
  return {limited(c.r, 0), limited(c.g, 1), limited(c.b, 2), c.a};
}
