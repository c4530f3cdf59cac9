//!tfcap 1
//!stage helpers
//!about Each row tries one function of vectors, and each column one type of vector.

// One copy for each type keeps the compile short.
template <class V> __noinline__ V by_row(int row, V a, V b) {
  switch (row) {
  case 0: return (a + b) * (a - 2) / (3 + b) - 1.5 * -a;
  case 1: return a += b, a *= 2, a -= 1, a /= b + 3;
  case 2: return mix(a, b, 0.3) + mix(1, 2, b) + lerp(a, 1, b);
  case 3: return step(0.25f, a) + 2 * step(a, b);
  case 4: return smoothstep(-1, 1, a) + smoothstep(b, 3, a);
  case 5: return fract(a) + 2 * saturate(a) + 4 * sign(a);
  case 6: return mod(a, 0.7f) + mod(5, b + 1);
  case 7: return abs(a) + floor(a) + 2 * ceil(a) + 4 * round(a);
  case 8: return sqrt(b) + exp(a) + exp2(b) + log(b + 1) + log2(b + 2);
  case 9: return sin(a) + 2 * cos(a) + pow(b, 2.2) + pow(2, a) + pow(b + 1, a);
  case 10: return min(a, b) + 2 * max(a, 0) + 4 * min(1, a) + clamp(a, -1, 1) + clamp(a, -b, b);
  default: return radians(a) + degrees(b) / 50;
  }
}

Color of_numbers(float a, float b) {
  return {mix(a, b, 0.3) + step(0, a), smoothstep(-1, 1, a) + fract(a), saturate(a) + sign(a),
          mod(a, 0.7f) + mod(-3, 2)};
}

Color of_geometry(int column, float3 a, float3 b, Color c) {
  if (column == 0) return {dot(a, b), length(a), distance(a, b), length(float2{a.x, a.y})};
  if (column == 1) return to_color(normalize(a), dot(rgba(c), rgba(c)));
  return column == 2 ? with_rgb(c, cross(a, b)) : to_color(reflect(a, b));
}

Color helpers(Color c, Place at, Params) {
  const Color a = 4 * c - 2, b = {c.g, c.b, c.a, c.r};
  if (at.y == 12) return of_numbers(a.r, b.r);
  if (at.y == 13) return of_geometry(at.x % 4, rgb(a), rgb(b), c);
  const float2 two = by_row(at.y, float2{a.r, a.g}, make_float2(b.r, b.g));
  switch (at.x % 4) {
  case 0: return {two.x, two.y, 0, 0};
  case 1: return to_color(by_row(at.y, rgb(a), rgb(b)), 0);
  case 2: return to_color(by_row(at.y, rgba(a), rgba(b)));
  default: return by_row(at.y, a, b);
  }
}
