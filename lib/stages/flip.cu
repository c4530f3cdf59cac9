//!tfcap 1
//!stage flip
//!about Mirrors the picture.
//!example flip(horizontal)
//!kind sample
//!planes
//!param enum direction = horizontal in [horizontal, vertical, both]  # Horizontal swaps left and right.

__device__ Color flip(Input in, Place at, Params p) {
  return in(p.direction == direction_vertical ? at.x : in.width - 1 - at.x,
            p.direction == direction_horizontal ? at.y : in.height - 1 - at.y);
}
