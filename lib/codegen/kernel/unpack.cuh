// From a frame's samples to the colours that stages see.
namespace tfcap {

// Along an axis with half as many chroma samples as pixels: the two samples around a pixel. Which
// they are does not depend on the siting, so the compiler sees neighbours share them.
struct Between {
  int own, other;
  float share; // The other's.

  // Of four pixels that are all inside the picture, only the outer two can lack a neighbour. The
  // inner two take each other's sample, spelt as `own` is, or the compiler would read it twice.
  TFCAP_INLINE Between(int at, int size, float site, bool in_fours)
      : own(unsigned(at) >> 1), share(0.5f * (at & 1 ? 1 - site : site)) {
    other = in_fours && (at + 1) & 2 ? unsigned(at ^ 3) >> 1
            : at & 1                 ? min(own + 1, (size - 1) >> 1)
                                     : max(own - 1, 0);
  }
};

template <class F, class C>
TFCAP_INLINE float upsample(const Surface &s, Access access, int x, int y) {
  const Between across(x, s.width, s.site_x, access == ACCESS_WORDS),
      down(y, s.height, s.site_y, false);
  // Down comes first, while there are half as many columns.
  auto in_column = [&](int column) {
    if (F::sub_y == 1) return F::template read<C>(s, access, column, y);
    const float step = F::template read_raised<C>(s, access, column, down.other) -
                       F::template read_raised<C>(s, access, column, down.own);
    return F::template read<C>(s, access, column, down.own) + step * down.share;
  };
  return F::sub_x == 1 ? in_column(x)
                       : lerp(in_column(across.own), in_column(across.other), across.share);
}

template <class F> TFCAP_INLINE Color unpack(const Surface &s, Access access, int x, int y) {
  typedef typename F::C0 C0;
  typedef typename F::C1 C1;
  typedef typename F::C2 C2;
  typedef typename F::C3 C3;
  float c0, c1 = 0, c2 = 0, alpha = F::most;
  if constexpr (F::one_word) {
    unsigned word =
        access == ACCESS_ANY ? load<unsigned>(C0::row(s, y) + 4 * x, access) : C0::word(s, x, y);
    if (F::full_rgb)
      return {share_of(word, C0::offset), share_of(word, C1::offset), share_of(word, C2::offset),
              F::alpha ? share_of(word, C3::offset) : 1};
    c0 = byte_of(word, C0::offset), c1 = byte_of(word, C1::offset);
    c2 = byte_of(word, C2::offset), alpha = byte_of(word, C3::offset);
  } else {
    c0 = F::template read<C0>(s, access, x, y);
    if constexpr (C1::present)
      c1 = upsample<F, C1>(s, access, x, y), c2 = upsample<F, C2>(s, access, x, y);
    if constexpr (F::alpha) alpha = F::template read<C3>(s, access, x, y);
  }
  const auto &m = s.matrix;
  alpha = F::alpha ? alpha * (1.0f / F::most) : 1;
  float first = m[0][0] * c0 + m[0][3];
  if (F::yuv)
    return {first + m[0][2] * c2, first + m[1][1] * c1 + m[1][2] * c2, first + m[2][1] * c1, alpha};
  if (!C1::present) return {first, first, first, alpha};
  return {first, m[1][1] * c1 + m[1][3], m[2][2] * c2 + m[2][3], alpha};
}

// On the planes as they are, a colour holds Y', Cb and Cr, and each plane fills in its part.

template <class F> TFCAP_INLINE Color unpack_luma(const Surface &s, Access access, int x, int y) {
  return {s.matrix[0][0] * F::template read<typename F::C0>(s, access, x, y) + s.matrix[0][3], 0, 0,
          1};
}

template <class F> TFCAP_INLINE Color unpack_chroma(const Surface &s, Access access, int x, int y) {
  return {0, s.matrix[1][1] * F::template read<typename F::C1>(s, access, x, y),
          s.matrix[2][2] * F::template read<typename F::C2>(s, access, x, y), 1};
}

} // namespace tfcap
