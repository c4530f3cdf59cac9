// What a separable stage is given: the mean of its input under the weights of two sets of Taps.
namespace tfcap {

// The plain way, for one pixel.
template <class Taps, class In, class Params>
TFCAP_INLINE Color filtered(const In &in, Place at, const Params &p) {
  const Taps across(0, in.width, at, p), down(1, in.height, at, p);
  if (across.last < across.first || down.last < down.first) return {};
  Color sum = {};
  float total = 0;
#pragma unroll 1
  for (int y = down.first; y <= down.last; y++) {
    Color row = {};
    float row_total = 0;
#pragma unroll 1
    for (int x = across.first; x <= across.last; x++) {
      const float weight = across.weight(x);
      row += in(x, y) * weight;
      row_total += weight;
    }
    const float weight = down.weight(y);
    sum += row * weight;
    total += row_total * weight;
  }
  return sum * (1 / total);
}

} // namespace tfcap
