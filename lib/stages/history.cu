//!tfcap 1
//!stage history
//!about A batch of its input's latest frames, from the oldest to the present one. The first frame stands
//!about in for those before it, and so does the first after a flush, a discontinuity, new caps or a new
//!about graph. It keeps (count - 1) * step frames as floats, so scale first.
//!example scale(80, 45) | history(4, step=2) | grid(2)
//!inputs previous in
//!param int count in [1, 1024]  # Of items.
//!param int step = 1 in [1, 1024]  # Frames from one item to the next.
//!require (count - 1) * step <= 1024, 'it can look back by at most 1024 frames'
//!batch count
//!let int delay = (count - 1 - batch.item) * step
//!opaque

__device__ Color history(Color c, Place, Params) { return c; }
