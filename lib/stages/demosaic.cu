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

__device__ int mirror(int i, int size) { return i < 0 ? 1 : i >= size ? size - 2 : i; }

__device__ Color demosaic(Input in, Place at, Params p) {
  Color sum = {};
  for (int dy = -1; dy <= 1; dy++) {
    for (int dx = -1; dx <= 1; dx++) {
      float value = in(mirror(at.x + dx, in.width), mirror(at.y + dy, in.height)).r;
      int away = ((at.x + dx ^ p.red) & 1) + ((at.y + dy ^ p.red >> 1) & 1);
      float tent = (dx ? 0.5f : 1) * (dy ? 0.5f : 1), cross = dx && dy ? 0 : dx || dy ? 0.25f : 1;
      sum += value * Color{away == 0 ? tent : 0, away == 1 ? cross : 0, away == 2 ? tent : 0, 0};
    }
  }
  return {sum.r, sum.g, sum.b, 1};
}
