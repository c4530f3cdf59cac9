//!tfcap 1
//!stage palette
//!about Colours a map of classes, such as that of `argmax`, in which the 8-bit grey code n is class n.
//!about Each class gets the colour that `draw` gives it. For colours of your own, use `lut3d` with a 1-D table.
//!example overlay(in, tensor | argmax | palette, opacity=0.6)
//!param int background = 0 in [-1, 255]  # This class is transparent; -1 for none.
//!param int only = -1 in [-1, 255]  # Unless it is -1, this class is white and all others are black, which is a mask.
//!alpha

#include "codegen/kernel/class_color.cuh"

__device__ Color palette(Color c, Place, const Params &p) {
  const int index = int(quantize(255 * c.r, 255));
  if (p.only >= 0)
    return {float(index == p.only), float(index == p.only), float(index == p.only), 1};
  return index == p.background ? Color{} : class_color(index);
}
