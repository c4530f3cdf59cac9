//!tfcap 1
//!stage demosaic
//!about Bayer to colour. With `bilinear`, a missing colour is the mean of the nearest pixels that have it.
//!about `malvar` is sharper and has less false colour: it uses the 5x5 filters of Malvar, He and Cutler.
//!about The picture is mirrored at its borders, which keeps the pattern.
//!example pixel{ c.r = x % 2 != y % 2 ? c.g : x % 2 ? c.b : c.r; } | demosaic(rggb)
//!kind sample
//!param enum pattern = caps in [caps, rggb, grbg, gbrg, bggr]  # Of the top left 2x2 pixels; `caps` takes the input's.
//!param enum method = bilinear in [bilinear, malvar] structural  # How missing colours are found.
//!require pattern != caps || source.mosaic, 'the input is not Bayer video, or has been scaled or warped, so give a pattern'
//!let int red = (pattern == caps ? source.mosaic : pattern) - 1
//!reach method == malvar ? 2 : 1
//!opaque

__device__ Color demosaic(Input in, Place at, Params p) {
  // The sum of the two neighbours along an axis. At a border, the one inside stands for both.
  auto both = [](float before, float after, int place, int size) {
    return (place == 0 ? after : before) + (place == size - 1 ? before : after);
  };
  auto own_column = [&](int dy) { return in(at.x, at.y + dy).r; };
  auto beside = [&](int dy) {
    return both(in(at.x - 1, at.y + dy).r, in(at.x + 1, at.y + dy).r, at.x, in.width);
  };
  const float own = own_column(0);
  float across = 0.5f * beside(0);
  float down = 0.5f * both(own_column(-1), own_column(1), at.y, in.height);
  float corners = 0.25f * both(beside(-1), beside(1), at.y, in.height);
  float green = 0.5f * (across + down);
  if constexpr (Params::method == method_malvar) {
    // Each mean is corrected by how far this pixel stands out from the others of its own colour.
    auto above_both = [&](float before, float after, int place, int size) {
      return own -
             0.5f * both(place == 1 ? own : before, place == size - 2 ? own : after, place, size);
    };
    const float in_row = above_both(in(at.x - 2, at.y).r, in(at.x + 2, at.y).r, at.x, in.width);
    const float in_column = above_both(own_column(-2), own_column(2), at.y, in.height);
    const float diagonally = 0.5f * (own - corners);
    green += 0.25f * (in_row + in_column);
    corners += 0.375f * (in_row + in_column);
    across += diagonally + 0.25f * in_row - 0.125f * in_column;
    down += diagonally + 0.25f * in_column - 0.125f * in_row;
  }
  const bool red_column = !((at.x ^ p.red) & 1), red_row = !((at.y ^ p.red >> 1) & 1);
  return {red_row ? (red_column ? own : across) : (red_column ? down : corners),
          red_row == red_column ? green : own,
          red_row ? (red_column ? corners : down) : (red_column ? across : own), 1};
}
