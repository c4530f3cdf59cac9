//!tfcap 1
//!stage overlays
//!about Lays a frame's overlays over its input. The library adds it, and graph text cannot name it.
//!param regions list
//!param enum transfer = srgb in [same, bt709, srgb, gamma18, gamma20, gamma22, gamma28, linear, pq, hlg]
//!param enum primaries = bt709 in [same, bt709, smpte170m, bt470bg, bt470m, bt2020]
//!let int from_transfer = transfer structural
//!let int from_primaries = primaries structural
//!let int to_transfer = in.transfer < linear ? transfer : in.transfer structural
//!let int to_primaries = in.primaries < bt2020 ? primaries : in.primaries structural
//!gate in
//!near
//!opaque

#include "codegen/kernel/light.cuh"

static_assert(sizeof(OverlayLayout) == sizeof(BoxLayout), "they travel in the place of regions");

__device__ bool near(BoxLayout box, BoxLayout area, const Params &) {
  OverlayLayout own;
  memcpy(&own, &box, sizeof own);
  return area.x + area.width > own.x && area.x < own.x + own.width &&
         area.y + area.height > own.y && area.y < own.y + own.height;
}

// The four bytes of one overlay's pixel, or 0 outside the overlay.
__device__ unsigned texel(const Params &p, int index, Place at) {
  const OverlayLayout own = reinterpret_cast<const OverlayLayout *>(p.list.boxes)[index];
  const unsigned x = at.x - own.x, y = at.y - own.y;
  if (x >= own.width || y >= own.height) return 0;
  return reinterpret_cast<const unsigned *>(p.list.boxes)[own.offset + y * own.width + x];
}

__device__ bool shows(Color, Place at, const Params &p) {
  unsigned any = 0;
#pragma unroll 1
  for (int i = 0; i < int(p.list.count); i++) any |= texel(p, i, at);
  return any >> 24;
}

__device__ Color overlays(Color c, Place at, const Params &p) {
#pragma unroll 1
  for (int i = 0; i < int(p.list.count); i++) {
    const unsigned bytes = texel(p, i, at);
    if (bytes >> 24 == 0) continue;
    Color over = Color{float(bytes >> 16 & 255), float(bytes >> 8 & 255), float(bytes & 255),
                       float(bytes >> 24)} *
                 (1 / 255.0f);
    if (Params::to_transfer != Params::from_transfer ||
        Params::to_primaries != Params::from_primaries)
      over = from_light(to_light(over));
    const float alpha = over.a + c.a * (1 - over.a);
    c = lerp(c, over, over.a * tfcap::quick_inverse(alpha));
    c.a = alpha;
  }
  return c;
}
