//!tfcap 1
//!stage demosaic
//!about Bayer to colour, bilinear: a missing colour is the mean of the nearest pixels that have it.
//!about The picture is mirrored at its borders, which keeps the pattern.
//!example pixel{ c.r = x % 2 != y % 2 ? c.g : x % 2 ? c.b : c.r; } | demosaic(rggb)
//!kind sample
//!param enum pattern = caps in [caps, rggb, grbg, gbrg, bggr]  # Of the top left 2x2 pixels; `caps` takes the input's.
//!require pattern != caps || source.mosaic, 'the input is not Bayer video, or has been moved, so give a pattern'
//!let int red = (pattern == caps ? source.mosaic : pattern) - 1
//!reach 1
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
  const float own = own_column(0), across = 0.5f * beside(0);
  const float down = 0.5f * both(own_column(-1), own_column(1), at.y, in.height);
  const float corners = 0.25f * both(beside(-1), beside(1), at.y, in.height);
  const bool red_column = !((at.x ^ p.red) & 1), red_row = !((at.y ^ p.red >> 1) & 1);
  return {red_row ? (red_column ? own : across) : (red_column ? down : corners),
          red_row == red_column ? 0.5f * (across + down) : own,
          red_row ? (red_column ? corners : down) : (red_column ? across : own), 1};
}
