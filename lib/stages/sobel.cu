//!tfcap 1
//!stage sobel
//!about Edges: sqrt(gx² + gy²) for each of r, g and b, with the unscaled 3x3 Sobel weights, so a
//!about step from 0 to 1 gives 4.
//!example gray | sobel
//!kind sample
//!param float gain = 1 in [0, 1000]  # Multiplies the result.
//!reach 1
//!opaque

__device__ Color sobel(Input in, Place at, Params p) {
  Color gx = {}, gy = {};
  for (int dy = -1; dy <= 1; dy++) {
    for (int dx = -1; dx <= 1; dx++) {
      Color c = in(at.x + dx, at.y + dy);
      if (dx) gx += c * float(dy ? dx : 2 * dx);
      if (dy) gy += c * float(dx ? dy : 2 * dy);
    }
  }
  const Color square = gx * gx + gy * gy;
  using tfcap::quick_sqrt;
  return with_alpha(p.gain *
                        Color{quick_sqrt(square.r), quick_sqrt(square.g), quick_sqrt(square.b), 0},
                    in(at.x, at.y));
}
