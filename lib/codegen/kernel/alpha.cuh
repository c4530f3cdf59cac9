// Means in which each colour counts by its alpha, so that a transparent pixel's colour does not show.
namespace tfcap {

// Each pixel also gets this tiny weight, so that a constant alpha gives the plain mean even if it
// is 0.
constexpr float LEAST_WEIGHT = 0x1p-40f;

TFCAP_INLINE Color premultiplied(Color c) { return with_alpha(c * (c.a + LEAST_WEIGHT), c); }

// Turns a mean of premultiplied colours back into a straight colour. Negative taps can make its
// weight 0. `least` is LEAST_WEIGHT on the scale of the mean's alpha.
TFCAP_INLINE Color straight(Color mean, float least = LEAST_WEIGHT) {
  const float weight = mean.a + least;
  return with_alpha(mean * (weight != 0 ? quick_inverse(weight) : 0), mean);
}

template <int Count> TFCAP_INLINE Colors<Count> straight(Colors<Count> means) {
#pragma unroll
  for (int i = 0; i < Count; i++) means[i] = straight(means[i]);
  return means;
}

// A filter's source whose colours are premultiplied as they are fetched.
template <class Source, bool Quick>
struct Premultiplied : Fetching<Premultiplied<Source, Quick>, Quick> {
  static TFCAP_INLINE Color fetch(const Args &a, Pixel at) {
    return premultiplied(Source::fetch(a, at));
  }
};

// The rows of a filter that reads a frame whose pixels are four codes side by side. Alpha keeps the
// scale of its codes. The colours are tiny codes, and their weight by alpha carries the factor
// TINY_FIRST.
template <class Stored> struct PremultipliedRows : Stored {
  using Stored::Stored;
  static constexpr float down_scale = 1, across_scale = 1, least = LEAST_WEIGHT * Stored::mask;

  struct Pixels {
    typename Stored::Words words;

    TFCAP_INLINE float4 operator[](int k) const {
      const int alpha_lane = Stored::offset_of(3);
      const float alpha = float(words.code(k, alpha_lane));
      const float weight = alpha * TINY_FIRST + least * TINY_FIRST;
      auto lane = [&](int l, float tiny) { return l == alpha_lane ? alpha : tiny * weight; };
      const float4 tiny = words[k];
      return {lane(0, tiny.x), lane(1, tiny.y), lane(2, tiny.z), lane(3, tiny.w)};
    }
  };

  TFCAP_INLINE Pixels read(const int *size, int plane, int sample, int y) const {
    return {Stored::read(size, plane, sample, y)};
  }

  // Turns a mean of such pixels back into straight codes.
  static TFCAP_INLINE Color straight(Color mean) {
    const float weight = mean.a + least;
    return with_alpha(mean * (weight != 0 ? TINY_SECOND * quick_inverse(weight) : 0), mean);
  }
};

// The rows of a filter that reads a frame with alpha and subsampled chroma. Interpolating chroma for
// each pixel by itself would be slow, so one component is read at a time, in patches. Its codes are
// weighed by alpha and filtered as a plane, which works because a mean commutes with the colour matrix.
template <class F, class Layout> struct PremultipliedPlanes : Layout {
  static constexpr bool finite = true;
  static constexpr int row_unit = WholePatch::height;
  static constexpr float down_scale = 1, across_scale = 1, least = LEAST_WEIGHT * F::C3::most;
  const Surface &surface;

  TFCAP_INLINE PremultipliedPlanes(const Surface &s) : surface(s) {}

  // Four rows of four pixels, which are two patches.
  struct Codes {
    float values[16];

    TFCAP_INLINE float4 operator[](int k) const {
      return {values[4 * k], values[4 * k + 1], values[4 * k + 2], values[4 * k + 3]};
    }
  };

  // Reads a component's codes. Chroma is interpolated, and has the neutral code taken off.
  template <class C, int SubX, int SubY> TFCAP_INLINE Codes codes_of(int x, int y) const {
    typename UnpackColors<F>::template Samples<C, SubX, SubY> upper, lower;
    upper.load(surface, x, y);
    lower.load(surface, x, min(y + row_unit, (surface.height - 1) & -row_unit));
    Codes out;
#pragma unroll
    for (int k = 0; k < 16; k++)
      out.values[k] =
          (k < 8 ? upper : lower).of(surface, k % 4, k / 4 % 2) - (SubX == 1 ? RAISED_ZERO : 0);
    return out;
  }

  // No tap lies past the picture's ends, so the values there do not matter.
  TFCAP_INLINE Codes read(const int *size, int component, int x, int y) const {
    x = min(x, (size[0] - 1) & -4);
    const Codes alpha = codes_of<typename F::C3, 1, 1>(x, y);
    if (component == 3) return alpha;
    Codes out = component == 0   ? codes_of<typename F::C0, 1, 1>(x, y)
                : component == 1 ? codes_of<typename F::C1, F::sub_x, F::sub_y>(x, y)
                                 : codes_of<typename F::C2, F::sub_x, F::sub_y>(x, y);
#pragma unroll
    for (int k = 0; k < 16; k++) out.values[k] *= alpha.values[k] + least;
    return out;
  }

  // Turns a mean of such pixels back into straight codes.
  static TFCAP_INLINE Color straight(Color mean) { return tfcap::straight(mean, least); }
};

// The source of a stage that samples, which gets straight colours from each read.
template <class Source, bool Quick> struct AlphaBlending : Source {
  static TFCAP_INLINE Color blend(const Args &a, Pair across, Pair down) {
    return straight(Premultiplied<Source, Quick>::blend(a, across, down));
  }
};

} // namespace tfcap
