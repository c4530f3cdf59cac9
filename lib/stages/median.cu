//!tfcap 1
//!stage median
//!about The median of each channel over a square of 2 radius + 1 pixels a side.
//!example median(2)
//!kind sample
//!param int radius = 1 in [0, 7] structural  # 1 is 3x3.
//!reach radius
//!opaque

__device__ void order(Color &low, Color &high) {
  Color least = min(low, high);
  high = max(low, high), low = least;
}

__device__ Color middle(Color x, Color y, Color z) { return max(min(x, y), min(max(x, y), z)); }

// Each column is sorted by itself, which neighbours can share.
__device__ Color median_of_nine(Input in, Place at) {
  Color low[3], mid[3], high[3];
#pragma unroll
  for (int i = 0; i < 3; i++) {
    low[i] = in(at.x + i - 1, at.y - 1), mid[i] = in(at.x + i - 1, at.y),
    high[i] = in(at.x + i - 1, at.y + 1);
    order(low[i], mid[i]), order(mid[i], high[i]), order(low[i], mid[i]);
  }
  return middle(max(max(low[0], low[1]), low[2]), middle(mid[0], mid[1], mid[2]),
                min(min(high[0], high[1]), high[2]));
}

// Of any half of the values plus two, neither the least nor the greatest is the median. So drop
// those two and take in one more, until one is left.
__device__ Color median(Input in, Place at, Params) {
  constexpr int radius = Params::radius, side = 2 * radius + 1, count = side * side,
                held = count / 2 + 2;
  constexpr int unrolled = radius <= 2 ? 32 : 1;
  auto tap = [&](int i) { return in(at.x + i % side - radius, at.y + i / side - radius); };
  if (radius == 0) return tap(0);
  if (radius == 1) return median_of_nine(in, at);
  Color values[held];
#pragma unroll unrolled
  for (int i = 0; i < held - 1; i++) values[i] = tap(i);
#pragma unroll unrolled
  for (int first = 0; first < held - 2; first++) {
    values[held - 1] = tap(held - 1 + first);
#pragma unroll unrolled
    for (int i = first + 1; i < held; i++) order(values[first], values[i]);
#pragma unroll unrolled
    for (int i = first + 1; i < held - 1; i++) order(values[i], values[held - 1]);
  }
  return values[held - 2];
}
