//!tfcap 1
//!stage mean
//!about The means of r, g, b and a over the picture, as float64[4].
//!example mean | report@level; in
//!kind reduce
//!array float64[4]
//!average

__device__ void mean(Color c, Totals &totals, Place, Params) {
  totals.add(0, c.r), totals.add(1, c.g), totals.add(2, c.b), totals.add(3, c.a);
}
