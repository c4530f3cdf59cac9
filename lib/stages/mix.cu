//!tfcap 1
//!stage mix
//!about a + amount (b - a), for every channel.
//!example mix(in, flip, amount=0.4)
//!inputs a, b
//!param float amount = 0.5 in [-100, 100]  # 0 gives `a` and 1 gives `b`; beyond those it extrapolates.
//!linear
//!opaque

__device__ Color mix(Color a, Color b, Place, Params p) { return lerp(a, b, p.amount); }
