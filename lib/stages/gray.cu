//!tfcap 1
//!stage gray
//!about Sets r, g and b to the luma of BT.709: 0.2126 r + 0.7152 g + 0.0722 b.
//!example gray
//!opaque

__device__ Color gray(Color c, Place, Params) { return {luma(c), luma(c), luma(c), c.a}; }
