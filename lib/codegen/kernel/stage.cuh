// What a stage's code can use. docs/writing-a-stage.md is its manual.
//
// Users' files may have any other global name, so a new helper goes into the namespace tfcap.

#define TFCAP_INLINE __device__ __forceinline__
#define TFCAP_LAMBDA __attribute__((always_inline))

// Unrolls the next loop if its `span` is a constant below `most`. For any other span, the compiler
// ignores the pragma.
#ifdef __CUDA_ARCH__
#pragma nv_diag_suppress 20168, 20169
#define TFCAP_STRINGIFIED(text) _Pragma(#text)
#define TFCAP_UNROLL(span, most) TFCAP_STRINGIFIED(unroll((span) < most ? most : 0))
#else
#define TFCAP_UNROLL(span, most)
#endif

template <class A, class B> struct TfcapSame { static constexpr bool value = false; };
template <class A> struct TfcapSame<A, A> { static constexpr bool value = true; };

struct Color {
  float r, g, b, a;
};

// The templates below are for numbers, and leave vectors to the overloads in shader.cuh.
namespace tfcap {
template <class T> struct NoVector { typedef T type; };
template <> struct NoVector<float2> {};
template <> struct NoVector<float3> {};
template <> struct NoVector<float4> {};
template <> struct NoVector<Color> {};
template <class T> using AsFloat = decltype(float(*static_cast<T *>(nullptr)));
} // namespace tfcap

// NVRTC finds pow(c.r, 2.2), min(c.r, 1) and sin(x) ambiguous. The CPU device has these already.
#ifdef __CUDACC_RTC__
#define TFCAP_MIXED_1(name) \
  TFCAP_INLINE float name(int x) { return name(float(x)); }
#define TFCAP_MIXED_2(name)                                                            \
  template <class X, class Y,                                                          \
            class Common = typename tfcap::NoVector<decltype(X() * Y() * 1.0f)>::type> \
  TFCAP_INLINE Common name(X x, Y y) {                                                 \
    return name(Common(x), Common(y));                                                 \
  }
// clang-format off
TFCAP_MIXED_1(sin) TFCAP_MIXED_1(cos) TFCAP_MIXED_1(tan) TFCAP_MIXED_1(atan) TFCAP_MIXED_1(tanh)
TFCAP_MIXED_1(exp) TFCAP_MIXED_1(exp2) TFCAP_MIXED_1(log) TFCAP_MIXED_1(log2) TFCAP_MIXED_1(log10)
TFCAP_MIXED_1(sqrt) TFCAP_MIXED_1(fabs) TFCAP_MIXED_1(floor) TFCAP_MIXED_1(ceil) TFCAP_MIXED_1(round)
TFCAP_MIXED_2(pow) TFCAP_MIXED_2(atan2) TFCAP_MIXED_2(fmod) TFCAP_MIXED_2(hypot) TFCAP_MIXED_2(fmin)
TFCAP_MIXED_2(fmax) TFCAP_MIXED_2(min) TFCAP_MIXED_2(max);
// clang-format on
#endif

TFCAP_INLINE int clamp(int x, int low, int high) { return min(max(x, low), high); }
TFCAP_INLINE float clamp(float x, float low, float high) { return fminf(fmaxf(x, low), high); }
template <class X, class Low, class High, class = tfcap::AsFloat<X>, class = tfcap::AsFloat<Low>,
          class = tfcap::AsFloat<High>>
TFCAP_INLINE float clamp(X x, Low low, High high) {
  return clamp(float(x), float(low), float(high));
}

#define TFCAP_COLOR_OPERATOR(op)                                                      \
  TFCAP_INLINE Color operator op(Color x, Color y) {                                  \
    return {x.r op y.r, x.g op y.g, x.b op y.b, x.a op y.a};                          \
  }                                                                                   \
  TFCAP_INLINE Color operator op(Color x, float y) { return x op Color{y, y, y, y}; } \
  TFCAP_INLINE Color operator op(float x, Color y) { return Color{x, x, x, x} op y; } \
  template <class T> TFCAP_INLINE Color &operator op##=(Color &x, T y) { return x = x op y; }
TFCAP_COLOR_OPERATOR(+)
TFCAP_COLOR_OPERATOR(-)
TFCAP_COLOR_OPERATOR(*)
TFCAP_COLOR_OPERATOR(/)

TFCAP_INLINE Color min(Color x, Color y) {
  return {fminf(x.r, y.r), fminf(x.g, y.g), fminf(x.b, y.b), fminf(x.a, y.a)};
}
TFCAP_INLINE Color max(Color x, Color y) {
  return {fmaxf(x.r, y.r), fmaxf(x.g, y.g), fmaxf(x.b, y.b), fmaxf(x.a, y.a)};
}

// `c`, with the alpha of `from`.
TFCAP_INLINE Color with_alpha(Color c, Color from) { return {c.r, c.g, c.b, from.a}; }
TFCAP_INLINE Color lerp(Color x, Color y, float t) { return x + (y - x) * t; }
TFCAP_INLINE float lerp(float x, float y, float t) { return x + (y - x) * t; }
template <class Low, class High, class = tfcap::AsFloat<Low>, class = tfcap::AsFloat<High>>
TFCAP_INLINE Color clamp(Color c, Low low, High high) {
  return {clamp(c.r, low, high), clamp(c.g, low, high), clamp(c.b, low, high),
          clamp(c.a, low, high)};
}
TFCAP_INLINE Color operator-(Color c) { return 0 - c; }
// With the weights of BT.709.
TFCAP_INLINE float luma(Color c) { return 0.2126f * c.r + 0.7152f * c.g + 0.0722f * c.b; }

typedef FrameLayout Frame;
typedef CubeLayout Cube;

namespace tfcap {
// A colour goes through the shaper, which is a curve for each channel, and then through the cube.
template <bool HasShaper, bool HasCube> struct Lut {
  static constexpr bool has_shaper = HasShaper, has_cube = HasCube;
  Cube cube, shaper;
};
} // namespace tfcap

struct Place : Frame {
  int x, y;
  int pass;

  // These convert between a field's rows and the whole picture's. Without fields, they change
  // nothing.
  TFCAP_INLINE int row() const { return y * fields + field; }
  TFCAP_INLINE float in_field(float picture_y) const {
    return fields == 1 ? picture_y : (picture_y - field + 0.5f) / 2;
  }

  // The place in the whole picture, for stages that read no neighbours and so need not know of
  // fields.
  TFCAP_INLINE Place in_picture() const {
    return {{time, frame, width, rows, step_x, step_y, 1, 0, rows}, x, row(), pass};
  }
};

namespace tfcap {

// Along one axis, a place between pixel `first` and the next one. `share` is the next pixel's
// weight. Both pixels are inside the picture, unless the share is 0.
struct Pair {
  int first;
  float share;

  // The pair around a place, where pixel centres are at half integers.
  static TFCAP_INLINE Pair around(float place, int size) {
    place = clamp(place - 0.5f, 0.0f, float(size - 1));
#ifdef __CUDA_ARCH__
    // A GPU converts slowly, so the whole part is read from the last digits of a large float.
    const float raised = __fadd_rd(place, 0x1p23f);
    return {__float_as_int(raised) & 0xffff, place - (raised - 0x1p23f)};
#else
    return {int(place), place - floorf(place)};
#endif
  }
};

// The bilinear mean of `fetch(x, y)`. A pixel without a share is not read, as it may be infinite.
template <class Fetch> TFCAP_INLINE Color blend(Pair across, Pair down, Fetch fetch) {
  Color sum = {};
#pragma unroll 1
  for (int dy = 0; dy <= (down.share != 0); dy++)
#pragma unroll 1
    for (int dx = 0; dx <= (across.share != 0); dx++)
      sum += fetch(across.first + dx, down.first + dy) *
             ((dx ? across.share : 1 - across.share) * (dy ? down.share : 1 - down.share));
  return sum;
}

// The taps of a separable stage that takes each pixel from one place: `quarters` of a pixel from
// the centre of the input's first one.
struct Shifted {
  int first, last, quarters;

  TFCAP_INLINE Shifted(int quarters)
      : first(quarters >> 2), last((quarters + 3) >> 2), quarters(quarters) {}
  TFCAP_INLINE float weight(int tap) const { return float(4 - abs(4 * tap - quarters)); }

  // The same along `axis`, for a place that counts the rows of both fields.
  TFCAP_INLINE Shifted(int axis, Place at, int quarters)
      : Shifted(axis && at.fields == 2 ? (quarters - 4 * at.field) / 2 : quarters) {}
};

// The taps of a Gaussian around pixel `center`, out to ceil(3 sigma).
struct GaussianTaps {
  int first, last, center;
  float falloff; // The weights are powers of 2.

  TFCAP_INLINE GaussianTaps(int center, float sigma)
      : first(center - int(ceilf(3 * sigma))), last(2 * center - first), center(center),
        falloff(-0.72134752f / fmaxf(sigma * sigma, 1e-6f)) {}
  TFCAP_INLINE float weight(int tap) const {
    return exp2f(falloff * float((tap - center) * (tap - center)));
  }
};

// The taps from `radius` pixels before `center` to as many after it, with equal weights.
struct BoxTaps {
  int first, last;

  TFCAP_INLINE BoxTaps(int center, int radius) : first(center - radius), last(center + radius) {}
  TFCAP_INLINE float weight(int) const { return 1; }
};

// These are several times as fast on a GPU as sqrtf, exp2f and 1 / x, and within two units of the
// last place.
TFCAP_INLINE float quick_sqrt(float x) {
#ifdef __CUDA_ARCH__
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return sqrtf(x);
#endif
}

TFCAP_INLINE float quick_exp2(float x) {
#ifdef __CUDA_ARCH__
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return exp2f(x);
#endif
}

TFCAP_INLINE float quick_inverse(float x) {
#ifdef __CUDA_ARCH__
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return 1 / x;
#endif
}

} // namespace tfcap

struct Picture : PictureLayout {
  TFCAP_INLINE Color fetch(int x, int y) const {
    float4 v = reinterpret_cast<const float4 *>(data)[unsigned(y * pitch + x)];
    return {v.x, v.y, v.z, v.w};
  }

  // The pixel at (x, y), or the nearest one if that is outside the picture.
  TFCAP_INLINE Color operator()(int x, int y) const {
    return fetch(clamp(x, 0, width - 1), clamp(y, 0, height - 1));
  }

  // Bilinear, with pixel centres at half integers.
  TFCAP_INLINE Color at(float x, float y) const {
    return tfcap::blend(tfcap::Pair::around(x, width), tfcap::Pair::around(y, height),
                        [&](int column, int row) { return fetch(column, row); });
  }

  // Does nothing outside the picture.
  TFCAP_INLINE void store(int x, int y, Color c) const {
    if (x < 0 || y < 0 || x >= width || y >= height) return;
    reinterpret_cast<float4 *>(data)[unsigned(y * pitch + x)] = make_float4(c.r, c.g, c.b, c.a);
  }
};

// Rounds to the nearest of 0 to `most`, and at a tie to the even one. NaN becomes 0.
TFCAP_INLINE unsigned quantize(float value, float most) {
  return __float2uint_rn(fminf(fmaxf(value, 0.0f), most));
}

// For filters in two passes: the pixel `distance` away, down in even passes and across in odd ones.
// A block reads many more rows than its own, which costs least in the first pass, before they have
// become floats.
template <class In> TFCAP_INLINE Color along(const In &in, Place at, int distance) {
  return at.pass % 2 ? in(at.x + distance, at.y) : in(at.x, at.y + distance);
}

struct Gaussian {
  int radius;
  tfcap::GaussianTaps taps;

  TFCAP_INLINE Gaussian(float sigma) : radius(int(ceilf(3 * sigma))), taps(0, sigma) {}

  // The weighted mean of `tap(d)`, for d from -radius to radius.
  template <class Tap> TFCAP_INLINE Color average(Tap tap) const {
    Color sum = {};
    float total = 0, weight = 0.5f; // The middle tap is read twice.
    for (int d = 0; d <= radius; d++) {
      sum += (tap(-d) + tap(d)) * weight;
      total += 2 * weight;
      weight = taps.weight(d + 1);
    }
    return sum * (1 / total);
  }
};
