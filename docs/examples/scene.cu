//!tfcap 1
//!stage scene
//!about Paints the demo's pictures: balloons over a mountain lake, or one balloon before a green screen.
//!example scene
//!param bool studio = false  # Paints the green screen.

// Places are in picture heights from the top left.
constexpr float shore = 0.72f;

__device__ float3 hex(int code) {
  return make_float3(code >> 16, code >> 8 & 255, code & 255) / 255;
}

// Paints over `under` where `depth`, the distance inside a shape's edge, is positive.
__device__ float3 paint(float3 under, float3 color, float depth) {
  return mix(under, color, saturate(0.5f + 600 * depth));
}

__device__ float zigzag(float x) { return fabsf(fract(x) - 0.5f) * 2; }

__device__ float3 sky(float2 at) {
  const float from_sun = distance(at, float2{1.22f, 0.36f});
  float3 c = mix(hex(0x3f86d4), hex(0xfbe0c0), smoothstep(-0.1f, 0.62f, at.y));
  c = paint(c, mix(c, hex(0xfff3d0), 0.2f), 0.16f - from_sun);
  c = paint(c, mix(c, hex(0xfff3d0), 0.3f), 0.11f - from_sun);
  return paint(c, hex(0xfff8dc), 0.07f - from_sun);
}

__device__ float3 mountains(float3 c, float2 at) {
  const int colors[] = {0xa9b2d6, 0x7c8fc0, 0x4f6f9f};
  for (int i = 0; i < 3; i++) {
    const float x = at.x * (1.1f + 0.2f * i) + 2.37f * i;
    const float peaks = 0.15f * zigzag(x) + 0.06f * zigzag(2.7f * x) + 0.015f * zigzag(8.3f * x);
    c = paint(c, hex(colors[i]), at.y - (0.56f + 0.07f * i - peaks * (1 - 0.2f * i)));
  }
  return c;
}

__device__ float3 forest(float3 c, float2 at) {
  const float trees = 0.035f * zigzag(42 * at.x) + 0.015f * zigzag(9.7f * at.x);
  const float hill = 0.16f * fabsf(at.x - 1.05f) - 0.07f;
  return paint(c, hex(0x1d4552), 0.4f * (at.y - (shore - hill - trees)));
}

__device__ float3 balloon(float3 c, float2 at, float2 center, float radius, int color) {
  const float2 p = (at - center) / radius;
  if (fabsf(p.x) > 1.1f || p.y < -1.1f || p.y > 1.9f) return c;
  const float half_width =
      p.y < 0.55f ? sqrtf(fmaxf(1 - p.y * p.y, 1e-6f)) : 0.835f - 0.76f * (p.y - 0.55f);
  const float depth = p.y < 0.55f ? 1 - length(p) : fminf(half_width - fabsf(p.x), 1.33f - p.y);
  const float around = asinf(clamp(p.x / half_width, -1, 1));
  const float3 cloth = paint(hex(0xfff1dc), hex(color), 0.08f * radius * cosf(7 * around));
  const float rope = 0.015f - fabsf(fabsf(p.x) - 0.22f + 0.35f * (p.y - 1.33f));
  c = paint(c, hex(0x4a3428), radius * fminf(rope, 0.15f - fabsf(p.y - 1.45f)));
  c = paint(c, hex(0x7a4e2d), radius * fminf(0.15f - fabsf(p.x), 0.11f - fabsf(p.y - 1.68f)));
  return paint(c, cloth * (0.9f + 0.1f * p.x - 0.05f * p.y), radius * depth);
}

__device__ float3 landscape(float2 at) {
  float3 c = forest(mountains(sky(at), at), at);
  c = balloon(c, at, {0.62f, 0.27f}, 0.14f, 0xe5483d);
  c = balloon(c, at, {0.24f, 0.2f}, 0.055f, 0x1d8f9c);
  return balloon(c, at, {0.98f, 0.14f}, 0.04f, 0xf29a2e);
}

// The lake mirrors the landscape, with ripples that grow towards the viewer.
__device__ float3 lake(float2 at) {
  const float near = at.y - shore;
  const float ripple = 0.035f * near * sinf(26 / (near + 0.25f));
  return mix(landscape({at.x + ripple, shore - 1.15f * near}), hex(0x1f5f8f), 0.25f + near);
}

__device__ Color scene(Color, Place at, Params p) {
  const float2 place = (make_float2(at.x, at.y) + 0.5f) / at.height;
  if (p.studio) return to_color(balloon(hex(0x00b140), place, {1.3f, 0.33f}, 0.26f, 0x8a3fc4));
  return to_color(place.y < shore ? landscape(place) : lake(place));
}
