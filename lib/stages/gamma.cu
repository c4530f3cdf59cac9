//!tfcap 1
//!stage gamma
//!about Raises r, g and b to the power 1 / gamma. Negative values count as 0.
//!example gamma(2.2)
//!param float gamma = 1 in [0.01, 100]  # Above 1 brightens.
//!opaque

// The quick logarithm is off by 2^-22 near 1, which a large exponent would magnify. So with
// `exactly`, a series is used there.
__device__ float logarithm(float x, bool exactly) {
  const float d = x - 1;
  const float series = ((((0.2f * d - 0.25f) * d + 1 / 3.0f) * d - 0.5f) * d + 1) * d * 1.442695f;
  return exactly && fabsf(d) < 0.06f ? series : __log2f(x);
}

__device__ Color gamma(Color c, Place, Params p) {
  const float exponent = tfcap::quick_inverse(p.gamma);
  auto raised = [=](bool exactly) {
    auto power = [=](float x) {
      return tfcap::quick_exp2(exponent * logarithm(fmaxf(x, 0.0f), exactly));
    };
    return Color{power(c.r), power(c.g), power(c.b), c.a};
  };
  return exponent > 16 ? raised(true) : raised(false);
}
