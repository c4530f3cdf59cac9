//!tfcap 1
//!stage least
//!kind separable
//!reach 0
//!combine min

struct Taps : tfcap::BoxTaps {
  Taps(int axis, int, Place at, const Params &) : BoxTaps(axis ? at.y : at.x, 0) {}
};

__device__ Color least(Color c, Place, Params) { return c; }
