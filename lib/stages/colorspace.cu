//!tfcap 1
//!stage colorspace
//!about Converts the transfer function and the primaries, so that the light on a display stays the
//!about same. In `linear` light 1 is SDR white, and HDR goes above it. Any other result is clipped to
//!about what it can hold: to keep the highlights of HDR in SDR, use `tonemap`.
//!example colorspace(linear) | blur(3) | colorspace(srgb)
//!param enum transfer = same in [same, bt709, srgb, gamma18, gamma20, gamma22, gamma28, linear, pq, hlg]  # Of the result.
//!param enum primaries = same in [same, bt709, smpte170m, bt470bg, bt470m, bt2020, display_p3, dci_p3, adobe_rgb]  # Of the result.
//!let int from_transfer = in.transfer structural
//!let int from_primaries = in.primaries structural
//!let int to_transfer = transfer ? transfer : in.transfer structural
//!let int to_primaries = primaries ? primaries : in.primaries structural
//!gives transfer = to_transfer
//!gives primaries = to_primaries
//!skip to_transfer == from_transfer && to_primaries == from_primaries
//!opaque

#include "codegen/kernel/light.cuh"

__device__ Color colorspace(Color c, Place, Params) { return from_light(to_light(c)); }
