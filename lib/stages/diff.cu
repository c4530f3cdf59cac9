//!tfcap 1
//!stage diff
//!about The absolute difference of r, g and b, with the alpha of `a`.
//!example diff(in, blur(3))
//!inputs a, b
//!opaque

__device__ Color diff(Color a, Color b, Place, Params) { return with_alpha(max(a - b, b - a), a); }
