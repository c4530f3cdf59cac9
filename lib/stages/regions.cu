//!tfcap 1
//!stage regions
//!about A mask of this frame's regions of interest: white on each pixel that one touches, and black
//!about elsewhere. It has the size of its input, and the regions move as that picture has moved.
//!about Given boxes, as in `regions(d)`, it takes those in place of the frame's regions.
//!example mask(in, blur(4), regions(label='face', grow=0.1))
//!param regions label  # Of the regions to take; by default all.
//!param float grow = 0 in [0, 16]  # Adds this share of a region's width and height on each side.
//!near
//!opaque

__device__ bool near(BoxLayout box, BoxLayout area, const Params &p) {
  const float across = p.grow * box.width, down = p.grow * box.height;
  return area.x + area.width > box.x - across && area.x < box.x + box.width + across &&
         area.y + area.height > box.y - down && area.y < box.y + box.height + down;
}

__device__ Color regions(Color, Place at, const Params &p) {
  bool inside = false;
#pragma unroll 1
  for (int i = 0; i < int(p.label.count) && !inside; i++)
    inside = near(p.label.boxes[i], {float(at.x), float(at.y), 1, 1}, p);
  return {float(inside), float(inside), float(inside), 1};
}
