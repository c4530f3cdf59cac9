//!tfcap 1
//!stage palette
//!about Colours a map of classes, such as that of `argmax`, in which the 8-bit grey code n is class n.
//!about Each class gets the colour that `draw` gives it in SDR.
//!example overlay(in, scale(80, 45) | tensor | argmax | palette | scale(160, 90), opacity=0.6)
//!param int background = 0 in [-1, 255]  # This class is transparent; -1 for none.
//!param int only = -1 in [-1, 255]  # Unless it is -1, this class is white and all others are black, which is a mask.
//!alpha

#include "codegen/kernel/class_color.cuh"

__device__ Color palette(Color c, Place, const Params &p) {
  const int index = int(quantize(255 * c.r, 255));
  const float chosen = index == p.only;
  if (p.only >= 0) return {chosen, chosen, chosen, 1};
  return class_color(index) * float(index != p.background);
}
