//!tfcap 1
//!stage rotate
//!about Turns the picture about its centre, into the smallest picture that holds it. Right angles
//!about move pixels exactly, and other angles are bilinear. For an angle that changes while playing,
//!about use `warp`. Pixels that are not square are turned as they are shown.
//!example rotate(15, fill=0xffffff)
//!kind sample
//!planes
//!param float angle = 90 in [-360, 360]  # In degrees, clockwise.
//!param color fill = 0x000000  # Of the corners.
//!param bool weigh_alpha = true  # Each colour counts by its alpha, so that transparent pixels leave no fringe.
//!let float cosine = cos(angle)
//!let float sine = sin(angle)
//!let float aspect = cosine * sine == 0 ? 1 : in.aspect
//!let float sine_x = sine / aspect
//!let float sine_y = sine * aspect
//!let int inner_width = in.width
//!let int inner_height = in.height
//!let int width = ceil(abs(cosine) * in.width + abs(sine_x) * in.height - 1e-6)
//!let int height = ceil(abs(sine_y) * in.width + abs(cosine) * in.height - 1e-6)
//!size width, height
//!moves [cosine, -sine_x, (width - cosine * in.width + sine_x * in.height) / 2, sine_y, cosine, (height - sine_y * in.width - cosine * in.height) / 2]
//!weigh_alpha weigh_alpha && cosine * sine != 0

__device__ Color rotate(Input in, Place at, const Params &p) {
  float dx = (at.x + 0.5f) * at.step_x - 0.5f * p.width;
  float dy = (at.row() + 0.5f) * at.step_y - 0.5f * p.height;
  float x = p.cosine * dx + p.sine_x * dy + 0.5f * p.inner_width;
  float y = p.cosine * dy - p.sine_y * dx + 0.5f * p.inner_height;
  bool outside = x < 0 || y < 0 || x > p.inner_width || y > p.inner_height;
  if (outside && p.cosine * p.sine != 0) return p.fill;
  return in.at(x / at.step_x, at.in_field(y / at.step_y));
}
