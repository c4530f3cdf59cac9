//!tfcap 1
//!stage shift
//!kind sample
//!planes
//!param int by in [0, 9]
//!size in.width - by, in.height
//!moves [1, 0, -by, 0, 1, 0]
//!reach 1
//!skip by == 0

__device__ Color shift(Input in, Place at, Params p) {
  const int x = at.x + p.by / at.step_x;
  const Color sampled = in.at(x + 0.5f, at.in_field(at.row() + 0.5f));
  return (sampled + in(x, at.y) + in.fetch(x, at.y)) / (2 + at.fields * at.step_y + at.field) *
         (at.rows / in.height);
}
