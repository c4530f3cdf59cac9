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

// Unlike other stages, this one is called for a whole patch, whose first pixel is at `corner`. It goes
// through the overlays once, and the reads of the patch's pixels are under way at the same time.
//
// Calls `visit(k, bytes)` for pixel k of the patch and each overlay that is not transparent there.
template <class At, class Visit>
__device__ void each_texel(At at, Place corner, const Params &p, Visit visit) {
#pragma unroll 1
  for (int i = 0; at.has_boxes && i < int(p.list.count); i++) {
    const OverlayLayout own = reinterpret_cast<const OverlayLayout *>(p.list.boxes)[i];
    const unsigned *pixels = reinterpret_cast<const unsigned *>(p.list.boxes) + own.offset;
    const int left = corner.x - own.x, top = corner.row() - own.y;
    if (left >= own.width || left + At::width <= 0) continue;
    if (top >= own.height || top + At::height * corner.fields <= 0) continue;
    unsigned texels[At::count];
#pragma unroll
    for (int k = 0; k < At::count; k++) {
      const int x = left + k % At::width, y = top + k / At::width * corner.fields;
      const bool inside = unsigned(x) < own.width && unsigned(y) < own.height;
      texels[k] = inside ? (pixels + (y * own.width + left))[k % At::width] : 0;
    }
#pragma unroll
    for (int k = 0; k < At::count; k++)
      if (texels[k] >> 24) visit(k, texels[k]);
  }
}

template <class At>
__device__ tfcap::Colors<At::count> shows(tfcap::Colors<At::count>, At at, Place corner,
                                          const Params &p) {
  tfcap::Colors<At::count> gate = {};
  each_texel(at, corner, p, [&](int k, unsigned) TFCAP_LAMBDA { gate[k].r = 1; });
  return gate;
}

template <class At>
__device__ tfcap::Colors<At::count> overlays(tfcap::Colors<At::count> colors, At at, Place corner,
                                             const Params &p) {
  each_texel(at, corner, p, [&](int k, unsigned bytes) TFCAP_LAMBDA {
    auto share = [=](int byte) { return tfcap::share_of(tfcap::Raised::of_byte(bytes, byte)); };
    Color over = {share(2), share(1), share(0), share(3)};
    if (Params::to_transfer != Params::from_transfer ||
        Params::to_primaries != Params::from_primaries)
      over = from_light(to_light(over));
    const float alpha = over.a + colors[k].a * (1 - over.a);
    colors[k] = lerp(colors[k], over, over.a * tfcap::quick_inverse(alpha));
    colors[k].a = alpha;
  });
  return colors;
}
