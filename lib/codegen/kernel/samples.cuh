// Where the samples of a pixel format lie. media/format.c has the table that fills in the templates.
namespace tfcap {

typedef SurfaceLayout Surface;

// Each kernel is compiled for aligned frames, and again if another one comes. In an aligned frame each
// row starts with a 32-bit word, and its last word may be read whole.
constexpr bool aligned = TFCAP_ALIGNED;

// A plane of -1 means that the format lacks the component.
template <int Plane, int Offset, int Step, int Bits> struct Component {
  static constexpr int plane = Plane, offset = Offset, step = Step;
  static constexpr bool present = Plane >= 0;
  static constexpr unsigned most = (1u << Bits) - 1;

  // The address of a byte in row `y` of its plane.
  static TFCAP_INLINE unsigned char *at(const Surface &s, unsigned byte, int y) {
    return s.plane[present ? Plane : 0] + size_t(unsigned(y)) * s.stride[present ? Plane : 0] +
           byte;
  }
};

template <class Word> TFCAP_INLINE unsigned load(const unsigned char *bytes, bool whole = aligned) {
  if (whole) return *reinterpret_cast<const Word *>(bytes);
  unsigned word = 0;
#pragma unroll
  for (unsigned i = 0; i < sizeof(Word); i++) word |= unsigned(bytes[i]) << 8 * i;
  return word;
}

template <class Word> TFCAP_INLINE void store(unsigned char *bytes, unsigned word) {
  if (aligned)
    *reinterpret_cast<Word *>(bytes) = Word(word);
  else
#pragma unroll
    for (unsigned i = 0; i < sizeof(Word); i++) bytes[i] = (unsigned char)(word >> 8 * i);
}

TFCAP_INLINE void prefetch(const void *address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

// The four bytes that start `skipped` bytes into `low`, and continue in `high`.
TFCAP_INLINE unsigned funnel(unsigned low, unsigned high, unsigned skipped) {
#ifdef __CUDA_ARCH__
  return __funnelshift_r(low, high, 8 * skipped);
#else
  return unsigned(((unsigned long long)high << 32 | low) >> 8 * (skipped % 4));
#endif
}

// Loads `Bytes` bytes of a row that has `room` bytes left, which is at least 1. Bytes past the
// row's end get arbitrary values.
template <int Bytes>
TFCAP_INLINE void load_run(const unsigned char *from, int room, unsigned *out) {
  constexpr int count = (Bytes + 3) / 4;
  if constexpr (Bytes == 1) {
    out[0] = *from;
  } else if constexpr (aligned) {
    out[0] = Bytes == 2 ? load<unsigned short>(from) : load<unsigned>(from);
#pragma unroll
    for (int i = 1; i < count; i++) out[i] = load<unsigned>(from + min(4 * i, (room - 1) & ~3));
  } else {
    // The bytes come from the aligned words around them. The row's last word may end the
    // allocation.
    const int skipped = size_t(from) % 4, end = room + skipped, words = end >> 2;
    unsigned around[count + 1], last = 0;
#pragma unroll
    for (int i = 0; i < 3; i++)
      if (words <= count && i < (end & 3)) last |= unsigned(from[4 * words + i - skipped]) << 8 * i;
#pragma unroll
    for (int i = 0; i <= count; i++)
      around[i] = i < words ? load<unsigned>(from - skipped + 4 * i, true) : last;
#pragma unroll
    for (int i = 0; i < count; i++) out[i] = funnel(around[i], around[i + 1], skipped);
  }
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

// The same choices as format_packing in media/format.h.
enum class Packing { bytes, groups, fields };

template <int Bits, int Shift, int SubX, int SubY, bool SitedLeft, bool Yuv, bool Alpha,
          bool FullRgb, class First, class Second, class Third, class Fourth, Packing Packed,
          bool BigEndian>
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
  // Whether the later components each start a plane of their own.
  static constexpr bool second_plane = C1::plane != C0::plane && C1::present;
  static constexpr bool third_plane = C2::plane != C1::plane;
  static constexpr bool fourth_plane = C3::plane != C0::plane && C3::present;
  // v210: offsets and steps count 10-bit samples, three to a word and twelve to a group.
  static constexpr bool grouped = Packed == Packing::groups;
  // A pixel is one word of `step` bytes, and offsets count its bits.
  static constexpr bool bit_fields = Packed == Packing::fields;

  // Converts a word of two 16-bit samples or of one pixel, from the byte order of memory to the
  // device's, or back.
  static TFCAP_INLINE unsigned reordered(unsigned word) {
    if (BigEndian && bit_fields && C0::step == 4) word = word >> 16 | word << 16;
    return BigEndian ? (word >> 8 & 0x00ff00ff) | (word << 8 & 0xff00ff00) : word;
  }

  template <class As> static TFCAP_INLINE float part_of(unsigned word, int byte) {
    return Bits > 8 ? As::of(reordered(word) >> (8 * byte + Shift) & most)
                    : As::of_byte(word, byte);
  }

  template <class C, class As> static TFCAP_INLINE float field_of(unsigned word, int byte) {
    return As::of(reordered(word) >> (8 * byte + C::offset) & C::most);
  }

  // Components that lie in one word are read with it, so that the compiler loads it once.
  template <class C, class As> static TFCAP_INLINE float read(const Surface &s, int x, int y) {
    const unsigned sample = unsigned(x) * C::step + C::offset;
    if constexpr (grouped)
      return As::of(load<unsigned>(C::at(s, sample / 3 * 4, y)) >> sample % 3 * 10 & most);
    const unsigned char *pixel = C::at(s, unsigned(x) * C::step, y);
    if constexpr (bit_fields)
      return field_of<C, As>(C::step == 4 ? load<unsigned>(pixel) : load<unsigned short>(pixel), 0);
    if (aligned && C::step % 4 == 0)
      return part_of<As>(load<unsigned>(pixel + C::offset / 4 * 4), C::offset % 4);
    if (C::step == 2 && (aligned || Bits > 8))
      return part_of<As>(load<unsigned short>(pixel), C::offset);
    if (Bits > 8) return part_of<As>(load<unsigned short>(pixel + C::offset), 0);
    return As::of(pixel[C::offset]);
  }

  // The bytes of `Count` samples of one row, starting at a multiple of `Count`. Components of one
  // plane have the same bytes, so the compiler loads them once.
  template <class C, int Count> struct Run {
    static constexpr int bytes = grouped ? (Count * C::step + 4) / 3 * 4 : Count * C::step;
    unsigned words[C::present ? (bytes + 3) / 4 : 1] = {};
    int skipped; // For v210: how many samples the first word has before those of the run.

    TFCAP_INLINE void load(const Surface &s, int x, int y) {
      const unsigned first = unsigned(x) * C::step, start = grouped ? first / 3 * 4 : first;
      skipped = first % 3;
      const int room = s.row_bytes[C::plane] - start;
      if (!grouped || room > 0) load_run<bytes>(C::at(s, start, y), room, words);
    }

    TFCAP_INLINE float operator[](int i) const { return code<Raised>(i); }

    template <class As> TFCAP_INLINE float code(int i) const {
      const int at = i * C::step + C::offset;
      if constexpr (grouped) {
        const int place = at % 3 + skipped;
        const unsigned word = place < 3 ? words[at / 3] : words[at / 3 + 1];
        return As::of(word >> 10 * (place < 3 ? place : place - 3) & most);
      }
      if constexpr (bit_fields) return field_of<C, As>(words[i * C::step / 4], i * C::step % 4);
      return part_of<As>(words[at / 4], at % 4);
    }
  };
};

// `sub` is 1, 2 or 4.
TFCAP_INLINE int sample_of(int pixel, int sub) { return pixel >> sub / 2; }
TFCAP_INLINE int subsampled(int size, int sub) { return sample_of(size + sub - 1, sub); }

} // namespace tfcap
