//!tfcap 1
//!stage blur
//!about Gaussian blur. Along each axis in turn, the weights are exp(-d² / (2 sigma²)) out to
//!about d = ceil(3 sigma), scaled to sum to 1.
//!example blur(3)
//!kind separable
//!linear
//!param float sigma = 1 in [0, 256]  # The standard deviation, in pixels.
//!param bool weigh_alpha = true  # Each colour counts by its alpha, so that transparent pixels leave no fringe.
//!reach ceil(3 * sigma)
//!opaque
//!weigh_alpha weigh_alpha

struct Taps : tfcap::GaussianTaps {
  __device__ Taps(int axis, int, Place at, const Params &p)
      : GaussianTaps(axis ? at.y : at.x, p.sigma) {}
};

__device__ Color blur(Color mean, Place, Params) { return mean; }
