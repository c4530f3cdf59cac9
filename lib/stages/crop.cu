//!tfcap 1
//!stage crop
//!about Cuts out a rectangle. It has to start out inside the picture; moved past the edge while
//!about playing, it repeats the edge.
//!example crop(70, 5, 80, 60)
//!kind sample
//!planes
//!param int x in [0, 16383]  # Of its left column.
//!param int y in [0, 16383]  # Of its top row.
//!param int width in [1, 16384]  # Of the result.
//!param int height in [1, 16384]  # Of the result.
//!require x + width <= in.width && y + height <= in.height, 'the rectangle is not inside the picture'
//!size width, height
//!moves [1, 0, -x, 0, 1, -y]
//!reach 0
//!opaque

__device__ Color crop(Input in, Place at, Params p) {
  return in.at(at.x + 0.5f + float(p.x) / at.step_x,
               at.in_field(at.row() + 0.5f + float(p.y) / at.step_y));
}
