//!tfcap 1
//!stage previous
//!about Its input as it was in the frame before. On the first frame, and after a flush, a
//!about discontinuity, new caps or a new graph, it is the input itself. A statement can feed its own
//!about result back with it, as in `acc = mix(in, previous(acc), 0.8)`.
//!example diff(in, previous(in))
//!inputs previous in
//!opaque

__device__ Color previous(Color c, Place, Params) { return c; }
