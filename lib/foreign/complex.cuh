// What device code gets from <cuComplex.h> and <cufft.h>, for either device.

#define TFCAP_COMPLEX(complex, real, f)                                             \
  typedef real##2 complex;                                                          \
  inline complex make_##complex(real x, real y) { return {x, y}; }                  \
  inline real cuCreal##f(complex a) { return a.x; }                                 \
  inline real cuCimag##f(complex a) { return a.y; }                                 \
  inline real cuCabs##f(complex a) { return hypot##f(a.x, a.y); }                   \
  inline complex cuConj##f(complex a) { return {a.x, -a.y}; }                       \
  inline complex cuCadd##f(complex a, complex b) { return {a.x + b.x, a.y + b.y}; } \
  inline complex cuCsub##f(complex a, complex b) { return {a.x - b.x, a.y - b.y}; } \
  inline complex cuCmul##f(complex a, complex b) {                                  \
    return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};                          \
  }                                                                                 \
  inline complex cuCdiv##f(complex a, complex b) {                                  \
    real size = cuCabs##f(b);                                                       \
    return cuCmul##f({a.x / size, a.y / size}, {b.x / size, -b.y / size});          \
  }                                                                                 \
  inline complex cuCfma##f(complex a, complex b, complex c) {                       \
    return cuCadd##f(cuCmul##f(a, b), c);                                           \
  }
TFCAP_COMPLEX(cuFloatComplex, float, f)
TFCAP_COMPLEX(cuDoubleComplex, double, )
#define make_cuComplex make_cuFloatComplex
typedef float2 cuComplex, cufftComplex;
typedef double2 cufftDoubleComplex;
typedef float cufftReal;
typedef double cufftDoubleReal;
