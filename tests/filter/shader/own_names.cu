//!tfcap 1
//!stage step
//!about Has meanings of its own for the helpers' names. It adds 1 to r if all of them hold.

constexpr float length = 3;
struct sign {
  float value;
  sign(float value) : value(value) {}
};
#define degrees(x) 7

double mix(double, double, double) { return 11; }
template <class T> T fract(T) { return 13; }
float dot(const float3 &, const float3 &) { return 17; }
float3 operator+(float3, double) { return {19}; }
void operator+=(float3 &a, const float3 &) { a.x = 23; }
Color normalize(Color) { return {29}; }

Color step(Color c, Place, Params) {
  float3 v = {1, 2, 3};
  const float distance = 31, rgb[] = {37}, sum = (v + 2.0f).x;
  auto mod = [](int) { return 41; };
  v += v;
  c.r += length == 3 && sign(5).value == 5 && degrees(0) == 7 && mix(0.f, 1.f, 0.f) == 11 &&
         fract(0.5f) == 13 && dot(v, v) == 17 && sum == 19 && v.x == 23 && normalize(c).r == 29 &&
         distance == 31 && *rgb == 37 && mod(0) == 41;
  return c;
}
