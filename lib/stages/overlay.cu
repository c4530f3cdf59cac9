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
//!reach 0
//!gate b

// What lies over a pixel, with the opacity in its alpha. Outside `b`, the alpha is 0.
__device__ Color over_at(Input b, Place at, Params p) {
  const int x = at.x - p.x, y = at.row() - p.y;
  if (unsigned(x) >= unsigned(b.width) || unsigned(y) >= unsigned(p.rows)) return {};
  const Color over = at.fields == 1 ? b.fetch(x, y) : b.at(x + 0.5f, at.in_field(y + 0.5f));
  return {over.r, over.g, over.b, over.a * p.opacity};
}

__device__ bool shows(Input b, Place at, Params p) { return over_at(b, at, p).a != 0; }

__device__ Color overlay(Input a, Input b, Place at, Params p) {
  const Color under = a(at.x, at.y), over = over_at(b, at, p);
  if (over.a == 0) return under;
  const float alpha = over.a + under.a * (1 - over.a);
  const Color c = lerp(under, over, alpha > 0 ? over.a * tfcap::quick_inverse(alpha) : 0);
  return {c.r, c.g, c.b, alpha};
}
