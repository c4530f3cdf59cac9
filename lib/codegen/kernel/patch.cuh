// Tuned packing: a thread makes a patch of pixels with its loops unrolled. The compiler then shares
// loads, unpacking and partial results among neighbours, and the patch goes out in whole words.
namespace tfcap {

// Calls `body(i)` for each i below Count. A #pragma would unroll after the arithmetic is simplified.
template <int Count, class Body> TFCAP_INLINE void unrolled(Body body) {
  if constexpr (Count > 1) unrolled<Count - 1>(body);
  body(Count - 1);
}

template <class F> struct PatchWriter {
  float codes[3][TFCAP_PATCH_HEIGHT]
             [4 * TFCAP_PATCH_WIDTH]; // By plane and row, in the order of memory.

  template <class C> TFCAP_INLINE void put(int column, int row, float code) {
    if constexpr (C::present)
      codes[C::plane][row][(C::offset + column * C::step) / F::sample_bytes] = code;
  }

  static TFCAP_INLINE unsigned word(const float *row, int index) {
    if (F::sample_bytes == 1) return word_of(row + 4 * index);
    return (quantize(row[2 * index], F::most) | quantize(row[2 * index + 1], F::most) << 16)
           << F::shift;
  }

  // The plane that C is in, from pixel (x, y) on.
  template <class C, int SubX, int SubY>
  TFCAP_INLINE void flush(const Surface &s, int x, int y) const {
    constexpr int bytes = TFCAP_PATCH_WIDTH / SubX * C::step;
#pragma unroll
    for (int row = 0; row < TFCAP_PATCH_HEIGHT / SubY; row++) {
      unsigned char *to = C::row(s, y / SubY + row) + x / SubX * C::step;
      unsigned from[2 * TFCAP_PATCH_WIDTH];
#pragma unroll
      for (int i = 0; 4 * i < bytes; i++) from[i] = word(codes[C::plane][row], i);
      if (bytes == 2) {
        *reinterpret_cast<unsigned short *>(to) = from[0];
      } else if (bytes % 16 == 0 && size_t(to) % 16 == 0) {
#pragma unroll
        for (int i = 0; i < bytes / 4; i += 4)
          *reinterpret_cast<uint4 *>(to + 4 * i) = {from[i], from[i + 1], from[i + 2], from[i + 3]};
      } else {
#pragma unroll
        for (int i = 0; i < bytes / 4; i++) *reinterpret_cast<unsigned *>(to + 4 * i) = from[i];
      }
    }
  }

  TFCAP_INLINE void flush(const Surface &s, int x, int y) const {
    flush<typename F::C0, 1, 1>(s, x, y);
    if constexpr (F::C1::plane > 0) flush<typename F::C1, F::sub_x, F::sub_y>(s, x, y);
    if constexpr (F::C2::plane != F::C1::plane) flush<typename F::C2, F::sub_x, F::sub_y>(s, x, y);
  }
};

template <class F, class Pixel>
TFCAP_INLINE void fill_rgb(PatchWriter<F> &patch, const Surface &s, Pixel pixel) {
  unrolled<TFCAP_PATCH_WIDTH * TFCAP_PATCH_HEIGHT>([&](int i) {
    const int column = i % TFCAP_PATCH_WIDTH, row = i / TFCAP_PATCH_WIDTH;
    const Color codes = rgb_codes<F>(s, pixel(column, row));
    patch.template put<typename F::C0>(column, row, codes.r);
    patch.template put<typename F::C1>(column, row, codes.g);
    patch.template put<typename F::C2>(column, row, codes.b);
    patch.template put<typename F::C3>(column, row, codes.a);
  });
}

// For chroma that lies midway between its rows.
template <class F, class Pixel>
TFCAP_INLINE void fill_yuv(PatchWriter<F> &patch, const Surface &s, Pixel pixel) {
  unrolled<TFCAP_PATCH_HEIGHT / F::sub_y>([&](int cells) {
    const int top = cells * F::sub_y;
    Color sums[1 + TFCAP_PATCH_WIDTH] = {}; // Of each column, from the one before the patch on.
    unrolled<(1 + TFCAP_PATCH_WIDTH) * F::sub_y>([&](int i) {
      const int column = i / F::sub_y - 1, row = top + i % F::sub_y;
      if (column < 0 && (F::sub_x == 1 || s.site_x > 0)) return;
      const Color c = without_nan(pixel(column, row));
      sums[1 + column] += c * (1.0f / F::sub_y);
      if (column >= 0)
        patch.template put<typename F::C0>(column, row, apply(s.matrix[0], c.r, c.g, c.b));
    });
#pragma unroll
    for (int cell = 0; cell < TFCAP_PATCH_WIDTH / F::sub_x; cell++) {
      // Midway, the two columns count alike. On the first, those beside it count half as much.
      Color c = sums[1 + cell * F::sub_x];
      if constexpr (F::sub_x == 2)
        c = 0.5f * c + (0.25f + 0.5f * s.site_x) * sums[2 + 2 * cell] +
            (s.site_x > 0 ? Color{} : 0.25f * sums[2 * cell]);
      patch.template put<typename F::C1>(cell, cells, apply(s.matrix[1], c.r, c.g, c.b));
      patch.template put<typename F::C2>(cell, cells, apply(s.matrix[2], c.r, c.g, c.b));
    }
  });
}

// `pixel` takes an Access before the place. What the tuned way cannot do goes cell by cell.
template <class F, Access Tuned, class Pixel>
TFCAP_INLINE void pack_patch(const Surface &s, bool aligned, int column, int row, Pixel pixel) {
  const int x = column * TFCAP_PATCH_WIDTH, y = row * TFCAP_PATCH_HEIGHT;
  if (x >= s.width || y >= s.height) return;
  if (aligned && x + TFCAP_PATCH_WIDTH <= s.width && y + TFCAP_PATCH_HEIGHT <= s.height &&
      (F::sub_y == 1 || s.site_y == 0.5f)) {
    PatchWriter<F> patch = {};
    // The compiler matches the words of places that are or-ed, and the taps of those that are added.
    auto tuned = [&](int i, int j) {
      return pixel(Tuned,
                   i < 0                   ? max(x - 1, 0)
                   : Tuned == ACCESS_WORDS ? x | i
                                           : x + i,
                   Tuned == ACCESS_WORDS ? y | j : y + j);
    };
    if constexpr (F::yuv)
      fill_yuv(patch, s, tuned);
    else
      fill_rgb(patch, s, tuned);
    patch.flush(s, x, y);
    return;
  }
  constexpr int across = TFCAP_PATCH_WIDTH / F::sub_x, down = TFCAP_PATCH_HEIGHT / F::sub_y;
#pragma unroll 1
  for (int i = 0; i < across * down; i++)
    pack<F>(s, column * across + i % across, row * down + i / across,
            [&](int px, int py) { return pixel(ACCESS_ANY, px, py); });
}

} // namespace tfcap
