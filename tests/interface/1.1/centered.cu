//!tfcap 1
//!stage centered
//!kind separable
//!reach 3, 3
//!center
//!weigh_alpha

struct Taps : tfcap::GaussianTaps {
  Taps(int axis, int, Place at, const Params &) : GaussianTaps(axis ? at.y : at.x, 1) {}
};

__device__ Color centered(Color, Color c, Place, Params) { return c; }
