//!tfcap 1
//!stage chromakey
//!about Makes a green or blue screen transparent. The key's strong channels are those above the middle of
//!about its least and its greatest. A colour's lead is its least strong channel minus its greatest other
//!about one, so on a green screen it is g - max(r, b). The lead is divided by the mean of the colour's and the
//!about key's least strong channel, so that shadows on the screen go too. The distance from the key is 1 minus
//!about that quotient as a share of the key's own: 0 for the key, and 1 for grey. If the key's own lead is
//!about below 0.05, as for white, the distance is the greatest difference in a channel, and nothing is despilled.
//!about The input's alpha is multiplied by (distance - tolerance) / softness, kept between 0 and 1.
//!example overlay(pixel{ c = {0.5f, 0.5f, 0.5f, 1}; }, chromakey(0x00b140))
//!param color key = 0x00b140  # The colour of the screen.
//!param float tolerance = 0.55 in [0, 1]  # Colours up to this distance become transparent.
//!param float softness = 0.3 in [0, 1]  # Over this further distance they become opaque.
//!param float despill = 1 in [0, 1]  # This share of a positive lead is taken off the strong channels.
//!alpha

__device__ Color chromakey(Color c, Place, Params p) {
  const Color key = p.key;
  const float middle =
      0.5f * (fminf(fminf(key.r, key.g), key.b) + fmaxf(fmaxf(key.r, key.g), key.b));
  const bool red = key.r > middle, green = key.g > middle, blue = key.b > middle;
  constexpr float far = 1e30f;
  auto strong = [=](Color x) {
    return fminf(fminf(red ? x.r : far, green ? x.g : far), blue ? x.b : far);
  };
  auto weak = [=](Color x) {
    return fmaxf(fmaxf(red ? -far : x.r, green ? -far : x.g), blue ? -far : x.b);
  };
  const float key_lead = strong(key) - weak(key), lead = fmaxf(strong(c) - weak(c), 0.0f);
  const bool is_grey = !(red | green | blue) | (key_lead < 0.05f);
  const float share = 2 * lead * strong(key) *
                      tfcap::quick_inverse(key_lead * (fmaxf(strong(c), 0.0f) + strong(key)));
  const Color d = c - key;
  const float distance = is_grey ? fmaxf(fmaxf(fabsf(d.r), fabsf(d.g)), fabsf(d.b)) : 1 - share;
  // The margin keeps the key itself transparent with no tolerance, however the quotient is rounded.
  const float beyond = distance - p.tolerance - 1e-6f;
  const float spill = is_grey ? 0 : p.despill * lead;
  return {red ? c.r - spill : c.r, green ? c.g - spill : c.g, blue ? c.b - spill : c.b,
          c.a * __saturatef(beyond * tfcap::quick_inverse(p.softness))};
}
