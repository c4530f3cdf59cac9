//!tfcap 1
//!stage orient
//!about Turns and flips the picture upright, as the stream's orientation tag says, and clears that
//!about tag. Without one it does nothing.
//!example orient | scale(0, 72)
//!kind sample
//!planes
//!let int swaps = in.orientation == 1 || in.orientation == 3 || in.orientation >= 6 structural
//!let int across = in.orientation == 1 || in.orientation == 2 || in.orientation == 4 || in.orientation == 7 ? -1 : 1
//!let int down = in.orientation == 2 || in.orientation == 3 || in.orientation == 5 || in.orientation == 7 ? -1 : 1
//!let int width = swaps ? in.height : in.width
//!let int height = swaps ? in.width : in.height
//!size width, height
//!moves [swaps ? 0 : across, swaps ? across : 0, across < 0 ? width : 0, swaps ? down : 0, swaps ? 0 : down, down < 0 ? height : 0]
//!gives orientation = 0
//!skip in.orientation == 0
//!opaque

// The axes are swapped first, if at all. `across` and `down` are -1 where the result is then mirrored.
__device__ Color orient(Input in, Place at, const Params &p) {
  float x = (at.x + 0.5f) * at.step_x, y = (at.row() + 0.5f) * at.step_y;
  if (p.across < 0) x = p.width - x;
  if (p.down < 0) y = p.height - y;
  return in.at((Params::swaps ? y : x) / at.step_x,
               at.in_field((Params::swaps ? x : y) / at.step_y));
}
