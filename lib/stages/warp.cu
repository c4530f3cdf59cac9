//!tfcap 1
//!stage warp
//!about A perspective or affine transform, bilinear. The matrix takes a place (x, y, 1) in the input
//!about to its place in the result, with pixel centres at half integers.
//!example warp([1, 0.3, 0, 0, 1, 0, 0, 0.004, 1], border=fill)
//!kind sample
//!param float[9] matrix = [1, 0, 0, 0, 1, 0, 0, 0, 1]  # Row by row.
//!param int width = 0 in [0, 16384]  # Of the result; 0 keeps the input's.
//!param int height = 0 in [0, 16384]  # Of the result; 0 keeps the input's.
//!param enum border = edge in [edge, fill]  # What lies outside the input: its edge, or `fill`.
//!param color fill = 0x000000  # With `border=fill`.
//!param bool weigh_alpha = true  # Each colour counts by its alpha, so that transparent pixels leave no fringe.
//!let int inner_height = in.height
//!size width ? width : in.width, height ? height : in.height
//!moves matrix
//!weigh_alpha weigh_alpha

// Row `i` of the adjugate, which is the inverse up to a factor that the division removes.
__device__ float inverse_row(const float (&m)[9], int i, float x, float y) {
  int j = (i + 1) % 3, k = (i + 2) % 3;
  return (m[3 + j] * m[6 + k] - m[3 + k] * m[6 + j]) * x + (m[6 + j] * m[k] - m[6 + k] * m[j]) * y +
         (m[j] * m[3 + k] - m[k] * m[3 + j]);
}

__device__ Color warp(Input in, Place at, const Params &p) {
  const float u = at.x + 0.5f, v = at.row() + 0.5f, w = inverse_row(p.matrix, 2, u, v);
  // One step of Newton's method makes each quotient as exact as a division would.
  const float inverse = tfcap::quick_inverse(w);
  auto divided = [=](float above) {
    const float near = above * inverse;
    return isfinite(near) ? fmaf(fmaf(-near, w, above), inverse, near) : near;
  };
  const float x = divided(inverse_row(p.matrix, 0, u, v)),
              y = divided(inverse_row(p.matrix, 1, u, v));
  const Color c = in.between(x, at.in_field(y));
  const bool inside = (x >= 0) & (y >= 0) & (x <= in.width) & (y <= p.inner_height);
  return inside | (p.border == border_edge) ? c : p.fill;
}
