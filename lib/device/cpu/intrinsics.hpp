// CUDA's intrinsics and less common functions, for the CPU device. It follows prelude.hpp.

constexpr int warpSize = 32;

// clang-format off
TFCAP_MATH_1(asinh) TFCAP_MATH_1(acosh) TFCAP_MATH_1(atanh) TFCAP_MATH_1(erfc) TFCAP_MATH_1(lgamma)
TFCAP_MATH_1(tgamma) TFCAP_MATH_2(fdim) TFCAP_MATH_2(remainder)
extern "C" {
long lrintf(float), lrint(double), lroundf(float), lround(double), labs(long);
long long llrintf(float), llrint(double), llabs(long long);
float ldexpf(float, int), frexpf(float, int *), modff(float, float *);
double ldexp(double, int), frexp(double, int *), modf(double, double *), fma(double, double, double);
}
// clang-format on

inline float fma(float x, float y, float z) { return fmaf(x, y, z); }
template <class T> auto rsqrt(T x) { return 1 / sqrt(x); }
template <class T> bool signbit(T x) { return __builtin_signbit(x); }
template <class T> void sincos(T x, T *s, T *c) { *s = sin(x), *c = cos(x); }
inline void __sincosf(float x, float *s, float *c) { sincosf(x, s, c); }
inline void sincospif(float x, float *s, float *c) { *s = sinpif(x), *c = cospif(x); }
inline float norm3df(float x, float y, float z) { return sqrtf(x * x + y * y + z * z); }
inline float fdividef(float x, float y) { return x / y; }
inline float __tanf(float x) { return tanf(x); }
inline float __exp10f(float x) { return exp10f(x); }
inline float __log2f(float x) { return log2f(x); }
inline float __log10f(float x) { return log10f(x); }
inline float __fadd_rn(float x, float y) { return x + y; }
inline float __fsub_rn(float x, float y) { return x - y; }
inline float __fmul_rn(float x, float y) { return x * y; }
inline float __fdiv_rn(float x, float y) { return x / y; }
inline float __fmaf_rn(float x, float y, float z) { return fmaf(x, y, z); }
inline float __frcp_rn(float x) { return 1 / x; }
inline float __fsqrt_rn(float x) { return sqrtf(x); }
inline float __frsqrt_rn(float x) { return rsqrtf(x); }

inline int __float2int_ru(float x) { return (int)ceilf(x); }
inline int __float2int_rz(float x) { return (int)x; }
inline unsigned __float2uint_rn(float x) { return (unsigned)rintf(fmaxf(x, 0)); }
inline unsigned __float2uint_rz(float x) { return (unsigned)fmaxf(x, 0); }
inline float __int2float_rn(int x) { return (float)x; }
inline float __uint2float_rn(unsigned x) { return (float)x; }
inline long long __double_as_longlong(double x) { return tfcap_cpu::bits<long long>(x); }
inline double __longlong_as_double(long long x) { return tfcap_cpu::bits<double>(x); }

inline unsigned umin(unsigned x, unsigned y) { return min(x, y); }
inline unsigned umax(unsigned x, unsigned y) { return max(x, y); }
inline int __mul24(int x, int y) { return (int)((long long)(x << 8 >> 8) * (y << 8 >> 8)); }
inline unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
inline int __mulhi(int x, int y) { return (int)((long long)x * y >> 32); }
inline unsigned __umulhi(unsigned x, unsigned y) { return (unsigned long long)x * y >> 32; }
inline unsigned __sad(int x, int y, unsigned z) { return unsigned(max(x, y)) - min(x, y) + z; }
inline unsigned __usad(unsigned x, unsigned y, unsigned z) { return max(x, y) - min(x, y) + z; }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline unsigned __brev(unsigned x) {
  unsigned reversed = 0;
  for (int i = 0; i < 32; i++) reversed = reversed << 1 | (x >> i & 1);
  return reversed;
}

inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
TFCAP_ATOMIC(atomicAnd, (old & value))
TFCAP_ATOMIC(atomicXor, old ^ value)
TFCAP_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
TFCAP_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
template <class T, class U, class V> T atomicCAS(T *address, U expected, V value) {
  return tfcap_cpu::atomic(address, [=](T old) -> T { return old == (T)expected ? value : old; });
}
