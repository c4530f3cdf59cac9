//!tfcap 1
//!stage same
//!kind separable

struct Taps {
  int first, last;
  __device__ Taps(int axis, int, Place at, const Params &)
      : first(axis ? at.y : at.x), last(first + 1) {}
  __device__ float weight(int tap) const { return tap == first ? 3 : 0; }
};

__device__ Color same(Color c, Place, Params) { return c; }
