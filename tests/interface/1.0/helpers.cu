//!tfcap 1
//!stage helpers
//!about Adds nothing, by way of each helper and each type of parameter.
//!example helpers(0.5, [1, 2, 3, 4])
//!inputs in
//!param float half in [0, 1]  # 0.5.
//!param float[] list
//!param enum mode = first in [first, second] structural
//!param color tint = 0xffffff
//!param bool on = false
//!param int[2] pair = 3
//!param int size = 2 in [1, 4] structural
//!param regions label
//!let float length = list.count + list.columns + source.mosaic + 0 * wanted.width * wanted.height
//!require half == 0.5, 'half is a half'

__device__ Color helpers(Color c, Place at, const Params &p) {
  const float zeros[Params::size] = {};
  const Color other = lerp(min(c, c + 1), max(c, -c), p.half);
  const bool right = p.length == 6 && p.list[Params::list_count - 1] == 4 && p.on &&
                     p.pair[1] == 3 && Params::mode == mode_second && p.label.count == 0 &&
                     at.pass == 0 && quantize(2.6f, 255) == 3 && clamp(9, 0, 4) == 4 &&
                     lerp(0.0f, 4.0f, p.half) == 2;
  return with_alpha(clamp(other, 0, 1) + luma(p.tint) + zeros[1] + float(!right), c);
}
