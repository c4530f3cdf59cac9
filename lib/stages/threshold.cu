//!tfcap 1
//!stage threshold
//!about Sets each of r, g and b to 1 where it is above the level, and to 0 elsewhere.
//!example gray | threshold(0.55)
//!param float level = 0.5  # On the scale of 0 to 1.
//!opaque

__device__ Color threshold(Color c, Place, Params p) {
  return {float(c.r > p.level), float(c.g > p.level), float(c.b > p.level), c.a};
}
