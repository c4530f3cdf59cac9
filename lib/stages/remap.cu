//!tfcap 1
//!stage remap
//!about Each pixel of `map` says where to read `in`: r is the column and g the row, with whole
//!about numbers on pixels as in OpenCV. It is bilinear, and the result has the size of `map`.
//!example remap(in, pixel{ c.r = x + 4 * sinf(y / 5.0f); c.g = y; })
//!kind sample
//!inputs in, map
//!size map.width, map.height
//!opaque

__device__ Color remap(Input in, Input map, Place at, Params) {
  Color from = map(at.x, at.y);
  return in.at(from.r + 0.5f, at.in_field(from.g + 0.5f));
}
