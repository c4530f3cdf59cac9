// Where the samples of a pixel format lie. media/format.c has the table that fills in the templates.
namespace tfcap {

typedef SurfaceLayout Surface;

// A plane of -1 means that the format lacks the component.
template <int Plane, int Offset, int Step> struct Component {
  static constexpr int plane = Plane, offset = Offset, step = Step;
  static constexpr bool present = Plane >= 0;

  static TFCAP_INLINE unsigned char *row(const Surface &s, int y) {
    return s.plane[present ? Plane : 0] + size_t(unsigned(y)) * s.stride[present ? Plane : 0];
  }
};

// Any stride is allowed, so a word may not be aligned.
template <class Word> TFCAP_INLINE unsigned load(const unsigned char *bytes, bool aligned) {
  if (aligned) return *reinterpret_cast<const Word *>(bytes);
  unsigned word = 0;
#pragma unroll
  for (unsigned i = 0; i < sizeof(Word); i++) word |= unsigned(bytes[i]) << 8 * i;
  return word;
}

template <class Word> TFCAP_INLINE void store(unsigned char *bytes, bool aligned, unsigned word) {
  if (aligned)
    *reinterpret_cast<Word *>(bytes) = Word(word);
  else
#pragma unroll
    for (unsigned i = 0; i < sizeof(Word); i++) bytes[i] = (unsigned char)(word >> 8 * i);
}

// A GPU converts integers to floats slowly, so a code value just becomes the last digits of the float
// whose bits are `Zero`.
template <unsigned Zero> struct Digits {
#ifdef __CUDA_ARCH__
  static TFCAP_INLINE float of(unsigned code) { return __uint_as_float(Zero | code); }
  static TFCAP_INLINE float of_byte(unsigned word, int which) {
    return __uint_as_float(__byte_perm(Zero, word, 0x3004 | which));
  }
#else
  static float of(unsigned code) { return __uint_as_float(Zero) + float(code); }
  static float of_byte(unsigned word, int which) { return of(word >> 8 * which & 255); }
#endif
};

// A raised code is RAISED_ZERO more than its value.
typedef Digits<0x4b000000> Raised;
constexpr float RAISED_ZERO = 0x1p23f;

// A tiny code is a subnormal float, which a GPU multiplies at full speed. No float is large enough to
// bring it back at once, so two weights each carry one of these factors.
typedef Digits<0> Tiny;
#ifdef __CUDA_ARCH__
constexpr float TINY_FIRST = 0x1p100f, TINY_SECOND = 0x1p49f;
#else
constexpr float TINY_FIRST = 1, TINY_SECOND = 1;
#endif

// A raised byte as a share of 255.
TFCAP_INLINE float share_of(float raised) {
#ifdef __CUDA_ARCH__
  return fmaf(raised, 1.0f / 255, -RAISED_ZERO * (1.0f / 255));
#else
  return (raised - RAISED_ZERO) * (1.0f / 255);
#endif
}

template <int Bits, int Shift, int SubX, int SubY, bool SitedLeft, bool Yuv, bool Alpha,
          bool FullRgb, class First, class Second, class Third, class Fourth>
struct Format {
  typedef First C0; // Y' or R'
  typedef Second C1;
  typedef Third C2;
  typedef Fourth C3; // Alpha, or padding.
  static constexpr int sample_bytes = Bits > 8 ? 2 : 1, shift = Shift, sub_x = SubX, sub_y = SubY;
  static constexpr bool sited_left = SitedLeft, yuv = Yuv, alpha = Alpha;
  static constexpr bool full_bytes = FullRgb && Bits == 8; // A code is a share of 255.
  static constexpr unsigned most = (1u << Bits) - 1;
  static constexpr float neutral = Yuv ? 1 << (Bits - 1) : 0; // The code of no chroma.
  // A pixel is one 32-bit word.
  static constexpr bool one_word = Bits == 8 && C3::present && C3::step == 4;
  // v210: offsets and steps count 10-bit samples, three to a word and twelve to a group.
  static constexpr bool grouped = Bits == 10 && Yuv && C1::plane == 0;

  template <class As> static TFCAP_INLINE float part_of(unsigned word, int byte) {
    return Bits > 8 ? As::of(word >> (8 * byte + Shift) & most) : As::of_byte(word, byte);
  }

  // Components that lie in one word are read with it, so that the compiler loads it once.
  template <class C, class As>
  static TFCAP_INLINE float read(const unsigned char *row, bool aligned, int x) {
    const unsigned at = unsigned(x) * C::step, sample = at + C::offset;
    if constexpr (grouped)
      return As::of(load<unsigned>(row + sample / 3 * 4, aligned) >> sample % 3 * 10 & most);
    if (aligned && C::step % 4 == 0)
      return part_of<As>(load<unsigned>(row + at + C::offset / 4 * 4, true), C::offset % 4);
    if (C::step == 2 && (aligned || Bits > 8))
      return part_of<As>(load<unsigned short>(row + at, aligned), C::offset);
    if (Bits > 8) return part_of<As>(load<unsigned short>(row + at + C::offset, false), 0);
    return As::of((row + at)[C::offset]);
  }

  // `Count` raised samples from `x` on, which is a multiple of that. Unless they are `whole`, which
  // means aligned and inside the row, the last of the row's `columns` repeats.
  template <class C, int Count>
  static TFCAP_INLINE void read_run(const unsigned char *row, bool whole, int x, int columns,
                                    float *out) {
#pragma unroll
    for (int i = 0; i < Count; i++) {
      const int byte = i * C::step + C::offset;
      if (whole && Count * C::step % 4 == 0 && !grouped)
        out[i] = part_of<Raised>(load<unsigned>(row + unsigned(x) * C::step + byte / 4 * 4, true),
                                 byte % 4);
      else
        out[i] = read<C, Raised>(row, whole, whole ? x + i : min(x + i, columns - 1));
    }
  }
};

TFCAP_INLINE int subsampled(int size, int sub) { return (size + sub - 1) >> (sub - 1); }

} // namespace tfcap
