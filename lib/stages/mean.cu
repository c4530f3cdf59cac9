//!tfcap 1
//!stage mean
//!about The means of r, g, b and a over the picture, as float64[4].
//!example mean | report@level; in
//!kind reduce
//!array float64[4]

// Adding 6 rounds a share to a multiple of 2^-50. Sums of those are exact below 8, so the order in
// which threads add them changes nothing.
__device__ void mean(Color c, Totals &totals, Place at, Params) {
  const double share = 1.0 / (double(at.width) * at.height);
  const float values[] = {c.r, c.g, c.b, c.a};
#pragma unroll
  for (int k = 0; k < 4; k++) totals.add(k, (values[k] * share + 6) - 6);
}
