//!tfcap 1
//!stage erode
//!about The least value of each channel over a square of 2 radius + 1 pixels a side.
//!example erode(2)
//!kind separable
//!combine min
//!param int radius = 1 in [0, 256]  # 1 is 3x3.
//!reach radius
//!opaque

struct Taps : tfcap::BoxTaps {
  __device__ Taps(int axis, int, Place at, const Params &p)
      : BoxTaps(axis ? at.y : at.x, p.radius) {}
};

__device__ Color erode(Color least, Place, Params) { return least; }
