//!tfcap 1
//!stage invert
//!about The negative: 1 - r, 1 - g and 1 - b.
//!example invert
//!opaque

__device__ Color invert(Color c, Place, Params) { return with_alpha(1 - c, c); }
