//!tfcap 1
//!stage gamma
//!about Raises r, g and b to the power 1 / gamma. Negative values count as 0.
//!example gamma(2.2)
//!param float gamma = 1 in [0.01, 100]  # Above 1 brightens.
//!opaque

// The quick power is off by about 2e-7 times the exponent, so large exponents take the exact one.
__device__ __noinline__ float exact_power(float x, float exponent) { return powf(x, exponent); }

__device__ Color gamma(Color c, Place, Params p) {
  const float exponent = 1 / p.gamma;
  const Color x = max(c, Color{});
  auto quick = [=](float each) { return tfcap::quick_exp2(exponent * __log2f(each)); };
  if (exponent <= 16) return {quick(x.r), quick(x.g), quick(x.b), c.a};
  return {exact_power(x.r, exponent), exact_power(x.g, exponent), exact_power(x.b, exponent), c.a};
}
