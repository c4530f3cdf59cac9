//!tfcap 1
//!stage mask
//!about `a` where `m` is black and `b` where it is white: a + t (b - a), where t is the luma of `m`,
//!about held to 0 to 1.
//!example mask(in, blur(4), pixel{ c.r = c.g = c.b = x > width / 2; })
//!inputs a, b, m
//!gate m
//!opaque

__device__ bool shows(Color m, Place, Params) { return luma(m) > 0; }

__device__ Color mask(Color a, Color b, Color m, Place, Params) {
  float t = clamp(luma(m), 0.0f, 1.0f);
  return a * (1 - t) + b * t;
}
