// Vector arithmetic and the helpers of shading languages, for stage code.
//
// Users' files may define the same functions and operators, and theirs have to win. So each one here
// is a template that takes every argument through a constructor, which is the worst match that C++
// knows. emit_helpers.c makes the names in tfcap::shader global where the code calls them.
namespace tfcap::lanes {

struct Lanes {
  float x, y, z, w;
};

TFCAP_INLINE Lanes lanes_of(float2 v) { return {v.x, v.y, 0, 0}; }
TFCAP_INLINE Lanes lanes_of(float3 v) { return {v.x, v.y, v.z, 0}; }
TFCAP_INLINE Lanes lanes_of(float4 v) { return {v.x, v.y, v.z, v.w}; }
TFCAP_INLINE Lanes lanes_of(Color c) { return {c.r, c.g, c.b, c.a}; }

// The three sorts of argument. A number stands for all of a vector's components.
struct Number : Lanes {
  TFCAP_INLINE Number(float n) : Lanes{n, n, n, n} {}
};
template <class T> struct Vector : Lanes {
  TFCAP_INLINE Vector(T v) : Lanes(lanes_of(v)) {}
};
template <class T> struct Either : Lanes {
  TFCAP_INLINE Either(T v) : Lanes(lanes_of(v)) {}
  TFCAP_INLINE Either(float n) : Lanes{n, n, n, n} {}
};

template <class T, auto f, class... Arguments> TFCAP_INLINE T each(Arguments... a) {
  if constexpr (sizeof(T) == 4)
    return f(a.x...);
  else if constexpr (sizeof(T) == 8)
    return {f(a.x...), f(a.y...)};
  else if constexpr (sizeof(T) == 12)
    return {f(a.x...), f(a.y...), f(a.z...)};
  else
    return {f(a.x...), f(a.y...), f(a.z...), f(a.w...)};
}

template <class T> TFCAP_INLINE float sum_of_products(Lanes a, Lanes b) {
  float sum = a.x * b.x + a.y * b.y;
  if constexpr (sizeof(T) > 8) sum += a.z * b.z;
  if constexpr (sizeof(T) > 12) sum += a.w * b.w;
  return sum;
}

// What each function does to one component.
TFCAP_INLINE float of_add(float a, float b) { return a + b; }
TFCAP_INLINE float of_subtract(float a, float b) { return a - b; }
TFCAP_INLINE float of_multiply(float a, float b) { return a * b; }
TFCAP_INLINE float of_divide(float a, float b) { return a / b; }
TFCAP_INLINE float of_negate(float a) { return -a; }
TFCAP_INLINE float of_abs(float a) { return fabsf(a); }
TFCAP_INLINE float of_floor(float a) { return floorf(a); }
TFCAP_INLINE float of_ceil(float a) { return ceilf(a); }
TFCAP_INLINE float of_round(float a) { return roundf(a); }
TFCAP_INLINE float of_sqrt(float a) { return sqrtf(a); }
TFCAP_INLINE float of_exp(float a) { return expf(a); }
TFCAP_INLINE float of_exp2(float a) { return exp2f(a); }
TFCAP_INLINE float of_log(float a) { return logf(a); }
TFCAP_INLINE float of_log2(float a) { return log2f(a); }
TFCAP_INLINE float of_sin(float a) { return sinf(a); }
TFCAP_INLINE float of_cos(float a) { return cosf(a); }
TFCAP_INLINE float of_pow(float a, float b) { return powf(a, b); }
TFCAP_INLINE float of_min(float a, float b) { return fminf(a, b); }
TFCAP_INLINE float of_max(float a, float b) { return fmaxf(a, b); }
TFCAP_INLINE float of_clamp(float a, float low, float high) { return clamp(a, low, high); }
TFCAP_INLINE float of_lerp(float a, float b, float t) { return lerp(a, b, t); }
TFCAP_INLINE float of_mix(float a, float b, float t) { return a * (1 - t) + b * t; }
TFCAP_INLINE float of_fract(float a) { return a - floorf(a); }
TFCAP_INLINE float of_saturate(float a) { return __saturatef(a); }
TFCAP_INLINE float of_sign(float a) { return float(a > 0) - float(a < 0); }
TFCAP_INLINE float of_radians(float a) { return a * 0.0174532925f; }
TFCAP_INLINE float of_degrees(float a) { return a * 57.2957795f; }
TFCAP_INLINE float of_mod(float a, float b) { return a - b * floorf(a / b); }
TFCAP_INLINE float of_step(float edge, float a) { return a < edge ? 0.0f : 1.0f; }
TFCAP_INLINE float of_smoothstep(float from, float to, float a) {
  const float t = __saturatef((a - from) / (to - from));
  return t * t * (3 - 2 * t);
}

// A list among the parameters of pixel{}, which is a vector and can be indexed too.
template <class T> struct List : T {
  TFCAP_INLINE List(const float *values) {
    this->x = values[0], this->y = values[1];
    if constexpr (sizeof(T) > 8) this->z = values[2];
    if constexpr (sizeof(T) > 12) this->w = values[3];
  }
  TFCAP_INLINE float operator[](int i) const {
    const Lanes v = lanes_of(*this);
    return i == 0 ? v.x : i == 1 ? v.y : i == 2 ? v.z : v.w;
  }
};

} // namespace tfcap::lanes

// clang-format off
#define TFCAP_NUMBER tfcap::lanes::Number
#define TFCAP_VECTOR(T) tfcap::lanes::Vector<T>
#define TFCAP_EITHER(T) tfcap::lanes::Either<T>
#define TFCAP_LANEWISE(T, name, f, arguments, ...) \
  template <class R = T> TFCAP_INLINE T name(__VA_ARGS__) { \
    return tfcap::lanes::each<R, tfcap::lanes::of_##f> arguments; \
  }

// There is one overload for each place that the first vector can have among the arguments.
#define TFCAP_UNARY(T, name, f) TFCAP_LANEWISE(T, name, f, (a), TFCAP_VECTOR(T) a)
#define TFCAP_BINARY(T, name, f) \
  TFCAP_LANEWISE(T, name, f, (a, b), TFCAP_VECTOR(T) a, TFCAP_EITHER(T) b) \
  TFCAP_LANEWISE(T, name, f, (a, b), TFCAP_NUMBER a, TFCAP_VECTOR(T) b)
#define TFCAP_TERNARY(T, name, f) \
  TFCAP_LANEWISE(T, name, f, (a, b, c), TFCAP_VECTOR(T) a, TFCAP_EITHER(T) b, TFCAP_EITHER(T) c) \
  TFCAP_LANEWISE(T, name, f, (a, b, c), TFCAP_NUMBER a, TFCAP_VECTOR(T) b, TFCAP_EITHER(T) c) \
  TFCAP_LANEWISE(T, name, f, (a, b, c), TFCAP_NUMBER a, TFCAP_NUMBER b, TFCAP_VECTOR(T) c)

#define TFCAP_OPERATOR(T, op, f) \
  TFCAP_BINARY(T, operator op, f) \
  template <class R = T> TFCAP_INLINE T &operator op##=(T &a, TFCAP_EITHER(T) b) { \
    return a = tfcap::lanes::each<R, tfcap::lanes::of_##f>(TFCAP_VECTOR(R)(a), b); \
  }
#define TFCAP_OPERATORS(T) \
  TFCAP_OPERATOR(T, +, add) TFCAP_OPERATOR(T, -, subtract) TFCAP_OPERATOR(T, *, multiply) \
  TFCAP_OPERATOR(T, /, divide) TFCAP_UNARY(T, operator-, negate)
TFCAP_OPERATORS(float2) TFCAP_OPERATORS(float3) TFCAP_OPERATORS(float4)

// These names are global functions of numbers already, so no file has another use for them.
#define TFCAP_FOR_VECTORS(arity, name) \
  arity(float2, name, name) arity(float3, name, name) arity(float4, name, name) arity(Color, name, name)
TFCAP_FOR_VECTORS(TFCAP_UNARY, abs) TFCAP_FOR_VECTORS(TFCAP_UNARY, floor)
TFCAP_FOR_VECTORS(TFCAP_UNARY, ceil) TFCAP_FOR_VECTORS(TFCAP_UNARY, round)
TFCAP_FOR_VECTORS(TFCAP_UNARY, sqrt) TFCAP_FOR_VECTORS(TFCAP_UNARY, exp)
TFCAP_FOR_VECTORS(TFCAP_UNARY, exp2) TFCAP_FOR_VECTORS(TFCAP_UNARY, log)
TFCAP_FOR_VECTORS(TFCAP_UNARY, log2) TFCAP_FOR_VECTORS(TFCAP_UNARY, sin)
TFCAP_FOR_VECTORS(TFCAP_UNARY, cos) TFCAP_FOR_VECTORS(TFCAP_BINARY, pow)
TFCAP_FOR_VECTORS(TFCAP_BINARY, min) TFCAP_FOR_VECTORS(TFCAP_BINARY, max)
TFCAP_FOR_VECTORS(TFCAP_TERNARY, clamp) TFCAP_FOR_VECTORS(TFCAP_TERNARY, lerp)

namespace tfcap::shader {

#define TFCAP_HELPER_1(name) TFCAP_FOR_VECTORS(TFCAP_UNARY, name) \
  TFCAP_LANEWISE(float, name, name, (a), TFCAP_NUMBER a)
#define TFCAP_HELPER_2(name) TFCAP_FOR_VECTORS(TFCAP_BINARY, name) \
  TFCAP_LANEWISE(float, name, name, (a, b), TFCAP_NUMBER a, TFCAP_NUMBER b)
#define TFCAP_HELPER_3(name) TFCAP_FOR_VECTORS(TFCAP_TERNARY, name) \
  TFCAP_LANEWISE(float, name, name, (a, b, c), TFCAP_NUMBER a, TFCAP_NUMBER b, TFCAP_NUMBER c)
TFCAP_HELPER_1(fract) TFCAP_HELPER_1(saturate) TFCAP_HELPER_1(sign) TFCAP_HELPER_1(radians)
TFCAP_HELPER_1(degrees) TFCAP_HELPER_2(mod) TFCAP_HELPER_2(step) TFCAP_HELPER_3(mix)
TFCAP_HELPER_3(smoothstep)

#define TFCAP_GEOMETRY(T) \
  template <class R = T> TFCAP_INLINE float dot(TFCAP_VECTOR(T) a, TFCAP_VECTOR(T) b) { \
    return lanes::sum_of_products<R>(a, b); \
  } \
  template <class R = T> TFCAP_INLINE float length(TFCAP_VECTOR(T) a) { return sqrtf(dot<R>(a, a)); } \
  template <class R = T> TFCAP_INLINE float distance(TFCAP_VECTOR(T) a, TFCAP_VECTOR(T) b) { \
    return length<R>(lanes::each<R, lanes::of_subtract>(a, b)); \
  } \
  template <class R = T> TFCAP_INLINE T normalize(TFCAP_VECTOR(T) a) { \
    return lanes::each<R, lanes::of_multiply>(a, TFCAP_NUMBER(rsqrtf(dot<R>(a, a)))); \
  } \
  template <class R = T> TFCAP_INLINE T reflect(TFCAP_VECTOR(T) a, TFCAP_VECTOR(T) normal) { \
    const R away = lanes::each<R, lanes::of_multiply>(normal, TFCAP_NUMBER(2 * dot<R>(a, normal))); \
    return lanes::each<R, lanes::of_subtract>(a, TFCAP_VECTOR(R)(away)); \
  }
TFCAP_GEOMETRY(float2) TFCAP_GEOMETRY(float3) TFCAP_GEOMETRY(float4)

template <class = void> TFCAP_INLINE float3 cross(lanes::Vector<float3> a, lanes::Vector<float3> b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
  // clang-format on

  template <class = void> TFCAP_INLINE float3 rgb(lanes::Vector<Color> c) {
    return {c.x, c.y, c.z};
  }
  template <class = void> TFCAP_INLINE float4 rgba(lanes::Vector<Color> c) {
    return {c.x, c.y, c.z, c.w};
  }
  template <class = void>
  TFCAP_INLINE Color with_rgb(lanes::Vector<Color> c, lanes::Either<float3> v) {
    return {v.x, v.y, v.z, c.w};
  }
  template <class = void> TFCAP_INLINE Color to_color(lanes::Vector<float4> v) {
    return {v.x, v.y, v.z, v.w};
  }
  template <class = void>
  TFCAP_INLINE Color to_color(lanes::Vector<float3> v, lanes::Number alpha = 1) {
    return {v.x, v.y, v.z, alpha.x};
  }

} // namespace tfcap::shader
