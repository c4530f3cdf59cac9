//!tfcap 1
//!stage user_bilateral
//!about A 5x5 bilateral filter, written as a user would write it and not tuned in any way.
//!kind sample
//!param float space = 2 in [0.1, 10]  # The standard deviation of distances, in pixels.
//!param float range = 0.1 in [0.001, 1]  # That of differences in colour.
//!reach 2

__device__ Color user_bilateral(Input in, Place at, Params p) {
  Color centre = in(at.x, at.y), sum = {};
  float total = 0, by_space = -0.5f / (p.space * p.space), by_range = -0.5f / (p.range * p.range);
  for (int j = -2; j <= 2; j++)
    for (int i = -2; i <= 2; i++) {
      Color c = in(at.x + i, at.y + j), d = c - centre;
      float weight =
          expf((i * i + j * j) * by_space + (d.r * d.r + d.g * d.g + d.b * d.b) * by_range);
      sum += c * weight;
      total += weight;
    }
  return with_alpha(sum / total, centre);
}
