//!tfcap 1
//!stage lut3d
//!about Grades through a lookup table, from a .cube file or a Hald picture. A .cube file may hold a 3-D
//!about table, a 1-D table, or both, and then the 1-D table (the shaper) is applied first. Colours
//!about outside a table's domain take its edge. With `LUT_IN_VIDEO_RANGE` the file's input has black at
//!about 64/1023 and white at 940/1023, and with `LUT_OUT_VIDEO_RANGE` its output does.
//!example lut3d('warm.cube')
//!param lut file  # The file's path.
//!param enum method = tetrahedral in [tetrahedral, trilinear] structural  # Between a 3-D table's entries.
//!param float amount = 1 in [0, 1]  # 0 leaves the picture as it is.
//!opaque

struct Axis {
  int offset, stride;
  float share;

  __device__ Axis(const Cube &cube, int axis, float value, int stride) : stride(stride) {
    const float scale = 1 / (cube.high[axis] - cube.low[axis]);
    const float at = __saturatef((value - cube.low[axis]) * scale) * (cube.size - 1);
    int index = min(int(at), cube.size - 2);
    offset = index * stride, share = at - index;
  }
};

__device__ void order(Axis &larger, Axis &smaller) {
  Axis held = larger;
  if (held.share < smaller.share) larger = smaller, smaller = held;
}

__device__ float through_curve(const Cube &shaper, int channel, float value) {
  const Axis axis(shaper, channel, value, 4);
  const float *entry = shaper.data + axis.offset + channel;
  return lerp(entry[0], entry[axis.stride], axis.share);
}

__device__ Color through_cube(const Cube &cube, Color c) {
  const int size = cube.size;
  Axis a(cube, 0, c.r, 1), b(cube, 1, c.g, size), d(cube, 2, c.b, size * size);
  const float4 *corner =
      reinterpret_cast<const float4 *>(cube.data) + a.offset + b.offset + d.offset;
  auto entry = [=](int step) { return Color{corner[step].x, corner[step].y, corner[step].z, 0}; };
  if (Params::method == method_trilinear) {
    auto line = [=](int step) { return lerp(entry(step), entry(step + a.stride), a.share); };
    auto face = [=](int step) { return lerp(line(step), line(step + b.stride), b.share); };
    return lerp(face(0), face(d.stride), d.share);
  }
  order(a, b), order(b, d), order(a, b);
  return entry(0) * (1 - a.share) + entry(a.stride) * (a.share - b.share) +
         entry(a.stride + b.stride) * (b.share - d.share) +
         entry(a.stride + b.stride + d.stride) * d.share;
}

__device__ Color lut3d(Color c, Place, const Params &p) {
  const Cube &shaper = p.file.shaper;
  Color graded = c;
  if (p.file.has_shaper)
    graded = {through_curve(shaper, 0, c.r), through_curve(shaper, 1, c.g),
              through_curve(shaper, 2, c.b), 0};
  if (p.file.has_cube) graded = through_cube(p.file.cube, graded);
  return with_alpha(lerp(c, graded, p.amount), c);
}
