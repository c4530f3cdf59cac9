//!tfcap 1
//!stage sharpen
//!about An unsharp mask: c + amount (c - blur(sigma)), for r, g and b. For a wider blur, use `mix`
//!about with a negative amount.
//!example sharpen(3)
//!kind sample
//!param float amount = 1 in [0, 100]  # 0 leaves the picture as it is.
//!param float sigma = 1 in [0, 4]  # As for `blur`.
//!reach ceil(3 * sigma)
//!opaque

__device__ Color sharpen(Input in, Place at, Params p) {
  Gaussian gaussian(p.sigma);
  Color soft = gaussian.average(
      [&](int dy) { return gaussian.average([&](int dx) { return in(at.x + dx, at.y + dy); }); });
  Color c = in(at.x, at.y);
  return with_alpha(c + p.amount * (c - soft), c);
}
