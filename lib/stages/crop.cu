//!tfcap 1
//!stage crop
//!about Cuts out a rectangle. It has to start out inside the picture; moved past the edge while
//!about playing, it repeats the edge.
//!example crop(70, 5, 80, 60)
//!kind separable
//!planes
//!linear
//!param int x in [0, 16383]  # Of its left column.
//!param int y in [0, 16383]  # Of its top row.
//!param int width in [1, 16384]  # Of the result.
//!param int height in [1, 16384]  # Of the result.
//!require x + width <= in.width && y + height <= in.height, 'the rectangle is not inside the picture'
//!size width, height
//!moves [1, 0, -x, 0, 1, -y]
//!reach 0
//!opaque

struct Taps : tfcap::Shifted {
  __device__ Taps(int axis, int, Place at, const Params &p)
      : Shifted(axis, at,
                axis ? 4 * at.row() + 4 / at.step_y * p.y : 4 * at.x + 4 / at.step_x * p.x) {}
};

__device__ Color crop(Color c, Place, Params) { return c; }
