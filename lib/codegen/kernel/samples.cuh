// Where the samples of a pixel format lie. format.c has the table that fills in these templates.
namespace tfcap {

typedef SurfaceLayout Surface;

// A plane of -1 means that the format lacks the component.
template <int Plane, int Offset, int Step> struct Component {
  static constexpr int plane = Plane, offset = Offset, step = Step;
  static constexpr bool present = Plane >= 0;

  static TFCAP_INLINE unsigned char *row(const Surface &s, int y) {
    return s.plane[present ? Plane : 0] + size_t(unsigned(y)) * s.stride[present ? Plane : 0];
  }

  // Of an aligned surface, whose offsets fit in 32 bits.
  static TFCAP_INLINE unsigned word(const Surface &s, unsigned index, unsigned y) {
    return reinterpret_cast<const unsigned *>(s.plane[Plane])[y * (s.stride[Plane] / 4) + index];
  }
};

// What a read may rely on. Each op hands it on, and it is constant once they are inlined.
enum Access {
  ACCESS_ANY,
  ACCESS_ALIGNED, // All of the kernel's surfaces are.
  ACCESS_WORDS, // Likewise, and the compiler knows the place modulo 4, so neighbours can share a load.
};

// Any stride is allowed, so a word may not be aligned.
template <class Word> TFCAP_INLINE unsigned load(const unsigned char *bytes, Access access) {
  if (access != ACCESS_ANY || size_t(bytes) % sizeof(Word) == 0)
    return *reinterpret_cast<const Word *>(bytes);
  unsigned word = 0;
  for (unsigned i = 0; i < sizeof(Word); i++) word |= unsigned(bytes[i]) << 8 * i;
  return word;
}

template <class Word> TFCAP_INLINE void store(unsigned char *bytes, unsigned word) {
  if (size_t(bytes) % sizeof(Word) == 0)
    *reinterpret_cast<Word *>(bytes) = Word(word);
  else
    for (unsigned i = 0; i < sizeof(Word); i++) bytes[i] = (unsigned char)(word >> 8 * i);
}

// A GPU converts slowly, so a code value is raised: it becomes the last digits of this float.
constexpr float RAISED_ZERO = 0x1p23f;
constexpr unsigned RAISED_ZERO_BITS = 0x4b000000;
TFCAP_INLINE float raised(unsigned code) { return __uint_as_float(RAISED_ZERO_BITS | code); }

// One byte of the word: raised, and as a share of 255.
#ifdef __CUDA_ARCH__
TFCAP_INLINE float raised(unsigned word, int which) {
  return __uint_as_float(__byte_perm(RAISED_ZERO_BITS, word, 0x3004 | which));
}
TFCAP_INLINE float share_of(unsigned word, int which) {
  return fmaf(raised(word, which), 1.0f / 255, -RAISED_ZERO * (1.0f / 255));
}
#else
inline float raised(unsigned word, int which) { return raised(word >> 8 * which & 255); }
inline float share_of(unsigned word, int which) {
  return (raised(word, which) - RAISED_ZERO) * (1.0f / 255);
}
#endif
TFCAP_INLINE float byte_of(unsigned word, int which) { return raised(word, which) - RAISED_ZERO; }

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

template <int Bits, int Shift, int SubX, int SubY, bool Yuv, bool Alpha, bool FullRgb, class First,
          class Second, class Third, class Fourth>
struct Format {
  typedef First C0; // Y' or R'
  typedef Second C1;
  typedef Third C2;
  typedef Fourth C3; // Alpha, or padding.
  static constexpr int sample_bytes = Bits > 8 ? 2 : 1, shift = Shift, sub_x = SubX, sub_y = SubY;
  static constexpr bool yuv = Yuv, alpha = Alpha, full_rgb = FullRgb;
  static constexpr unsigned most = (1u << Bits) - 1;
  // A pixel is one 32-bit word.
  static constexpr bool one_word = Bits == 8 && C3::present && C3::step == 4;
  // v210: offsets and steps count 10-bit samples, three to a word and twelve to a group.
  static constexpr bool grouped = Bits == 10 && Yuv && C1::plane == 0;
  // The chroma samples that one thread writes, so that no two threads share a byte.
  static constexpr int cells = grouped ? 3 : 1;

  template <class C>
  static TFCAP_INLINE float read_raised(const Surface &s, Access access, int x, int y) {
    const unsigned char *row = C::row(s, y);
    const unsigned at = unsigned(x) * C::step;
    if (grouped) {
      const unsigned sample = at + C::offset;
      return raised(load<unsigned>(row + sample / 3 * 4, access) >> sample % 3 * 10 & most);
    }
    if constexpr (4 % C::step == 0)
      if (access == ACCESS_WORDS) {
        const unsigned word = C::word(s, unsigned(x) / (4 / C::step), y), byte = at % 4 + C::offset;
        return Bits > 8 ? raised(word >> (8 * byte + Shift) & most) : raised(word, byte);
      }
    if (Bits > 8) return raised(load<unsigned short>(row + at + C::offset, access) >> Shift & most);
    return raised((row + at)[C::offset]);
  }

  // Chroma comes with its zero taken off.
  template <class C> static TFCAP_INLINE float read(const Surface &s, Access access, int x, int y) {
    constexpr int zero = Yuv && !TfcapSame<C, C0>::value ? 1 << (Bits - 1) : 0;
    return read_raised<C>(s, access, x, y) - (RAISED_ZERO + zero);
  }

  // `group` gathers a grouped format's four words.
  template <class C>
  static TFCAP_INLINE void write(const Surface &s, int x, int y, float value, unsigned *group) {
    if (!C::present) return;
    unsigned code = quantize(value, most);
    int at = C::offset + x * C::step;
    if (grouped)
      group[at % 12 / 3] |= code << at % 3 * 10;
    else if (Bits > 8)
      store<unsigned short>(C::row(s, y) + at, code << Shift);
    else
      C::row(s, y)[at] = (unsigned char)code;
  }
};

TFCAP_INLINE float apply(const float (&row)[4], float x, float y, float z) {
  return row[3] + row[0] * x + row[1] * y + row[2] * z;
}

// Along one axis, the three samples of one grid that make a sample of another. Going to a finer
// grid interpolates; going to a coarser one averages the two pixels' width around the sample.
struct Taps {
  int first;
  float fraction;
  bool averages;

  TFCAP_INLINE Taps(int index, int to_sub, float to_site, int from_sub, float from_site) {
    averages = to_sub > from_sub;
    float at =
        (float(index * to_sub) + (to_sub > 1 ? to_site : 0) - (from_sub > 1 ? from_site : 0)) /
            float(from_sub) -
        (averages ? 0.5f : 0);
    bool same = to_sub == 1 && from_sub == 1;
    first = same ? index : int(floorf(at));
    fraction = same ? 0 : at - floorf(at);
  }

  TFCAP_INLINE int count() const { return 1 + averages + (fraction > 0); }

  TFCAP_INLINE float weight(int i) const {
    if (averages) return 0.5f * (i == 0 ? 1 - fraction : i == 1 ? 1 : fraction);
    return i == 0 ? 1 - fraction : fraction;
  }
};

TFCAP_INLINE int subsampled(int size, int sub) { return (size + sub - 1) / sub; }

} // namespace tfcap
