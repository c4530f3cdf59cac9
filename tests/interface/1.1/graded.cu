//!tfcap 1
//!stage graded
//!param lut file

__device__ Color graded(Color c, Place, Params p) {
  return c * float(p.file.has_shaper && !p.file.has_cube && p.file.shaper.size == 2);
}
