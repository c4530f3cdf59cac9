//!tfcap 1
//!stage blur
//!about Gaussian blur. Along each axis in turn, the weights are exp(-d² / (2 sigma²)) out to
//!about d = ceil(3 sigma), scaled to sum to 1.
//!kind sample
//!passes 2
//!param float sigma = 1 in [0, 256]  # The standard deviation, in pixels.

__device__ Color blur(Input in, Place at, Params p) {
  int radius = int(ceilf(3 * p.sigma)), dx = at.pass == 0, dy = at.pass == 1;
  float falloff = radius ? -0.5f / fmaxf(p.sigma * p.sigma, 1e-6f) : 0, total = 0;
  Color sum = {};
  for (int d = -radius; d <= radius; d++) {
    float weight = __expf(falloff * float(d * d));
    sum += in(at.x + d * dx, at.y + d * dy) * weight;
    total += weight;
  }
  return sum / total;
}
