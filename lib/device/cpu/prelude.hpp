// What NVRTC has built in, for the system's C++ compiler. The CPU device puts it before each
// source.

#define __global__
#define __device__
#define __host__
#define __constant__
#define __managed__
#define __grid_constant__
#define __forceinline__ inline __attribute__((always_inline))
#define __noinline__
#define __launch_bounds__(...)
#define __align__(n) __attribute__((aligned(n)))

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;

#define TFCAP_VECTORS(name, T)                                       \
  struct name##1 {                                                   \
    T x;                                                             \
  };                                                                 \
  struct alignas(2 * sizeof(T)) name##2 {                            \
    T x, y;                                                          \
  };                                                                 \
  struct name##3 {                                                   \
    T x, y, z;                                                       \
  };                                                                 \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 {       \
    T x, y, z, w;                                                    \
  };                                                                 \
  inline name##1 make_##name##1(T x) { return {x}; }                 \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }         \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
TFCAP_VECTORS(char, signed char)
TFCAP_VECTORS(uchar, unsigned char)
TFCAP_VECTORS(short, short)
TFCAP_VECTORS(ushort, unsigned short)
TFCAP_VECTORS(int, int)
TFCAP_VECTORS(uint, unsigned)
TFCAP_VECTORS(long, long)
TFCAP_VECTORS(ulong, unsigned long)
TFCAP_VECTORS(longlong, long long)
TFCAP_VECTORS(ulonglong, unsigned long long)
TFCAP_VECTORS(float, float)
TFCAP_VECTORS(double, double)

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};

static __thread uint3 threadIdx, blockIdx, blockDim, gridDim;

// The templates take only what they can compute with, which leaves vectors to other overloads.
#define TFCAP_MATH_1(name)                          \
  extern "C" float name##f(float);                  \
  extern "C" double name(double);                   \
  inline float name(float x) { return name##f(x); } \
  template <class T> auto name(T x)->decltype((double)x) { return name((double)x); }
#define TFCAP_MATH_2(name)                                                           \
  extern "C" float name##f(float, float);                                            \
  extern "C" double name(double, double);                                            \
  inline float name(float x, float y) { return name##f(x, y); }                      \
  template <class T, class U> auto name(T x, U y)->decltype((double)x + (double)y) { \
    return name((double)x, (double)y);                                               \
  }
// clang-format off
TFCAP_MATH_1(sin) TFCAP_MATH_1(cos) TFCAP_MATH_1(tan) TFCAP_MATH_1(asin) TFCAP_MATH_1(acos)
TFCAP_MATH_1(atan) TFCAP_MATH_1(sinh) TFCAP_MATH_1(cosh) TFCAP_MATH_1(tanh) TFCAP_MATH_1(exp)
TFCAP_MATH_1(exp2) TFCAP_MATH_1(exp10) TFCAP_MATH_1(expm1) TFCAP_MATH_1(log) TFCAP_MATH_1(log2)
TFCAP_MATH_1(log10) TFCAP_MATH_1(log1p) TFCAP_MATH_1(sqrt) TFCAP_MATH_1(cbrt) TFCAP_MATH_1(erf)
TFCAP_MATH_1(fabs) TFCAP_MATH_1(floor) TFCAP_MATH_1(ceil) TFCAP_MATH_1(trunc) TFCAP_MATH_1(round)
TFCAP_MATH_1(rint) TFCAP_MATH_1(nearbyint) TFCAP_MATH_2(pow) TFCAP_MATH_2(atan2)
TFCAP_MATH_2(fmod) TFCAP_MATH_2(hypot) TFCAP_MATH_2(copysign)
    // clang-format on
    extern "C" float fmaf(float, float, float);
extern "C" void *memcpy(void *, const void *, size_t);
extern "C" void *memset(void *, int, size_t);
extern "C" int printf(const char *, ...);

namespace tfcap_cpu {
template <class T> T &some();
}

// As CUDA's, these give the other argument for a NaN.
template <class T, class U, class = decltype(tfcap_cpu::some<U>() < tfcap_cpu::some<T>())>
auto min(T a, U b) {
  return b < a || a != a ? b : a;
}
template <class T, class U, class = decltype(tfcap_cpu::some<U>() > tfcap_cpu::some<T>())>
auto max(T a, U b) {
  return b > a || a != a ? b : a;
}
inline float fminf(float a, float b) { return min(a, b); }
inline float fmaxf(float a, float b) { return max(a, b); }
template <class T, class U> auto fmin(T a, U b) { return min(a, b); }
template <class T, class U> auto fmax(T a, U b) { return max(a, b); }
template <class T, class = decltype(tfcap_cpu::some<T>() < 0)> auto abs(T x) {
  return x < 0 ? -x : +x;
}
template <class T> bool isnan(T x) { return __builtin_isnan(x); }
template <class T> bool isinf(T x) { return __builtin_isinf(x); }
template <class T> bool isfinite(T x) { return __builtin_isfinite(x); }
template <class T> T __ldg(const T *p) { return *p; }

inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline float sinpif(float x) { return (float)sin(3.14159265358979323846 * x); }
inline float cospif(float x) { return (float)cos(3.14159265358979323846 * x); }
inline void sincosf(float x, float *s, float *c) { *s = sinf(x), *c = cosf(x); }
inline float __sinf(float x) { return sinf(x); }
inline float __cosf(float x) { return cosf(x); }
inline float __expf(float x) { return expf(x); }
inline float __logf(float x) { return logf(x); }
inline float __powf(float x, float y) { return powf(x, y); }
inline float __fdividef(float x, float y) { return x / y; }
inline float __saturatef(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }
inline int __float2int_rn(float x) { return (int)rintf(x); }
inline int __float2int_rd(float x) { return (int)floorf(x); }
inline int __popc(unsigned x) { return __builtin_popcount(x); }

namespace tfcap_cpu {

template <class To, class From> To bits(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

template <class T, class F> T atomic(T *address, F change) {
  T old, changed;
  __atomic_load(address, &old, __ATOMIC_RELAXED);
  do changed = change(old);
  while (!__atomic_compare_exchange(address, &old, &changed, true, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED));
  return old;
}

// This has to match cpu_entry in kernel.h.
struct Entry {
  size_t num_params;
  const size_t *param_bytes;
  void (*run)(void **, const unsigned *, const unsigned *, size_t, size_t);
};

template <auto kernel> struct Kernel;
template <class... Params, void (*kernel)(Params...)> struct Kernel<kernel> {
  static constexpr size_t count = sizeof...(Params), bytes[] = {sizeof(Params)..., 0};

  // Braces make the arguments be read in order.
  struct Blocks {
    Blocks(size_t first, size_t end, const Params &...args) {
      const uint3 grid = gridDim, block = blockDim;
      for (size_t b = first; b < end; b++) {
        blockIdx = {unsigned(b % grid.x), unsigned(b / grid.x % grid.y),
                    unsigned(b / grid.x / grid.y)};
        for (unsigned z = 0; z < block.z; z++)
          for (unsigned y = 0; y < block.y; y++)
            for (unsigned x = 0; x < block.x; x++) threadIdx = {x, y, z}, kernel(args...);
      }
    }
  };

  static void run(void **args, const unsigned *grid, const unsigned *block, size_t first,
                  size_t end) {
    gridDim = {grid[0], grid[1], grid[2]};
    blockDim = {block[0], block[1], block[2]};
    Blocks{first, end, *(const Params *)*args++...};
  }
};

} // namespace tfcap_cpu

inline unsigned __float_as_uint(float x) { return tfcap_cpu::bits<unsigned>(x); }
inline int __float_as_int(float x) { return tfcap_cpu::bits<int>(x); }
inline float __uint_as_float(unsigned x) { return tfcap_cpu::bits<float>(x); }
inline float __int_as_float(int x) { return tfcap_cpu::bits<float>(x); }

#define TFCAP_ATOMIC(name, result)                                         \
  template <class T, class U> T name(T *address, U operand) {              \
    T value = operand;                                                     \
    return tfcap_cpu::atomic(address, [=](T old) -> T { return result; }); \
  }
TFCAP_ATOMIC(atomicAdd, old + value)
TFCAP_ATOMIC(atomicSub, old - value)
TFCAP_ATOMIC(atomicMin, min(old, value))
TFCAP_ATOMIC(atomicMax, max(old, value))
TFCAP_ATOMIC(atomicOr, old | value)
TFCAP_ATOMIC(atomicExch, value)

#define TFCAP_EXPORT(symbol, ...)                                                     \
  extern "C" __attribute__((visibility("default"))) const tfcap_cpu::Entry symbol = { \
      tfcap_cpu::Kernel<&__VA_ARGS__>::count, tfcap_cpu::Kernel<&__VA_ARGS__>::bytes, \
      tfcap_cpu::Kernel<&__VA_ARGS__>::run};
