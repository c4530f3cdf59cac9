//!tfcap 1
//!stage lut3d
//!about Grades through a 3-D table from a .cube file. Colours outside its domain take its edge.
//!example lut3d('warm.cube')
//!param cube file  # The file's path.
//!param enum method = tetrahedral in [tetrahedral, trilinear] structural  # Between the entries.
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

__device__ Color lut3d(Color c, Place, const Params &p) {
  int size = p.file.size;
  Axis a(p.file, 0, c.r, 1), b(p.file, 1, c.g, size), d(p.file, 2, c.b, size * size);
  const float4 *corner =
      reinterpret_cast<const float4 *>(p.file.data) + a.offset + b.offset + d.offset;
  auto entry = [=](int step) { return Color{corner[step].x, corner[step].y, corner[step].z, 0}; };
  Color graded;
  if (p.method == method_trilinear) {
    auto line = [=](int step) { return lerp(entry(step), entry(step + a.stride), a.share); };
    auto face = [=](int step) { return lerp(line(step), line(step + b.stride), b.share); };
    graded = lerp(face(0), face(d.stride), d.share);
  } else {
    order(a, b), order(b, d), order(a, b);
    graded = entry(0) * (1 - a.share) + entry(a.stride) * (a.share - b.share) +
             entry(a.stride + b.stride) * (b.share - d.share) +
             entry(a.stride + b.stride + d.stride) * d.share;
  }
  return with_alpha(lerp(c, graded, p.amount), c);
}
