// From colours to a frame's samples.
namespace tfcap {

TFCAP_INLINE float apply(const float (&row)[4], Color c) {
  return row[3] + row[0] * c.r + row[1] * c.g + row[2] * c.b;
}

// Four values, each quantized to a byte. A GPU rounds, clamps and packs two in one instruction.
TFCAP_INLINE unsigned word_of(const float *values) {
  unsigned word = 0;
#if __CUDA_ARCH__ >= 720
  for (int i = 2; i >= 0; i -= 2)
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;"
        : "+r"(word)
        : "r"(__float2int_rn(values[i + 1])), "r"(__float2int_rn(values[i])));
#else
  for (int i = 0; i < 4; i++) word |= quantize(values[i], 255) << 8 * i;
#endif
  return word;
}

#ifdef __CUDA_ARCH__
// The words are passed by value, so that the compiler does not put the array in memory to choose an
// address.
TFCAP_INLINE unsigned choose(bool first, unsigned x, unsigned y) { return first ? x : y; }

// When each thread of a warp has the next 16 bytes of a row, this writes them as aligned blocks.
// Each block starts with the last bytes of the thread before. Returns false if the threads are not
// laid out that way.
TFCAP_INLINE bool store_with_warp(unsigned char *to, uint4 own) {
  const unsigned lane = threadIdx.x % 32, all = ~0u, early = size_t(to) % 16;
  if (__activemask() != all ||
      !__all_sync(all,
                  __shfl_sync(all, unsigned(size_t(to)), 0) + 16 * lane == unsigned(size_t(to))))
    return false;
  unsigned w[] = {own.x, own.y, own.z, own.w, own.x, own.y, own.z, own.w, 0};
#pragma unroll
  for (int i = 0; i < 4; i++) w[i] = __shfl_sync(all, w[i], lane - 1);
  // These eight words now shift down to where the block starts.
  const unsigned skipped = 16 - early;
#pragma unroll
  for (int bit = 2; bit >= 0; bit--)
#pragma unroll
    for (int i = 0; i < 8; i++) w[i] = choose(skipped & 4 << bit, w[min(i + (1 << bit), 8)], w[i]);
  const uint4 block = {funnel(w[0], w[1], skipped), funnel(w[1], w[2], skipped),
                       funnel(w[2], w[3], skipped), funnel(w[3], w[4], skipped)};
  if (lane > 0) *reinterpret_cast<uint4 *>(to - early) = block;
  // The first thread's block holds both ends of the warp's bytes. Sixteen threads write one byte
  // each.
  auto of_first = [=](unsigned word) { return __shfl_sync(all, word, 0); };
  const unsigned word = choose(lane & 8, choose(lane & 4, of_first(block.w), of_first(block.z)),
                               choose(lane & 4, of_first(block.y), of_first(block.x)));
  if (lane < 16)
    (to - early - 15 * lane)[lane < early ? 512 : 0] = (unsigned char)(word >> lane % 4 * 8);
  return true;
}
#else
inline bool store_with_warp(unsigned char *, uint4) { return false; }
#endif

// Writes `Bytes` bytes, of which the row has room for `room`, in as few stores as the address allows.
template <int Bytes>
TFCAP_INLINE void store_run(unsigned char *to, int alignment, int room, const unsigned *words) {
  constexpr int count = (Bytes + 3) / 4;
  if constexpr (Bytes == 1) {
    *to = (unsigned char)*words;
  } else if (room < Bytes || (!aligned && Bytes <= 4)) {
    unsigned rest[count + 1] = {};
#pragma unroll
    for (int i = 0; i < count; i++) rest[i] = words[i];
#pragma unroll(aligned || Bytes > 4 ? 1 : 4)
    for (int k = 0; k < min(room, Bytes); k++) {
      to[k] = (unsigned char)*rest;
#pragma unroll
      for (int i = 0; i < count; i++) rest[i] = funnel(rest[i], rest[i + 1], 1);
    }
  } else if constexpr (!aligned) {
    if constexpr (Bytes == 16)
      if (store_with_warp(to, {words[0], words[1], words[2], words[3]})) return;
    // Between the bytes at both ends lie aligned words, each made of two of ours.
    const int head = -size_t(to) % 4;
#pragma unroll
    for (int i = 0; i < 4; i++)
      to[i < head ? i : Bytes - 4 + i] =
          (unsigned char)((i < head ? *words : words[count - 1]) >> 8 * i);
#pragma unroll
    for (int i = 0; i < count - 1; i++)
      reinterpret_cast<unsigned *>(to + head)[i] = funnel(words[i], words[i + 1], head);
  } else if (Bytes % 16 == 0 && alignment >= 16) {
#pragma unroll
    for (int i = 0; i < Bytes / 16 * 4; i += 4)
      *reinterpret_cast<uint4 *>(to + 4 * i) = {words[i], words[i + 1], words[i + 2], words[i + 3]};
  } else if (Bytes == 8 && alignment >= 16) {
    *reinterpret_cast<uint2 *>(to) = {words[0], words[count - 1]};
  } else if (Bytes == 2) {
    store<unsigned short>(to, *words);
  } else {
#pragma unroll
    for (int i = 0; i < count; i++) store<unsigned>(to + 4 * i, words[i]);
  }
}

// Gathers the codes of the patches that one thread writes, so that no two threads share a word.
template <class F> struct PatchWriter {
  static constexpr int width = F::grouped ? 12 : WholePatch::width;
  float codes[4][WholePatch::height][4 * width]; // By plane and row, in the order of memory.
  unsigned pixels[WholePatch::height][width];    // For a format of bit fields, each pixel's word.

  template <class C> TFCAP_INLINE void put(int column, int row, float code) {
    if constexpr (C::present && F::bit_fields)
      pixels[row][column] |= quantize(code, C::most) << C::offset;
    else if constexpr (C::present)
      codes[C::plane][row][(C::offset + column * C::step) / (F::grouped ? 1 : F::sample_bytes)] =
          code;
  }

  // Word number `index` in row `j` of a plane.
  TFCAP_INLINE unsigned word(int plane, int j, int index) const {
    if constexpr (F::bit_fields)
      return F::reordered(F::C0::step == 4 ? pixels[j][index]
                                           : pixels[j][2 * index] | pixels[j][2 * index + 1] << 16);
    const float *row = codes[plane][j];
    auto code = [&](int i) { return quantize(row[i], F::most); };
    if (F::grouped) return code(3 * index) | code(3 * index + 1) << 10 | code(3 * index + 2) << 20;
    if (F::sample_bytes == 1) return word_of(row + 4 * index);
    return F::reordered((code(2 * index) | code(2 * index + 1) << 16) << F::shift);
  }

  // The bits of a word of v210 whose samples belong to the first `pixels`. The other bits are left
  // 0.
  static TFCAP_INLINE unsigned used_bits(int index, int pixels) {
    unsigned bits = 0;
#pragma unroll
    for (int i = 3 * index; i < 3 * index + 3; i++)
      if ((i % 2 ? i / 2 : i / 4 * 2) < pixels) bits |= F::most << i % 3 * 10;
    return bits;
  }

  // Writes the plane that C is in, from pixel (x, y) on.
  template <class C, int SubX, int SubY>
  TFCAP_INLINE void flush(const Surface &s, int x, int y) const {
    constexpr int bytes = F::grouped ? 32 : width / SubX * C::step;
    const int start = unsigned(x) / width * bytes;
#pragma unroll
    for (int row = 0; row < WholePatch::height / SubY; row++) {
      unsigned words[(bytes + 3) / 4];
#pragma unroll
      for (int i = 0; 4 * i < bytes; i++) words[i] = word(C::plane, row, i);
      if (F::grouped && x + width > s.width)
#pragma unroll
        for (int i = 0; 4 * i < bytes; i++) words[i] &= used_bits(i, s.width - x);
      if (row == 0 || y + row < s.height)
        store_run<bytes>(C::at(s, start, (y >> (SubY - 1)) + row), s.alignment,
                         s.row_bytes[C::plane] - start, words);
    }
  }

  TFCAP_INLINE void flush(const Surface &s, int x, int y) const {
    flush<typename F::C0, 1, 1>(s, x, y);
    if constexpr (F::second_plane) flush<typename F::C1, F::sub_x, F::sub_y>(s, x, y);
    if constexpr (F::third_plane) flush<typename F::C2, F::sub_x, F::sub_y>(s, x, y);
    if constexpr (F::fourth_plane) flush<typename F::C3, 1, 1>(s, x, y);
  }
};

// Writes R'G'B' or grey, as the `put` of Patches or Strips.
template <class F> struct PackRgb {
  typedef typename F::C0 C0;
  typedef typename F::C1 C1;
  typedef typename F::C2 C2;
  typedef typename F::C3 C3;
  const Surface &s;

  TFCAP_INLINE Color codes_of(Color c) const {
    const auto &m = s.matrix;
    return {C1::present ? m[0][0] * c.r + m[0][3] : apply(m[0], c), m[1][1] * c.g + m[1][3],
            m[2][2] * c.b + m[2][3], (F::alpha ? c.a : 1) * s.opaque};
  }

  template <class At> TFCAP_INLINE PatchWriter<F> gather(const Colors<At::count> &colors) const {
    PatchWriter<F> writer = {};
#pragma unroll
    for (int k = 0; k < At::count; k++) {
      const Color codes = codes_of(colors[k]);
      const int i = k % At::width, j = k / At::width;
      writer.template put<C0>(i, j, codes.r), writer.template put<C1>(i, j, codes.g);
      writer.template put<C2>(i, j, codes.b), writer.template put<C3>(i, j, codes.a);
    }
    return writer;
  }

  TFCAP_INLINE void operator()(WholePatch at, const Colors<WholePatch::count> &colors) const {
    gather<WholePatch>(colors).flush(s, at.x, at.y());
  }

  template <class C> TFCAP_INLINE void write(Pixel at, float value) const {
    if constexpr (C::present) {
      unsigned char *to = C::at(s, at.x * C::step, at.y()) + C::offset;
      if (F::sample_bytes == 1)
        *to = (unsigned char)quantize(value, F::most);
      else
        store<unsigned short>(to, F::reordered(quantize(value, F::most) << F::shift));
    }
  }

  TFCAP_INLINE void operator()(Pixel at, const Colors<1> &colors) const {
    if constexpr (C0::step % 4 == 0) {
      const PatchWriter<F> writer = gather<Pixel>(colors);
#pragma unroll
      for (int i = 0; i < C0::step / 4; i++)
        store<unsigned>(C0::at(s, at.x * C0::step, at.y()) + 4 * i, writer.word(0, 0, i));
    } else if constexpr (F::bit_fields) {
      store<unsigned short>(C0::at(s, at.x * C0::step, at.y()),
                            gather<Pixel>(colors).word(0, 0, 0));
    } else {
      const Color codes = codes_of(colors[0]);
      write<C0>(at, codes.r), write<C1>(at, codes.g), write<C2>(at, codes.b);
      write<C3>(at, codes.a);
    }
  }
};

// The codes of one patch of Y'CbCr, not yet rounded.
template <class F> struct YuvCodes {
  typedef Patch<WholePatch::width / F::sub_x, WholePatch::height / F::sub_y> Chroma;
  float luma[WholePatch::count], cb[Chroma::count], cr[Chroma::count];
  float alpha[F::alpha ? WholePatch::count : 1];
  // The pixels to the left of a patch that have a share in its chroma.
  static constexpr int before = F::sub_x == 4 ? 2 : 1;

  static TFCAP_INLINE Chroma chroma_of(WholePatch at) {
    return {sample_of(at.x, F::sub_x), sample_of(at.y(), F::sub_y), 0, at.tiled};
  }

  TFCAP_INLINE void set_chroma(const Surface &s, int k, Color c) {
    cb[k] = s.levels[1][0] * c.g + s.levels[1][1], cr[k] = s.levels[2][0] * c.b + s.levels[2][1];
  }

  // Makes opaque codes from separate luma and chroma. The chroma is already on the output's grid.
  template <class Luma, class MakeChroma>
  static TFCAP_INLINE YuvCodes of_planes(const Surface &s, WholePatch at, Luma make_luma,
                                         MakeChroma make_chroma) {
    const auto luma = make_luma(at);
    const auto chroma = make_chroma(chroma_of(at));
    YuvCodes codes;
#pragma unroll
    for (int k = 0; k < WholePatch::count; k++)
      codes.luma[k] = s.levels[0][0] * luma[k].r + s.levels[0][1];
#pragma unroll
    for (int k = 0; k < Chroma::count; k++) codes.set_chroma(s, k, chroma[k]);
#pragma unroll
    for (float &each : codes.alpha) each = s.opaque;
    return codes;
  }

  template <class Luma, class MakeChroma, class Alpha>
  static TFCAP_INLINE YuvCodes of_planes(const Surface &s, WholePatch at, Luma make_luma,
                                         MakeChroma make_chroma, Alpha make_alpha) {
    YuvCodes codes = of_planes(s, at, make_luma, make_chroma);
    const auto alpha = make_alpha(at);
#pragma unroll
    for (int k = 0; k < WholePatch::count; k++) codes.alpha[k] = alpha[k].a * s.opaque;
    return codes;
  }

  // The weight of one of the pixels -1 to 2 in the mean over two pixels' width around a chroma
  // site.
  static TFCAP_INLINE float weight(int pixel, float site) {
    return 0.5f * (pixel < 0    ? fmaxf(0.5f - site, 0.0f)
                   : pixel == 0 ? fminf(1.5f - site, 1.0f)
                   : pixel == 1 ? fminf(0.5f + site, 1.0f)
                                : fmaxf(site - 0.5f, 0.0f));
  }

  // The mean over four pixels' width around the site of a sample of 4:1:1, whose pixels start at `own`.
  static TFCAP_INLINE Color mean_of_four(const Color *own) {
    if (F::sited_left) return (own[-1] + own[0] + own[1] + (own[-2] + own[2]) * 0.5f) * 0.25f;
    return (own[0] + own[1] + own[2] + own[3]) * 0.25f;
  }

  // Reads a row of the patch, together with the `before` pixels on its left.
  template <class Tile>
  static TFCAP_INLINE Colors<before + 4> read_row(WholePatch at, int row, bool has_nan) {
    const Colors<4> own = Tile::read(Patch<4, 1>{at.x, at.top}, 0, row);
    Colors<before + 4> all = {};
#pragma unroll
    for (int i = 0; i < 4; i++) all[before + i] = own[i];
    if constexpr (F::sub_x > 1 && F::sited_left)
#pragma unroll
      for (int i = 0; i < before; i++) all[i] = Tile::read(Pixel{at.x, at.top}, i - before, row)[0];
#pragma unroll
    for (Color &c : all.values)
      if (has_nan) c = {isnan(c.r) ? 0 : c.r, isnan(c.g) ? 0 : c.g, isnan(c.b) ? 0 : c.b, c.a};
    return all;
  }

  // Makes the codes from a tile of R'G'B'. The tile has one more row above or below if chroma can
  // be sited that way. NaN counts as 0. It shows up in the chroma, and is so rare that the patch is
  // then simply converted again.
  template <class Tile, bool Above, bool Below>
  static TFCAP_INLINE YuvCodes of_colors(const Surface &s, WholePatch at) {
    const YuvCodes codes = convert<Tile, Above, Below>(s, at, false);
    float any = 0;
#pragma unroll
    for (float each : codes.cb) any += each;
    return isnan(any) ? convert<Tile, Above, Below>(s, at, true) : codes;
  }

  template <class Tile, bool Above, bool Below>
  static TFCAP_INLINE YuvCodes convert(const Surface &s, WholePatch at, bool has_nan) {
    YuvCodes codes;
    Color sums[Chroma::count] = {};
#pragma unroll
    for (int j = -Above; j < WholePatch::height + Below; j++) {
      const auto row = read_row<Tile>(at, j, has_nan);
      const float down = F::sub_y == 1 ? 1 : Above || Below ? weight(j, s.site_y) : 0.5f;
#pragma unroll
      for (int i = 0; i < WholePatch::width; i++)
        if (j >= 0 && j < WholePatch::height) {
          codes.luma[4 * j + i] = apply(s.matrix[0], row[before + i]);
          if constexpr (F::alpha) codes.alpha[4 * j + i] = row[before + i].a * s.opaque;
        }
      if (down == 0) continue;
#pragma unroll
      for (int i = 0; i < Chroma::width; i++) {
        const Color *own = &row[before + i * F::sub_x];
        Color &sum = sums[F::sub_y == 1 ? j * Chroma::width + i : i];
        if constexpr (F::sub_x == 4)
          sum += mean_of_four(own);
        else if (F::sub_x == 1)
          sum += own[0] * down;
        else if (F::sited_left)
          sum += (own[0] * 2 + own[-1] + own[1]) * (0.25f * down);
        else
          sum += (own[0] + own[1]) * (0.5f * down);
      }
    }
#pragma unroll
    for (int k = 0; k < Chroma::count; k++)
      codes.cb[k] = apply(s.matrix[1], sums[k]), codes.cr[k] = apply(s.matrix[2], sums[k]);
    return codes;
  }

  // Takes the input's own chroma wherever a gate is shut for all of the pixels that it covers.
  template <class Source, class Gate>
  TFCAP_INLINE YuvCodes keeping(const Surface &s, WholePatch at, Source source, Gate gate) {
    const auto kept = source(chroma_of(at));
    const Colors<WholePatch::count> open = gate(at);
#pragma unroll
    for (int k = 0; k < Chroma::count; k++) {
      const int corner = k / Chroma::width * 4 + k % Chroma::width * F::sub_x;
      float any = 0;
#pragma unroll
      for (int i = 0; i < F::sub_x * F::sub_y; i++)
        any += open[corner + i / F::sub_x * 4 + i % F::sub_x].r;
      if (any == 0) set_chroma(s, k, kept[k]);
    }
    return *this;
  }
};

// Packs the block's area as a phase of its own, with the YuvCodes that `make` gives for each patch.
template <class F, class Area, class Make> TFCAP_INLINE void pack_yuv(const Surface &s, Make make) {
  typedef typename YuvCodes<F>::Chroma Chroma;
  constexpr int width = PatchWriter<F>::width;
  Patches::each<Area, width>(s.width, s.height, [&](WholePatch at) TFCAP_LAMBDA {
    PatchWriter<F> writer = {};
#pragma unroll
    for (int x = 0; x < width; x += WholePatch::width) {
      const YuvCodes<F> codes = make(WholePatch{at.x + x, at.top, 0, true});
#pragma unroll
      for (int k = 0; k < WholePatch::count; k++) {
        writer.template put<typename F::C0>(x + k % 4, k / 4, codes.luma[k]);
        if constexpr (F::alpha)
          writer.template put<typename F::C3>(x + k % 4, k / 4, codes.alpha[k]);
      }
#pragma unroll
      for (int k = 0; k < Chroma::count; k++) {
        const int i = x / F::sub_x + k % Chroma::width, j = k / Chroma::width;
        writer.template put<typename F::C1>(i, j, codes.cb[k]);
        writer.template put<typename F::C2>(i, j, codes.cr[k]);
      }
    }
    writer.flush(s, at.x, at.y());
  });
}

} // namespace tfcap
