//!tfcap 1
//!stage halved
//!inputs a, b
//!linear

__device__ Color halved(Color a, Color b, Place, Params) { return (a + b) / 2; }
