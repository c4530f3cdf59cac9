// From colours to a frame's samples. A thread makes one cell: the pixels of one chroma sample.
// The loops stay rolled, so that the stages are inlined into them only once.
namespace tfcap {

TFCAP_INLINE Color without_nan(Color c) {
  return {isnan(c.r) ? 0 : c.r, isnan(c.g) ? 0 : c.g, isnan(c.b) ? 0 : c.b, 1};
}

// The code values of an R'G'B' or grey format, not yet rounded.
template <class F> TFCAP_INLINE Color rgb_codes(const Surface &s, Color c) {
  const auto &m = s.matrix;
  return {F::C1::present ? m[0][0] * c.r + m[0][3] : apply(m[0], c.r, c.g, c.b),
          m[1][1] * c.g + m[1][3], m[2][2] * c.b + m[2][3], (F::alpha ? c.a : 1) * s.opaque};
}

template <class F> struct CellWriter {
  const Surface &s;
  unsigned group[4];

  TFCAP_INLINE void luma(int x, int y, float code) {
    // An odd width leaves half a cell, which only formats with one plane have room for.
    if (y < s.height && (x < s.width || F::C1::plane == 0))
      F::template write<typename F::C0>(s, x, y, code, group);
  }

  TFCAP_INLINE void chroma(int x, int y, float cb, float cr) {
    F::template write<typename F::C1>(s, x, y, cb, group);
    F::template write<typename F::C2>(s, x, y, cr, group);
  }
};

template <class F, class MakeCell>
TFCAP_INLINE void write_cells(const Surface &s, int x, int y, MakeCell make_cell) {
  int columns = subsampled(s.width, F::sub_x);
  if (x * F::cells >= columns || y * F::sub_y >= s.height) return;
  CellWriter<F> writer = {s, {}};
#pragma unroll 1
  for (int cell = x * F::cells; cell < min((x + 1) * F::cells, columns); cell++)
    make_cell(writer, cell);
  if (F::grouped)
    for (int i = 0; i < 4; i++) store<unsigned>(F::C0::row(s, y) + 16 * x + 4 * i, writer.group[i]);
}

template <class F, class Pixel>
TFCAP_INLINE void pack_yuv(const Surface &s, int x, int y, Pixel pixel) {
  write_cells<F>(s, x, y, [&](CellWriter<F> &writer, int cell) {
    Taps across(cell, F::sub_x, s.site_x, 1, 0), down(y, F::sub_y, s.site_y, 1, 0);
    Color sum = {};
#pragma unroll 1
    for (int j = 0; j < down.count(); j++)
#pragma unroll 1
      for (int i = 0; i < across.count(); i++) {
        int px = across.first + i, py = down.first + j;
        Color c = without_nan(pixel(clamp(px, 0, s.width - 1), clamp(py, 0, s.height - 1)));
        sum += c * (across.weight(i) * down.weight(j));
        if (px >= 0 && px / F::sub_x == cell && py >= 0 && py / F::sub_y == y)
          writer.luma(px, py, apply(s.matrix[0], c.r, c.g, c.b));
      }
    writer.chroma(cell, y, apply(s.matrix[1], sum.r, sum.g, sum.b),
                  apply(s.matrix[2], sum.r, sum.g, sum.b));
  });
}

template <class F, class Pixel>
TFCAP_INLINE void pack(const Surface &s, int x, int y, Pixel pixel) {
  typedef typename F::C0 C0;
  typedef typename F::C1 C1;
  typedef typename F::C2 C2;
  typedef typename F::C3 C3;
  if constexpr (F::yuv) {
    pack_yuv<F>(s, x, y, pixel);
  } else if (x < s.width && y < s.height) {
    const Color codes = rgb_codes<F>(s, pixel(x, y));
    if constexpr (F::one_word) {
      float bytes[4];
      bytes[C0::offset] = codes.r, bytes[C1::offset] = codes.g;
      bytes[C2::offset] = codes.b, bytes[C3::offset] = codes.a;
      store<unsigned>(C0::row(s, y) + 4 * x, word_of(bytes));
    } else {
      F::template write<C0>(s, x, y, codes.r, nullptr);
      F::template write<C1>(s, x, y, codes.g, nullptr);
      F::template write<C2>(s, x, y, codes.b, nullptr);
      F::template write<C3>(s, x, y, codes.a, nullptr);
    }
  }
}

// On the planes as they are. `chroma` has the grid of the input `from`, whose format is `In`.
template <class F, class In, bool SameGrid, class Luma, class Chroma>
TFCAP_INLINE void pack_planes(const Surface &s, const Surface &from, int x, int y, Luma luma,
                              Chroma chroma) {
  const auto &m = s.matrix;
  write_cells<F>(s, x, y, [&](CellWriter<F> &writer, int cell) {
#pragma unroll 1
    for (int i = 0; i < F::sub_x * F::sub_y; i++) {
      int px = cell * F::sub_x + i % F::sub_x, py = y * F::sub_y + i / F::sub_x;
      writer.luma(px, py, m[0][0] * luma(min(px, s.width - 1), min(py, s.height - 1)).r + m[0][3]);
    }
    Color sum = {};
    if constexpr (SameGrid) {
      sum = chroma(cell, y);
    } else {
      Taps across(cell, F::sub_x, s.site_x, In::sub_x, from.site_x);
      Taps down(y, F::sub_y, s.site_y, In::sub_y, from.site_y);
      for (int j = 0; j < down.count(); j++)
        for (int i = 0; i < across.count(); i++)
          sum += chroma(clamp(across.first + i, 0, subsampled(s.width, In::sub_x) - 1),
                        clamp(down.first + j, 0, subsampled(s.height, In::sub_y) - 1)) *
                 (across.weight(i) * down.weight(j));
    }
    writer.chroma(cell, y, m[1][1] * sum.g + m[1][3], m[2][2] * sum.b + m[2][3]);
  });
}

} // namespace tfcap
