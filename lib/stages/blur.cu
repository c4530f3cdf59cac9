//!tfcap 1
//!stage blur
//!about Gaussian blur. Along each axis in turn, the weights are exp(-d² / (2 sigma²)) out to
//!about d = ceil(3 sigma), scaled to sum to 1.
//!example blur(3)
//!kind sample
//!passes 2
//!param float sigma = 1 in [0, 256]  # The standard deviation, in pixels.
//!reach ceil(3 * sigma)
//!opaque

__device__ Color blur(Input in, Place at, Params p) {
  return Gaussian(p.sigma).average([&](int d) { return along(in, at, d); });
}
