// From a frame's samples to the colours that stages see.
namespace tfcap {

// Makes a colour from code values. The neutral code has already been taken off those of chroma.
template <class F> TFCAP_INLINE Color decode(const Surface &s, Color codes) {
  const auto &m = s.matrix;
  const float first = m[0][0] * codes.r + m[0][3];
  const float alpha = F::alpha ? codes.a * (1.0f / F::C3::most) : 1;
  if (F::full_bytes) return with_alpha(codes * (1.0f / 255), {0, 0, 0, alpha});
  if (F::yuv)
    return {first + m[0][2] * codes.b, first + m[1][1] * codes.g + m[1][2] * codes.b,
            first + m[2][1] * codes.g, alpha};
  if (!F::C1::present) return {first, first, first, alpha};
  return {first, m[1][1] * codes.g + m[1][3], m[2][2] * codes.b + m[2][3], alpha};
}

// Along an axis with half as many chroma samples as pixels, the weights of three samples in a place
// between two pixels. Each pixel interpolates its chroma, so the two pixels may touch three samples
// between them.
struct ChromaTaps {
  int at[3];
  float weights[3];

  TFCAP_INLINE ChromaTaps(Pair pixels, int size, float site, bool on_even_pixels) {
    const int odd = pixels.first & 1, last = (size - 1) >> 1;
    const int first = (pixels.first - !on_even_pixels) >> 1;
    const float start = on_even_pixels ? (odd ? 0.5f : 0) : (odd ? 0.5f : 1) - 0.5f * site;
    weights[2] = on_even_pixels ? 0 : pixels.share * fmaxf(start - 0.5f, 0.0f);
    weights[1] = start + 0.5f * pixels.share - 2 * weights[2];
    weights[0] = 1 - weights[1] - weights[2];
    at[0] = max(first, 0), at[1] = min(first + 1, last), at[2] = min(first + 2, last);
  }

  // Likewise across 4:1:1, whose first sample is `site` pixels from the first pixel's centre.
  TFCAP_INLINE ChromaTaps(Pair pixels, int width, float site) {
    const float place = 0.25f * (float(pixels.first) - site), start = place - floorf(place);
    const int first = int(floorf(place)), last = (width - 1) >> 2;
    weights[2] = pixels.share * fmaxf(start - 0.75f, 0.0f);
    weights[1] = start + 0.25f * pixels.share - 2 * weights[2];
    weights[0] = 1 - weights[1] - weights[2];
    at[0] = max(first, 0), at[1] = min(first + 1, last), at[2] = min(first + 2, last);
  }

  // Where there are as many samples as pixels.
  TFCAP_INLINE ChromaTaps(Pair pixels, int size)
      : at{pixels.first, min(pixels.first + 1, size - 1), 0}, weights{1 - pixels.share,
                                                                      pixels.share, 0} {}
};

// The weighted sum of a component's codes.
template <class F, class C, int Columns, int Rows>
TFCAP_INLINE float sum_codes(const Surface &s, const ChromaTaps &across, const ChromaTaps &down) {
  float sum = 0;
#pragma unroll
  for (int j = 0; j < Rows; j++) {
    float in_row = 0;
#pragma unroll
    for (int i = 0; i < Columns; i++)
      in_row +=
          F::template read<C, Tiny>(s, across.at[i], down.at[j]) * (across.weights[i] * TINY_FIRST);
    sum += in_row * (down.weights[j] * TINY_SECOND);
  }
  return sum;
}

// The three ways to read a frame follow. Each has:
//   read    a patch
//   blend   a place between four pixels; it commutes with the matrix, so codes are blended
//   decode  a colour from the means of codes, as a filter gives them

// Reads a frame as R'G'B'A.
template <class F> struct UnpackColors {
  typedef typename F::C0 C0;
  typedef typename F::C1 C1;
  typedef typename F::C2 C2;
  typedef typename F::C3 C3;

  static TFCAP_INLINE Color decode(const Surface &s, Color codes) {
    return tfcap::decode<F>(s, codes);
  }

  static TFCAP_INLINE Color from_raised(const Surface &s, float first, Color rest) {
    if (F::full_bytes)
      return {share_of(first), share_of(rest.g), share_of(rest.b), F::alpha ? share_of(rest.a) : 1};
    const float zero = F::sub_x > 1 ? 0 : RAISED_ZERO + F::neutral;
    return decode(s, {first - RAISED_ZERO, rest.g - zero, rest.b - zero, rest.a - RAISED_ZERO});
  }

  // The share that the neighbouring chroma sample has in an even or an odd pixel.
  static TFCAP_INLINE float neighbours_share(float site, int odd) {
    return 0.5f * (odd ? 1 - site : site);
  }

  // Interpolates between two raised codes: one from the pixel's own row of chroma, and one from the
  // neighbouring row.
  static TFCAP_INLINE float interpolate_down(const Surface &s, float own, float other, int odd) {
    const float centered = own - (RAISED_ZERO + F::neutral);
    return F::sub_y == 1 ? centered : centered + (other - own) * neighbours_share(s.site_y, odd);
  }

  // For 4:1:1. `quarter_site` is how far the first sample is from the first pixel, and samples_away
  // is how far pixel `x` is from its own sample.
  static constexpr float quarter_site = F::sited_left ? 0 : 1.5f;
  static TFCAP_INLINE float samples_away(int x) { return 0.25f * (float(x & 3) - quarter_site); }

  // Returns a raised code if chroma is not subsampled. Otherwise it returns an interpolated value
  // with the neutral code taken off.
  template <class C> static TFCAP_INLINE float chroma_of(const Surface &s, Pixel at) {
    const int x = at.x, y = at.y();
    auto code = [&](int column, int row) { return F::template read<C, Raised>(s, column, row); };
    if (F::sub_x == 1) return code(x, y);
    const int row = y >> (F::sub_y - 1);
    const int other = F::sub_y == 1 ? y : clamp(row + (y & 1) * 2 - 1, 0, (s.height - 1) >> 1);
    auto in_column = [&](int i) {
      return interpolate_down(s, code(i, row), code(i, other), y & 1);
    };
    if constexpr (F::sub_x == 4) {
      const float away = samples_away(x);
      return lerp(in_column(x >> 2),
                  in_column(clamp((x >> 2) + (away < 0 ? -1 : 1), 0, (s.width - 1) >> 2)),
                  fabsf(away));
    }
    return lerp(
        in_column(x >> 1),
        in_column(clamp((x >> 1) + (F::sited_left || x & 1 ? 1 : -1), 0, (s.width - 1) >> 1)),
        neighbours_share(F::sited_left ? 0 : 0.5f, x & 1));
  }

  static TFCAP_INLINE Colors<1> read(const Surface &s, Pixel at) {
    Color rest = {};
    if constexpr (C1::present) rest.g = chroma_of<C1>(s, at), rest.b = chroma_of<C2>(s, at);
    if constexpr (F::alpha) rest.a = F::template read<C3, Raised>(s, at.x, at.y());
    return {from_raised(s, F::template read<C0, Raised>(s, at.x, at.y()), rest)};
  }

  // A patch's samples of one component. Subsampled ones come with their neighbours: one more on each
  // side, and for 4:2:0 a row above and a row below.
  template <class C, int SubX, int SubY> struct Samples {
    typename F::template Run<C, 4 / SubX> runs[1 + SubY];
    float before[1 + SubY], after[1 + SubY];
    bool cut; // The picture ends after the first of the patch's two subsampled columns.

    TFCAP_INLINE void load(const Surface &s, int x, int y) {
      const int last = subsampled(s.width, SubX) - 1, last_row = subsampled(s.height, SubY) - 1;
      cut = x >> 1 == last;
#pragma unroll
      for (int j = 0; j < 1 + SubY; j++) {
        const int wanted = (y >> (SubY - 1)) + j - (SubY - 1);
        const int row = j == 0 ? max(wanted, 0) : min(wanted, last_row);
        runs[j].load(s, x >> (SubX - 1), row);
        if (SubX == 1) continue;
        before[j] = F::template read<C, Raised>(s, max((x >> 1) - 1, 0), row);
        after[j] = F::template read<C, Raised>(s, min((x >> 1) + 2, last), row);
      }
    }

    // A raised code. Column 0 is the sample before the patch.
    TFCAP_INLINE float code(int column, int j) const {
      return column == 0                           ? before[j]
             : column == 3 || (column == 2 && cut) ? after[j]
                                                   : runs[j][column - 1];
    }

    // The value for pixel (i, j) of the patch, in the same form as chroma_of gives.
    TFCAP_INLINE float of(const Surface &s, int i, int j) const {
      if (SubX == 1) return runs[j][i];
      auto in_column = [&](int k) {
        return interpolate_down(s, code(k, SubY == 1 ? j : 1), code(k, SubY == 1 ? j : 2 * j), j);
      };
      const float share = neighbours_share(F::sited_left ? 0 : 0.5f, i & 1);
      const float own = in_column(1 + i / 2);
      return share == 0 ? own : lerp(own, in_column(i / 2 + i % 2 * 2), share);
    }
  };

  // In 4:1:1 a row of a patch has one sample of chroma.
  template <class C> struct Samples<C, 4, 1> {
    // Raised codes of the sample before, the patch's own and the one after.
    float codes[WholePatch::height][3];

    TFCAP_INLINE void load(const Surface &s, int x, int y) {
#pragma unroll
      for (int k = 0; k < 3 * WholePatch::height; k++)
        codes[k / 3][k % 3] = F::template read<C, Raised>(
            s, clamp((x >> 2) + k % 3 - 1, 0, (s.width - 1) >> 2), min(y + k / 3, s.height - 1));
    }

    TFCAP_INLINE float of(const Surface &, int i, int j) const {
      const float away = samples_away(i), own = codes[j][1];
      return own - (RAISED_ZERO + F::neutral) + (codes[j][away < 0 ? 0 : 2] - own) * fabsf(away);
    }
  };

  static TFCAP_INLINE Colors<WholePatch::count> read(const Surface &s, WholePatch at) {
    Samples<C0, 1, 1> first;
    Samples<C1, F::sub_x, F::sub_y> second;
    Samples<C2, F::sub_x, F::sub_y> third;
    Samples<C3, 1, 1> fourth;
    first.load(s, at.x, at.y());
    if constexpr (C1::present) second.load(s, at.x, at.y()), third.load(s, at.x, at.y());
    if constexpr (F::alpha) fourth.load(s, at.x, at.y());
    Colors<WholePatch::count> colors;
#pragma unroll
    for (int k = 0; k < WholePatch::count; k++) {
      const int i = k % 4, j = k / 4;
      Color rest = {};
      if constexpr (C1::present) rest.g = second.of(s, i, j), rest.b = third.of(s, i, j);
      if constexpr (F::alpha) rest.a = fourth.of(s, i, j);
      colors[k] = from_raised(s, first.of(s, i, j), rest);
    }
    return colors;
  }

  static TFCAP_INLINE Color blend(const Surface &s, Pair across, Pair down) {
    const ChromaTaps columns(across, s.width), rows(down, s.height);
    Color codes = {sum_codes<F, C0, 2, 2>(s, columns, rows)};
    if constexpr (C1::present) {
      constexpr int wide = F::sub_x == 1 || F::sited_left ? 2 : 3, high = 1 + F::sub_y;
      const ChromaTaps x = F::sub_x == 1   ? columns
                           : F::sub_x == 4 ? ChromaTaps(across, s.width, quarter_site)
                                           : ChromaTaps(across, s.width, 0.5f, F::sited_left);
      const ChromaTaps y = F::sub_y == 1 ? rows : ChromaTaps(down, s.height, s.site_y, false);
      codes.g = sum_codes<F, C1, wide, high>(s, x, y) - F::neutral;
      codes.b = sum_codes<F, C2, wide, high>(s, x, y) - F::neutral;
    }
    if constexpr (F::alpha) codes.a = sum_codes<F, C3, 2, 2>(s, columns, rows);
    return decode(s, codes);
  }
};

// Reads Y'CbCr without converting it. `First` is the first channel that it fills: luma goes in r,
// from 0 to 1; chroma in g and b, from -0.5 to 0.5; and alpha in a.
template <class F, int First> struct UnpackPlanes {
  static constexpr bool chroma = First == 1;
  static constexpr int sub_x = chroma ? F::sub_x : 1, sub_y = chroma ? F::sub_y : 1;
  typedef typename F::C0 C0;
  typedef typename F::C1 C1;
  typedef typename F::C2 C2;

  static TFCAP_INLINE Color decode(const Surface &s, Color codes) {
    const auto &l = s.levels;
    if (!chroma) return {l[0][0] * codes.r + l[0][1], 0, 0, 1};
    return {0, l[1][0] * codes.g + l[1][1], l[2][0] * codes.b + l[2][1], 1};
  }

  static TFCAP_INLINE Colors<1> read(const Surface &s, Pixel at) {
    const Color codes = {F::template read<C0, Raised>(s, at.x, at.y()),
                         F::template read<C1, Raised>(s, at.x, at.y()),
                         F::template read<C2, Raised>(s, at.x, at.y())};
    return {decode(s, codes - RAISED_ZERO)};
  }

  template <class At> static TFCAP_INLINE Colors<At::count> read(const Surface &s, At at) {
    typename F::template Run<C0, At::width> luma[At::height] = {};
    typename F::template Run<C1, At::width> cb[At::height] = {};
    typename F::template Run<C2, At::width> cr[At::height] = {};
#pragma unroll
    for (int j = 0; j < At::height; j++) {
      const int y = min(at.y() + j, subsampled(s.height, sub_y) - 1);
      if constexpr (chroma)
        cb[j].load(s, at.x, y), cr[j].load(s, at.x, y);
      else
        luma[j].load(s, at.x, y);
    }
    Colors<At::count> colors;
#pragma unroll
    for (int k = 0; k < At::count; k++) {
      const int i = k % At::width, j = k / At::width;
      colors[k] = decode(s, Color{luma[j][i], cb[j][i], cr[j][i]} - RAISED_ZERO);
    }
    return colors;
  }

  static TFCAP_INLINE Color blend(const Surface &s, Pair across, Pair down) {
    const ChromaTaps x(across, subsampled(s.width, sub_x)), y(down, subsampled(s.height, sub_y));
    return decode(s, {sum_codes<F, C0, 2, 2>(s, x, y), sum_codes<F, C1, 2, 2>(s, x, y),
                      sum_codes<F, C2, 2, 2>(s, x, y)});
  }

  // The tiny codes of `Count` samples of chroma from `x` on, with one more on each side. Those past
  // the edges of the `plane` mean nothing.
  template <int Count>
  static TFCAP_INLINE Colors<Count + 2> tiny_row(const Surface &s, const Frame &plane, int x,
                                                 int y) {
    Colors<Count + 2> codes;
    y = clamp(y, 0, plane.height - 1);
    typename F::template Run<C1, Count> cb;
    typename F::template Run<C2, Count> cr;
    cb.load(s, x, y), cr.load(s, x, y);
    auto alone = [&](int column) {
      return Color{0, F::template read<C1, Tiny>(s, column, y),
                   F::template read<C2, Tiny>(s, column, y), 0};
    };
    codes[0] = alone(clamp(x - 1, 0, plane.width - 1)),
    codes[Count + 1] = alone(min(x + Count, plane.width - 1));
#pragma unroll
    for (int i = 0; i < Count; i++)
      codes[i + 1] = {0, cb.template code<Tiny>(i), cr.template code<Tiny>(i), 0};
    return codes;
  }
};

template <class F> struct UnpackPlanes<F, 3> {
  typedef typename F::C3 C3;

  static TFCAP_INLINE Color decode(const Surface &, Color codes) {
    return {0, 0, 0, codes.a * (1.0f / C3::most)};
  }

  static TFCAP_INLINE Color from_raised(const Surface &s, float code) {
    return decode(s, {0, 0, 0, code - RAISED_ZERO});
  }

  static TFCAP_INLINE Colors<1> read(const Surface &s, Pixel at) {
    return {from_raised(s, F::template read<C3, Raised>(s, at.x, at.y()))};
  }

  static TFCAP_INLINE Colors<WholePatch::count> read(const Surface &s, WholePatch at) {
    typename UnpackColors<F>::template Samples<C3, 1, 1> samples;
    samples.load(s, at.x, at.y());
    Colors<WholePatch::count> colors;
#pragma unroll
    for (int k = 0; k < WholePatch::count; k++)
      colors[k] = from_raised(s, samples.of(s, k % 4, k / 4));
    return colors;
  }

  static TFCAP_INLINE Color blend(const Surface &s, Pair across, Pair down) {
    const ChromaTaps x(across, s.width), y(down, s.height);
    return decode(s, {0, 0, 0, sum_codes<F, C3, 2, 2>(s, x, y)});
  }
};

// R'G'B' from luma and chroma, once they have the same size.
TFCAP_INLINE Color merge(const MatrixLayout &m, Color luma, Color chroma) {
  return {luma.r + m.red_cr * chroma.b, luma.r + m.green_cb * chroma.g + m.green_cr * chroma.b,
          luma.r + m.blue_cb * chroma.g, luma.a};
}

TFCAP_INLINE Color merge(const MatrixLayout &m, Color luma, Color chroma, Color alpha) {
  return with_alpha(merge(m, luma, chroma), alpha);
}

} // namespace tfcap
