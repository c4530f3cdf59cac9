//!tfcap 1
//!stage erode
//!about The least value of each channel over a square of 2 radius + 1 pixels a side.
//!example erode(2)
//!kind sample
//!passes 2
//!param int radius = 1 in [0, 256]  # 1 is 3x3.
//!reach radius
//!opaque

__device__ Color erode(Input in, Place at, Params p) {
  Color least = along(in, at, -p.radius);
  for (int d = 1 - p.radius; d <= p.radius; d++) least = min(least, along(in, at, d));
  return least;
}
