//!tfcap 1
//!stage overlay
//!about Lays `b` over `a`, by the alpha of `b` times the opacity (Porter and Duff's over, on straight
//!about alpha). `b` may have any size, and reach past the edges.
//!example overlay(in, scale(64, 36), x=8, y=8, opacity=0.8)
//!kind sample
//!inputs a, b
//!param int x = 0 in [-16384, 16384]  # Of the left column of `b`.
//!param int y = 0 in [-16384, 16384]  # Of its top row.
//!param float opacity = 1 in [0, 1]  # 0 hides it.
//!let int rows = b.height

__device__ Color overlay(Input a, Input b, Place at, Params p) {
  Color under = a(at.x, at.y);
  int x = at.x - p.x, y = at.row() - p.y;
  if (x < 0 || y < 0 || x >= b.width || y >= p.rows) return under;
  Color over = b.at(x + 0.5f, at.in_field(y + 0.5f));
  float cover = over.a * p.opacity, alpha = cover + under.a * (1 - cover);
  Color c = lerp(under, over, alpha > 0 ? cover / alpha : 0);
  return {c.r, c.g, c.b, alpha};
}
