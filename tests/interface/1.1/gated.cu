//!tfcap 1
//!stage gated
//!kind sample
//!gate in

__device__ bool shows(Input, Place at, Params) { return at.x > 3; }

__device__ Color gated(Input in, Place at, Params) { return in.between(at.x + 0.5f, at.y + 0.5f); }
