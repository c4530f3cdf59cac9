// Where the samples of a pixel format lie. format.c has the table that fills in these templates.
namespace tfcap {

typedef SurfaceLayout Surface;

// A plane of -1 means that the format lacks the component.
template <int Plane, int Offset, int Step> struct Component {
  static constexpr int plane = Plane, offset = Offset, step = Step;
  static constexpr bool present = Plane >= 0;

  static TFCAP_INLINE unsigned char *row(const Surface &s, int y) {
    return s.plane[present ? Plane : 0] + y * s.stride[present ? Plane : 0];
  }
};

// Any stride is allowed, so a word may not be aligned.
template <class Word> TFCAP_INLINE unsigned load(const unsigned char *bytes) {
  if (size_t(bytes) % sizeof(Word) == 0) return *reinterpret_cast<const Word *>(bytes);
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

template <int Bits, int Shift, int SubX, int SubY, bool Yuv, bool Alpha, class First, class Second,
          class Third, class Fourth>
struct Format {
  typedef First C0; // Y' or R'
  typedef Second C1;
  typedef Third C2;
  typedef Fourth C3; // Alpha, or padding.
  static constexpr int sub_x = SubX, sub_y = SubY;
  static constexpr bool yuv = Yuv, alpha = Alpha;
  static constexpr unsigned most = (1u << Bits) - 1;
  // A pixel is one 32-bit word.
  static constexpr bool one_word = Bits == 8 && C3::present && C3::step == 4;
  // v210: offsets and steps count 10-bit samples, three to a word and twelve to a group.
  static constexpr bool grouped = Bits == 10 && Yuv && C1::plane == 0;
  // The chroma samples that one thread writes, so that no two threads share a byte.
  static constexpr int cells = grouped ? 3 : 1;

  template <class C> static TFCAP_INLINE float read(const Surface &s, int x, int y) {
    const unsigned char *row = C::row(s, y);
    int at = C::offset + x * C::step;
    if (grouped) return float(load<unsigned>(row + at / 3 * 4) >> at % 3 * 10 & most);
    if (Bits > 8) return float(load<unsigned short>(row + at) >> Shift & most);
    return float(row[at]);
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
  return row[0] * x + row[1] * y + row[2] * z + row[3];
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
