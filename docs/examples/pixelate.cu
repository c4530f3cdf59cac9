//!tfcap 1
//!stage pixelate
//!about Fills each square with the colour at its centre.
//!example pixelate(10)
//!kind sample
//!param int side = 8 in [1, 1024]  # Of a square, in pixels.

__device__ Color pixelate(Input in, Place at, Params p) {
  int left = at.x / p.side * p.side, top = at.row() / p.side * p.side;
  return in.at(left + 0.5f * p.side, at.in_field(top + 0.5f * p.side));
}
