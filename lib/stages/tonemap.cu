//!tfcap 1
//!stage tonemap
//!about HDR10 or HLG to BT.709 SDR. It converts the primaries, clips what lies outside them, and
//!about scales each pixel so that its greatest channel follows the curve. That keeps the hue of
//!about highlights. SDR video passes unchanged, unless its primaries are wide.
//!example colorspace(linear) | pixel{ c = with_alpha(c * 3, c); } | tonemap(peak=609, transfer=srgb)
//!param enum method = bt2390 in [bt2390, clip] structural  # The EETF of BT.2390, or no change up to `target`.
//!param float peak = 0 in [0, 10000]  # The input's brightest light, in nits; 0 takes it from the caps.
//!param float target = 203 in [50, 10000]  # What the peak is brought down to, in nits. In SDR that becomes white.
//!param enum transfer = bt709 in [same, bt709, srgb, gamma18, gamma20, gamma22, gamma28, linear, pq, hlg]  # Of the result.
//!param enum primaries = bt709 in [same, bt709, smpte170m, bt470bg, bt470m, bt2020, display_p3, dci_p3, adobe_rgb]  # Of the result.
//!let int from_transfer = in.transfer structural
//!let int from_primaries = in.primaries structural
//!let int to_transfer = transfer ? transfer : in.transfer structural
//!let int to_primaries = primaries ? primaries : in.primaries structural
//!gives transfer = to_transfer
//!gives primaries = to_primaries
//!let float stated_peak = in.peak
//!let int is_sdr = to_transfer < linear structural
//!gives peak = min(target, in.peak)
//!skip max(from_transfer, to_transfer) < linear && (from_primaries == to_primaries || max(from_primaries, to_primaries) < bt2020)
//!opaque

#include "codegen/kernel/light.cuh"

// Above a knee, a Hermite spline of PQ values levels out to meet the target at the peak.
__device__ float eetf(float light, float peak, float target) {
  const float top = pq_encode(peak), goal = pq_encode(target), knee = 1.5f * goal - 0.5f * top;
  const float signal = pq_encode(light);
  if (signal <= knee) return light;
  // With the knee at this place, the spline reduces to a single cubic term.
  const float left = fmaxf(top - signal, 0.0f) * tfcap::quick_inverse(top - knee);
  return pq_decode(goal - (goal - knee) * left * left * left);
}

__device__ Color tonemap(Color c, Place, Params p) {
  const float peak = (p.peak > 0 ? p.peak : p.stated_peak) / WHITE_NITS;
  const float target = p.target / WHITE_NITS;
  Color light = to_light(c);
  if (peak > target) {
    const float most = fmaxf(fmaxf(light.r, light.g), fmaxf(light.b, 1e-20f));
    const float mapped =
        Params::method == method_clip ? fminf(most, target) : eetf(most, peak, target);
    light = with_alpha(light * (mapped * tfcap::quick_inverse(most)), c);
  }
  if (Params::is_sdr && Params::from_transfer >= transfer_linear)
    light = with_alpha(light * tfcap::quick_inverse(target), c);
  return from_light(light);
}
