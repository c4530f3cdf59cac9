//!tfcap 1
//!stage pixel
//!about Runs the C statements in its braces on each pixel, as in `pixel{ c.r = 1 - c.r; }`. They
//!about change `c`, which has the floats `r`, `g`, `b` and `a`, and can read the ints `x`, `y`,
//!about `width`, `height` and `frame`, and `time` in seconds.
//!example pixel{ c.r = 1 - c.r; }

__device__ void statements(Color &c, const int x, const int y, const int width, const int height,
                           const int frame, const double time) {
  STATEMENTS;
}

__device__ Color pixel(Color c, Place at, Params) {
  statements(c, at.x, at.y, at.width, at.height, at.frame, at.time);
  return c;
}
