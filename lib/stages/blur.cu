//!tfcap 1
//!stage blur
//!about Gaussian blur. Along each axis in turn, the weights are exp(-d² / (2 sigma²)) out to
//!about d = ceil(3 sigma), scaled to sum to 1.
//!example blur(3)
//!kind separable
//!linear
//!param float sigma = 1 in [0, 256]  # The standard deviation, in pixels.
//!reach ceil(3 * sigma)
//!opaque

struct Taps : tfcap::GaussianTaps {
  __device__ Taps(int axis, int, Place at, const Params &p)
      : GaussianTaps(axis ? at.y : at.x, p.sigma) {}
};

__device__ Color blur(Color mean, Place, Params) { return mean; }
