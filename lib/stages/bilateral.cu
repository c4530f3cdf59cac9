//!tfcap 1
//!stage bilateral
//!about Smooths r, g and b, and keeps edges. Each pixel becomes a mean of those within `radius` of it. Their
//!about weights are a Gaussian of their distance times a Gaussian of |Δr| + |Δg| + |Δb|. This is OpenCV's
//!about bilateralFilter on three channels, with d = 2 radius + 1 and BORDER_REPLICATE. For 8 bits, its
//!about sigmaColor is 255 times `sigma_color`.
//!example bilateral(4, sigma_color=0.5)
//!kind sample
//!param int radius = 2 in [0, 8] structural  # Of the disc, in pixels.
//!param float sigma_color = 0.15 in [0.0001, 1000]  # Differences well above this are kept as edges.
//!param float sigma_space = 3 in [0.01, 1000]  # In pixels.
//!reach radius
//!opaque

__device__ Color bilateral(Input in, Place at, Params p) {
  constexpr int radius = Params::radius;
  // The weights are powers of 2, so that both Gaussians take one instruction together.
  const float by_color = -0.72134752f * tfcap::quick_inverse(p.sigma_color * p.sigma_color);
  const float by_space = -0.72134752f * tfcap::quick_inverse(p.sigma_space * p.sigma_space);
  const Color own = in(at.x, at.y);
  Color sum = {};
  float total = 1;
  // Whole rows are unrolled as far as the code stays short.
  constexpr int rows_at_once = radius <= 4 ? 2 * radius + 1 : 1;
#pragma unroll rows_at_once
  for (int dy = -radius; dy <= radius; dy++) {
#pragma unroll
    for (int dx = -radius; dx <= radius; dx++) {
      const int square = dx * dx + dy * dy;
      if (square == 0 || square > radius * radius) continue;
      const Color d = in(at.x + dx, at.y + dy) - own;
      const float apart = fabsf(d.r) + fabsf(d.g) + fabsf(d.b);
      const float weight = tfcap::quick_exp2(apart * apart * by_color + float(square) * by_space);
      sum += d * weight;
      total += weight;
    }
  }
  return with_alpha(own + sum * tfcap::quick_inverse(total), own);
}
