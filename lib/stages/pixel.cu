//!tfcap 1
//!stage pixel
//!about Runs the C statements in its braces on each pixel, as in `pixel{ c.r = 1 - c.r; }`. They
//!about change `c`, which has the floats `r`, `g`, `b` and `a`, and can read the ints `x`, `y`,
//!about `width`, `height` and `frame`, and `time` in seconds. Named arguments, as in
//!about `pixel(gain=2){ c.r *= gain; }`, are live parameters that the statements can read.
//!example pixel{ c.r = 1 - c.r; }

__device__ void statements(Color &c, const int x, const int y, const int width, const int height,
                           const int frame, const double time, const Params &tfcap_params) {
  STATEMENTS;
}

__device__ Color pixel(Color c, Place at, const Params &p) {
  statements(c, at.x, at.y, at.width, at.height, at.frame, at.time, p);
  return c;
}
