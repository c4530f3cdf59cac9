// From a frame's samples to the colours that stages see.
namespace tfcap {

template <class F, class C> TFCAP_INLINE float upsample(const Surface &s, int x, int y) {
  Taps across(x, 1, 0, F::sub_x, s.site_x), down(y, 1, 0, F::sub_y, s.site_y);
  int left = max(across.first, 0), right = min(across.first + 1, subsampled(s.width, F::sub_x) - 1);
  auto row = [&](int at) {
    float first = F::template read<C>(s, left, at);
    if (F::sub_x == 1) return first;
    return first + (F::template read<C>(s, right, at) - first) * across.fraction;
  };
  float top = row(max(down.first, 0));
  if (F::sub_y == 1) return top;
  return top + (row(min(down.first + 1, subsampled(s.height, F::sub_y) - 1)) - top) * down.fraction;
}

template <class F> TFCAP_INLINE Color unpack(const Surface &s, int x, int y) {
  typedef typename F::C0 C0;
  typedef typename F::C1 C1;
  typedef typename F::C2 C2;
  typedef typename F::C3 C3;
  float c0, c1 = 0, c2 = 0, alpha = F::most;
  if constexpr (F::one_word) {
    unsigned word = load<unsigned>(C0::row(s, y) + 4 * x);
    c0 = float(word >> 8 * C0::offset & 255), c1 = float(word >> 8 * C1::offset & 255);
    c2 = float(word >> 8 * C2::offset & 255), alpha = float(word >> 8 * C3::offset & 255);
  } else {
    c0 = F::template read<C0>(s, x, y);
    if constexpr (C1::present) c1 = upsample<F, C1>(s, x, y), c2 = upsample<F, C2>(s, x, y);
    if constexpr (F::alpha) alpha = F::template read<C3>(s, x, y);
  }
  const auto &m = s.matrix;
  alpha = F::alpha ? alpha * (1.0f / F::most) : 1;
  if (F::yuv)
    return {apply(m[0], c0, c1, c2), apply(m[1], c0, c1, c2), apply(m[2], c0, c1, c2), alpha};
  float first = m[0][0] * c0 + m[0][3];
  if (!C1::present) return {first, first, first, alpha};
  return {first, m[1][1] * c1 + m[1][3], m[2][2] * c2 + m[2][3], alpha};
}

// On the planes as they are, a colour holds Y', Cb and Cr, and each plane fills in its part.

template <class F> TFCAP_INLINE Color unpack_luma(const Surface &s, int x, int y) {
  return {s.matrix[0][0] * F::template read<typename F::C0>(s, x, y) + s.matrix[0][3], 0, 0, 1};
}

template <class F> TFCAP_INLINE Color unpack_chroma(const Surface &s, int x, int y) {
  return {0, s.matrix[1][1] * F::template read<typename F::C1>(s, x, y) + s.matrix[1][3],
          s.matrix[2][2] * F::template read<typename F::C2>(s, x, y) + s.matrix[2][3], 1};
}

} // namespace tfcap
