// What a stage's code can use. docs/writing-a-stage.md is its manual.
//
// Users' files may have any other global name, so a new helper goes into the namespace tfcap.

#define TFCAP_INLINE __device__ __forceinline__

template <class A, class B> struct TfcapSame { static constexpr bool value = false; };
template <class A> struct TfcapSame<A, A> { static constexpr bool value = true; };

// NVRTC finds pow(c.r, 2.2), min(c.r, 1) and sin(x) ambiguous. The CPU device has these already.
#ifdef __CUDACC_RTC__
#define TFCAP_MIXED_1(name) \
  TFCAP_INLINE float name(int x) { return name(float(x)); }
#define TFCAP_MIXED_2(name)                                              \
  template <class X, class Y, class Common = decltype(X() * Y() * 1.0f)> \
  TFCAP_INLINE Common name(X x, Y y) {                                   \
    return name(Common(x), Common(y));                                   \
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
template <class X, class Low, class High> TFCAP_INLINE float clamp(X x, Low low, High high) {
  return clamp(float(x), float(low), float(high));
}

struct Color {
  float r, g, b, a;
};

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
template <class Low, class High> TFCAP_INLINE Color clamp(Color c, Low low, High high) {
  return {clamp(c.r, low, high), clamp(c.g, low, high), clamp(c.b, low, high),
          clamp(c.a, low, high)};
}
TFCAP_INLINE Color operator-(Color c) { return 0 - c; }
// With the weights of BT.709.
TFCAP_INLINE float luma(Color c) { return 0.2126f * c.r + 0.7152f * c.g + 0.0722f * c.b; }

typedef FrameLayout Frame;
typedef CubeLayout Cube;

struct Place : Frame {
  int x, y;
  int pass;

  // Between a field's rows and the whole picture's. Without fields, both change nothing.
  TFCAP_INLINE int row() const { return y * fields + field; }
  TFCAP_INLINE float in_field(float picture_y) const {
    return fields == 1 ? picture_y : (picture_y - field + 0.5f) / 2;
  }

  // For stages that read no neighbours, and so need not know of fields.
  TFCAP_INLINE Place in_picture() const {
    return {{time, frame, width, rows, step_x, step_y, 1, 0, rows}, x, row(), pass};
  }
};

// Reading anywhere, for a `Self` that has `width`, `height` and `fetch(x, y)`.
template <class Self> struct TfcapSampling {
  // The pixel, or outside the picture the nearest one.
  TFCAP_INLINE Color operator()(int x, int y) const {
    const Self &self = *static_cast<const Self *>(this);
    return self.fetch(clamp(x, 0, self.width - 1), clamp(y, 0, self.height - 1));
  }

  // Bilinear, with pixel centres at half integers.
  TFCAP_INLINE Color at(float x, float y) const {
    x = clamp(x - 0.5f, -1.0f, 32768.0f), y = clamp(y - 0.5f, -1.0f, 32768.0f);
    float left = floorf(x), top = floorf(y), right_share = x - left, bottom_share = y - top;
    Color sum = {};
#pragma unroll 1
    for (int dy = 0; dy <= (bottom_share > 0); dy++)
#pragma unroll 1
      for (int dx = 0; dx <= (right_share > 0); dx++)
        sum += (*this)(int(left) + dx, int(top) + dy) *
               ((dx ? right_share : 1 - right_share) * (dy ? bottom_share : 1 - bottom_share));
    return sum;
  }
};

struct Picture : PictureLayout, TfcapSampling<Picture> {
  TFCAP_INLINE Color fetch(int x, int y) const {
    float4 v = reinterpret_cast<const float4 *>(data)[unsigned(y * pitch + x)];
    return {v.x, v.y, v.z, v.w};
  }

  // Does nothing outside the picture.
  TFCAP_INLINE void store(int x, int y, Color c) const {
    if (x < 0 || y < 0 || x >= width || y >= height) return;
    reinterpret_cast<float4 *>(data)[unsigned(y * pitch + x)] = make_float4(c.r, c.g, c.b, c.a);
  }
};

// To the nearest of 0 to `most`, and at a tie to the even one. NaN becomes 0.
TFCAP_INLINE unsigned quantize(float value, float most) {
  return __float2uint_rn(fminf(fmaxf(value, 0.0f), most));
}

// For filters in two passes: the pixel `distance` away, down in even passes and across in odd ones.
// A block reads many more rows than its own, which costs least before they have become floats.
template <class In> TFCAP_INLINE Color along(const In &in, Place at, int distance) {
  return at.pass % 2 ? in(at.x + distance, at.y) : in(at.x, at.y + distance);
}

struct Gaussian {
  int radius;
  float falloff; // The weights are powers of 2.

  TFCAP_INLINE Gaussian(float sigma)
      : radius(int(ceilf(3 * sigma))), falloff(-0.72134752f / fmaxf(sigma * sigma, 1e-6f)) {}

  // Of `tap(d)`, for d from -radius to radius.
  template <class Tap> TFCAP_INLINE Color average(Tap tap) const {
    Color sum = {};
    float total = 0, weight = 0.5f; // The middle tap is read twice.
    for (int d = 0; d <= radius; d++) {
      sum += (tap(-d) + tap(d)) * weight;
      total += 2 * weight;
      weight = exp2f(falloff * float((d + 1) * (d + 1)));
    }
    return sum * (1 / total);
  }
};
