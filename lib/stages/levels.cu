//!tfcap 1
//!stage levels
//!about Stretches each of r, g and b, as GIMP's Levels does. (c - black) / (white - black) is kept between
//!about 0 and 1, raised to the power 1 / gamma, and spread from `out_black` to `out_white`.
//!example levels(0.15, 0.85, gamma=1.4)
//!param float[3] black = 0  # The input that becomes `out_black`: for r, g and b, or one number for all.
//!param float[3] white = 1  # The input that becomes `out_white`.
//!param float[3] gamma = 1 in [0.1, 10]  # Above 1 brightens.
//!param float[3] out_black = 0  # The result for `black`.
//!param float[3] out_white = 1  # The result for `white`.
//!opaque

__device__ Color levels(Color c, Place, const Params &p) {
  const bool bends = (p.gamma[0] != 1) | (p.gamma[1] != 1) | (p.gamma[2] != 1);
  auto stretched = [&](float value, int i) {
    float t = __saturatef((value - p.black[i]) * tfcap::quick_inverse(p.white[i] - p.black[i]));
    if (bends) t = tfcap::quick_exp2(__log2f(t) * tfcap::quick_inverse(p.gamma[i]));
    return lerp(p.out_black[i], p.out_white[i], t);
  };
  return {stretched(c.r, 0), stretched(c.g, 1), stretched(c.b, 2), c.a};
}
