#include "variables.cuh"

struct Wrapped {
  Wrapped(float3) {}
};

inline double mix(double, double, double) { return 2; }
template <class T> double dot(const T &, const T &) { return 3; }
inline double cross(Wrapped, Wrapped) { return 5; }
inline double operator*(float3, double) { return 7; }
inline double operator-(const float2 &, const float2 &) { return 11; }
inline double floor(float3) { return 13; }
inline double operator/(Wrapped, Wrapped) { return 17; }
inline float fract(float) { return 19; }
namespace glsl {
inline int smoothstep(float, float, float) { return 23; }
} // namespace glsl
