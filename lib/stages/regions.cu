//!tfcap 1
//!stage regions
//!about A mask of this frame's regions of interest: white on each pixel that one touches, and black
//!about elsewhere. It has the size of its input, and the regions move as that picture has moved.
//!example mask(in, blur(4), regions(label='face', grow=0.1))
//!param regions label  # Of the regions to take; by default all.
//!param float grow = 0 in [0, 16]  # Adds this share of a region's width and height on each side.

__device__ Color regions(Color, Place at, const Params &p) {
  bool inside = false;
  for (int i = 0; i < p.label.count && !inside; i++) {
    const auto box = p.label.boxes[i];
    const float across = p.grow * box.width, down = p.grow * box.height;
    inside = at.x + 1 > box.x - across && at.x < box.x + box.width + across &&
             at.y + 1 > box.y - down && at.y < box.y + box.height + down;
  }
  return {float(inside), float(inside), float(inside), 1};
}
