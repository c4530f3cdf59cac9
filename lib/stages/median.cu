//!tfcap 1
//!stage median
//!about The median of each channel over a square of 2 radius + 1 pixels a side.
//!example median(2)
//!kind sample
//!param int radius = 1 in [0, 7] structural  # 1 is 3x3.
//!reach radius
//!opaque

template <class T> __device__ void order(T &low, T &high) {
  T least = min(low, high);
  high = max(low, high), low = least;
}

__device__ Color middle(Color x, Color y, Color z) { return max(min(x, y), min(max(x, y), z)); }

// Each row is sorted by itself, so that the pixels above and below can share that work.
__device__ Color median_of_nine(Input in, Place at) {
  Color low[3], mid[3], high[3];
#pragma unroll
  for (int i = 0; i < 3; i++) {
    low[i] = in(at.x - 1, at.y + i - 1), mid[i] = in(at.x, at.y + i - 1),
    high[i] = in(at.x + 1, at.y + i - 1);
    order(low[i], mid[i]), order(mid[i], high[i]), order(low[i], mid[i]);
  }
  return middle(max(max(low[0], low[1]), low[2]), middle(mid[0], mid[1], mid[2]),
                min(min(high[0], high[1]), high[2]));
}

constexpr int radius = Params::radius, side = 2 * radius + 1, count = side * side;

// In any set of half the values plus two, neither the least nor the greatest is the median. So drop
// those two and take in one more, until one is left.
template <class Tap> __device__ float by_forgetting(Tap tap) {
  constexpr int held = count / 2 + 2;
  float values[held];
#pragma unroll
  for (int i = 0; i < held - 1; i++) values[i] = tap(i);
#pragma unroll
  for (int first = 0; first < held - 2; first++) {
    values[held - 1] = tap(held - 1 + first);
    // With each pair in order, the least is among the lower halves and the greatest among the upper.
    const int pairs = (held - first) / 2;
#pragma unroll
    for (int i = 0; i < pairs; i++) order(values[first + i], values[held - 1 - i]);
#pragma unroll
    for (int i = first + 1; i < held - pairs; i++) order(values[first], values[i]);
#pragma unroll
    for (int i = first + pairs; i < held - 1; i++) order(values[i], values[held - 1]);
  }
  return values[held - 2];
}

// A float's place in the order of all floats.
__device__ int rank_of(float value) {
  const int bits = __float_as_int(value);
  return bits < 0 ? bits ^ 0x7fffffff : bits;
}

// Halves the range that holds the median, and shrinks it to values that occur, until one is left.
// Values of very different sizes would need many rounds, so later rounds halve the number of floats
// in the range instead.
template <class Each> __device__ float by_bisection(Each each) {
  float low = __int_as_float(0x7fffffff), high = low;
  each([&](float value) { low = fminf(low, value), high = fmaxf(high, value); });
  for (int round = 0; low < high; round++) {
    float pivot = 0.5f * low + 0.5f * high;
    if (round > 10 || !(pivot < high))
      pivot = __int_as_float(rank_of(__int_as_float((rank_of(low) >> 1) + (rank_of(high) >> 1))));
    pivot = pivot >= low && pivot < high ? pivot : low;
    float below = low, above = high, at_most = 0;
    each([&](float value) {
      if (value <= pivot)
        below = fmaxf(below, value), at_most += 1;
      else
        above = fminf(above, value);
    });
    if (at_most > count / 2) high = below;
    if (at_most <= count / 2) low = above;
    if (at_most == count / 2 + 1) return below;
    if (at_most == count / 2) return above;
  }
  return low;
}

template <float Color::*channel> __device__ float median_of(Input in, Place at) {
  if constexpr (radius == 2)
    return by_forgetting(
        [&](int i) { return in(at.x + i % side - radius, at.y + i / side - radius).*channel; });
  return by_bisection([&](auto visit) {
#pragma unroll 1
    for (int dy = -radius; dy <= radius; dy++)
#pragma unroll
      for (int dx = -radius; dx <= radius; dx++) visit(in(at.x + dx, at.y + dy).*channel);
  });
}

__device__ Color median(Input in, Place at, Params) {
  if constexpr (radius == 0) return in(at.x, at.y);
  if constexpr (radius == 1) return median_of_nine(in, at);
  return {median_of<&Color::r>(in, at), median_of<&Color::g>(in, at), median_of<&Color::b>(in, at),
          median_of<&Color::a>(in, at)};
}
