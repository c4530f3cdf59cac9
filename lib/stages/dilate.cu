//!tfcap 1
//!stage dilate
//!about The greatest value of each channel over a square of 2 radius + 1 pixels a side.
//!example dilate(2)
//!kind separable
//!combine max
//!param int radius = 1 in [0, 256]  # 1 is 3x3.
//!reach radius
//!opaque

struct Taps : tfcap::BoxTaps {
  __device__ Taps(int axis, int, Place at, const Params &p)
      : BoxTaps(axis ? at.y : at.x, p.radius) {}
};

__device__ Color dilate(Color greatest, Place, Params) { return greatest; }
