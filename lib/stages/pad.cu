//!tfcap 1
//!stage pad
//!about Adds a border.
//!example pad(16, 4, 16, 4, fill=0x203050)
//!kind sample
//!planes
//!param int left = 0 in [0, 16384]  # In pixels.
//!param int top = 0 in [0, 16384]  # In pixels.
//!param int right = 0 in [0, 16384]  # In pixels.
//!param int bottom = 0 in [0, 16384]  # In pixels.
//!param color fill = 0x000000  # Of the border.
//!let int inner_width = in.width
//!let int inner_height = in.height
//!size left + in.width + right, top + in.height + bottom
//!moves [1, 0, left, 0, 1, top]

__device__ Color pad(Input in, Place at, const Params &p) {
  int x = at.x * at.step_x - p.left, y = at.row() * at.step_y - p.top;
  // At a height such as 486, the bottom field has an extra row of chroma. That row counts as
  // border only if the row above it does.
  const int within = at.fields == 1 ? y : min(y, (at.rows - 1) * at.step_y - p.top);
  if (x <= -at.step_x || y <= -at.step_y || x >= p.inner_width || within >= p.inner_height)
    return p.fill;
  if (at.fields == 1 && p.left % at.step_x == 0 && p.top % at.step_y == 0)
    return in.fetch(unsigned(x) / at.step_x, unsigned(y) / at.step_y);
  return in.at(float(x) / at.step_x + 0.5f, at.in_field(float(y) / at.step_y + 0.5f));
}
