//!tfcap 1
//!stage still
//!kind sample
//!passes 2
//!opaque

__device__ Color still(Input in, Place at, Params) {
  return Gaussian(0).average([&](int d) { return along(in, at, d); });
}
