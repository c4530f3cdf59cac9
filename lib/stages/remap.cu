//!tfcap 1
//!stage remap
//!about Each pixel of `map` says where to read `in`: r is the column and g the row, with whole
//!about numbers on pixels as in OpenCV. It is bilinear, and the result has the size of `map`.
//!example remap(in, pixel{ c.r = x + 4 * sinf(y / 5.0f); c.g = y; })
//!kind sample
//!inputs in, map
//!param enum border = edge in [edge, fill]  # What lies outside the input: its edge, or `fill`.
//!param color fill = 0x000000  # With `border=fill`.
//!param bool weigh_alpha = true  # Each colour counts by its alpha, so that transparent pixels leave no fringe.
//!let int inner_height = in.height
//!size map.width, map.height
//!weigh_alpha weigh_alpha

__device__ Color remap(Input in, Input map, Place at, Params p) {
  Color from = map(at.x, at.y);
  const float x = from.r + 0.5f, y = from.g + 0.5f;
  const bool inside = (x >= 0) & (y >= 0) & (x <= in.width) & (y <= p.inner_height);
  return inside | (p.border == border_edge) ? in.at(x, at.in_field(y)) : p.fill;
}
