//!tfcap 1
//!stage gamma
//!about Raises r, g and b to the power 1 / gamma. Negative values count as 0.
//!example gamma(2.2)
//!param float gamma = 1 in [0.01, 100]  # Above 1 brightens.
//!opaque

__device__ Color gamma(Color c, Place, Params p) {
  auto raised = [=](float x) { return powf(fmaxf(x, 0.0f), 1 / p.gamma); };
  return {raised(c.r), raised(c.g), raised(c.b), c.a};
}
