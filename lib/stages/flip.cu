//!tfcap 1
//!stage flip
//!about Mirrors the picture.
//!example flip(horizontal)
//!kind separable
//!planes
//!linear
//!param enum direction = horizontal in [horizontal, vertical, both]  # Horizontal swaps left and right.
//!moves [direction == vertical ? 1 : -1, 0, direction == vertical ? 0 : in.width, 0, direction == horizontal ? 1 : -1, direction == horizontal ? 0 : in.height]
//!reach 1
//!opaque

__device__ int source(int axis, Place at, const Params &p) {
  if (axis) return p.direction == direction_horizontal ? at.row() : at.rows - 1 - at.row();
  return p.direction == direction_vertical ? at.x : at.width - 1 - at.x;
}

struct Taps : tfcap::Shifted {
  __device__ Taps(int axis, int, Place at, const Params &p)
      : Shifted(axis, at, 4 * source(axis, at, p)) {}
};

__device__ Color flip(Color c, Place, Params) { return c; }
