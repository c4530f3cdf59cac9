// What device code gets from the headers of C, C++ and the CUDA runtime, which NVRTC cannot read.
// It stands before each .cu file that was written for nvcc.

#ifndef __CUDACC__
#define __CUDACC__ 1
#endif
#ifndef __linux__
#define __linux__ 1
#endif
#if defined(__CUDACC_VER_MAJOR__) && !defined(CUDART_VERSION)
#define CUDART_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)
#endif
#ifndef CUDART_VERSION
#define CUDART_VERSION 12080
#endif
#define CUDA_VERSION CUDART_VERSION

// These have to agree with the toolkit's <cuda/std/cstdint>, which declares them again.
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t, intptr_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t, ushort;
typedef unsigned uint32_t, uint;
typedef unsigned long long uint64_t, uintptr_t;
typedef unsigned long ulong;
typedef long ssize_t;

#define CHAR_BIT 8
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define SHRT_MIN (-32768)
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MIN (-INT_MAX - 1)
#define INT_MAX 2147483647
#define UINT_MAX 4294967295U
#define LONG_MIN (-LONG_MAX - 1)
#define LONG_MAX 9223372036854775807L
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MIN (-LLONG_MAX - 1)
#define LLONG_MAX 9223372036854775807LL
#define ULLONG_MAX 18446744073709551615ULL
#define INT8_MIN (-128)
#define INT8_MAX 127
#define UINT8_MAX 255
#define INT16_MIN (-32768)
#define INT16_MAX 32767
#define UINT16_MAX 65535
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LLONG_MIN
#define INT64_MAX LLONG_MAX
#define UINT64_MAX ULLONG_MAX
#define SIZE_MAX ULONG_MAX
#define UINT32_C(n) n##U
#define INT64_C(n) n##LL
#define UINT64_C(n) n##ULL
#define RAND_MAX INT_MAX

#define FLT_MIN 1.17549435e-38f
#define FLT_MAX 3.40282347e38f
#define FLT_EPSILON 1.1920929e-7f
#define DBL_MIN 2.2250738585072014e-308
#define DBL_MAX 1.7976931348623157e308
#define DBL_EPSILON 2.220446049250313e-16
#define INFINITY __builtin_bit_cast(float, 0x7f800000)
#define NAN __builtin_bit_cast(float, 0x7fc00000)
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)

#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 (M_PI / 2)
#define M_PI_4 (M_PI / 4)
#define M_1_PI (1 / M_PI)
#define M_2_PI (2 / M_PI)
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 (M_SQRT2 / 2)

#define register // Old kernels have it, and C++17 does not.

#ifndef NULL
#define NULL 0
#endif

#ifndef __CUDACC_RTC__
// The CPU device reads none of the toolkit's headers, and a failed assertion there would end the
// whole process.
#define assert(...) ((void)0)
#define CUDART_PI M_PI
#define CUDART_PI_F ((float)M_PI)
#define CUDART_INF_F INFINITY
#define CUDART_NAN_F NAN
#endif

// So that `using namespace` holds where their headers are left out.
namespace cooperative_groups {}
namespace cub {}
namespace nvcuda {
namespace wmma {}
} // namespace nvcuda

namespace std {

using ::abs, ::acos, ::asin, ::atan, ::atan2, ::cbrt, ::ceil, ::copysign, ::cos, ::cosh, ::erf;
using ::cosf, ::expf, ::fabsf, ::floorf, ::logf, ::powf, ::sinf, ::sqrtf;
using ::exp, ::exp2, ::expm1, ::fabs, ::floor, ::fma, ::fmax, ::fmin, ::fmod, ::hypot, ::isfinite;
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::intptr_t, ::ptrdiff_t, ::size_t;
using ::isinf, ::isnan, ::log, ::log10, ::log1p, ::log2, ::lrint, ::lround, ::nearbyint, ::pow;
using ::memcpy, ::memset, ::printf;
using ::rint, ::round, ::sin, ::sinh, ::sqrt, ::tan, ::tanh, ::trunc;
using ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t, ::uintptr_t;

template <class T> constexpr const T &min(const T &a, const T &b) { return b < a ? b : a; }
template <class T> constexpr const T &max(const T &a, const T &b) { return a < b ? b : a; }
template <class T> constexpr const T &clamp(const T &x, const T &low, const T &high) {
  return x < low ? low : high < x ? high : x;
}
template <class T> void swap(T &a, T &b) {
  T first = a;
  a = b;
  b = first;
}

template <class T, class U> struct is_same { static constexpr bool value = false; };
template <class T> struct is_same<T, T> { static constexpr bool value = true; };
#if __cplusplus >= 201402L
template <class T, class U> constexpr bool is_same_v = is_same<T, U>::value;
#endif
template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { typedef T type; };
template <bool B, class T = void> using enable_if_t = typename enable_if<B, T>::type;
template <bool, class T, class U> struct conditional { typedef U type; };
template <class T, class U> struct conditional<true, T, U> { typedef T type; };
template <bool B, class T, class U> using conditional_t = typename conditional<B, T, U>::type;

// For integers.
template <class T> struct numeric_limits {
  static constexpr bool is_integer = true, is_signed = T(-1) < T(0);
  static constexpr T max() { return T(ULLONG_MAX >> (64 - 8 * sizeof(T) + is_signed)); }
  static constexpr T min() { return is_signed ? T(-max() - 1) : T(0); }
  static constexpr T lowest() { return min(); }
};
#define TFCAP_LIMITS(T, PREFIX)                                 \
  template <> struct numeric_limits<T> {                        \
    static constexpr bool is_integer = false, is_signed = true; \
    static constexpr T max() { return PREFIX##_MAX; }           \
    static constexpr T min() { return PREFIX##_MIN; }           \
    static constexpr T lowest() { return -max(); }              \
    static constexpr T epsilon() { return PREFIX##_EPSILON; }   \
    static constexpr T infinity() { return INFINITY; }          \
    static constexpr T quiet_NaN() { return NAN; }              \
  };
TFCAP_LIMITS(float, FLT)
TFCAP_LIMITS(double, DBL)

} // namespace std
