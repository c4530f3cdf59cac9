//!tfcap 1
//!stage flip
//!about Mirrors the picture.
//!example flip(horizontal)
//!kind sample
//!planes
//!param enum direction = horizontal in [horizontal, vertical, both]  # Horizontal swaps left and right.
//!moves [direction == vertical ? 1 : -1, 0, direction == vertical ? 0 : in.width, 0, direction == horizontal ? 1 : -1, direction == horizontal ? 0 : in.height]
//!reach 1
//!opaque

__device__ Color flip(Input in, Place at, Params p) {
  int x = p.direction == direction_vertical ? at.x : in.width - 1 - at.x;
  int y = p.direction == direction_horizontal ? at.row() : at.rows - 1 - at.row();
  return in.at(x + 0.5f, at.in_field(y + 0.5f));
}
