//!tfcap 1
//!stage matrix
//!about Multiplies (r, g, b) by a matrix and adds an offset, as OpenCV's transform and a channel mixer do.
//!about The first row gives the new r.
//!example matrix([[0.39, 0.77, 0.19], [0.35, 0.69, 0.17], [0.27, 0.53, 0.13]])
//!param float[9] weights = [1, 0, 0, 0, 1, 0, 0, 0, 1]  # Row by row.
//!param float[3] offset = 0  # For r, g and b, or one number for all.
//!opaque

__device__ Color matrix(Color c, Place, const Params &p) {
  auto row = [&](int i) {
    return p.offset[i] + p.weights[3 * i] * c.r + p.weights[3 * i + 1] * c.g +
           p.weights[3 * i + 2] * c.b;
  };
  return {row(0), row(1), row(2), c.a};
}
