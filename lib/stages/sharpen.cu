//!tfcap 1
//!stage sharpen
//!about An unsharp mask: c + amount (c - blur(sigma)), for r, g and b. For a wider blur, use `mix`
//!about with a negative amount.
//!example sharpen(3)
//!kind separable
//!center
//!linear
//!param float amount = 1 in [0, 100]  # 0 leaves the picture as it is.
//!param float sigma = 1 in [0, 4]  # As for `blur`.
//!param bool weigh_alpha = true  # Each colour counts by its alpha, so that transparent pixels leave no fringe.
//!reach ceil(3 * sigma)
//!opaque
//!weigh_alpha weigh_alpha

struct Taps : tfcap::GaussianTaps {
  __device__ Taps(int axis, int, Place at, const Params &p)
      : GaussianTaps(axis ? at.y : at.x, p.sigma) {}
};

__device__ Color sharpen(Color soft, Color c, Place, Params p) {
  return with_alpha(c + p.amount * (c - soft), c);
}
