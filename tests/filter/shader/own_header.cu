//!tfcap 1
//!stage own_header
//!about Its headers have meanings for the helpers' names. It adds 1 to g if all of them hold.

#include "functions.cuh"

template <class F> float call(F f) { return f(0.5f); }

Color own_header(Color c, Place, Params) {
  using namespace glsl;
  const float3 v = {1, 2, 3};
  const float2 w = {1, 2};
  static_assert(sizeof mix(0.f, 1.f, 0.f) + sizeof dot(v, v) + sizeof cross(v, v) == 24, "");
  static_assert(sizeof(v * 2.0f) + sizeof(w - w) + sizeof floor(v) + sizeof(v / v) == 32, "");
  c.g += mix(0.f, 1.f, 0.f) == 2 && dot(v, v) == 3 && cross(v, v) == 5 && v * 2.0f == 7 &&
         w - w == 11 && floor(v) == 13 && v / v == 17 && call(fract) + fract(0) == 38 &&
         smoothstep(0, 1, 0) == 23 && step == 29 && sign(1).value == 31 && length(v) == 37 &&
         saturate(0) == 41 && radians == 43;
  return c;
}
