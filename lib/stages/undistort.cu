//!tfcap 1
//!stage undistort
//!about Removes a lens's distortion, given its calibration by OpenCV. It reads the input, bilinearly, at the
//!about places that OpenCV's initUndistortRectifyMap or fisheye::initUndistortRectifyMap gives without a
//!about rotation. As there, the matrices have whole numbers on pixels.
//!example undistort([width, 0, width / 2, 0, width, height / 2, 0, 0, 1], [0.9, 0, 0, 0])
//!kind sample
//!param float[9] camera  # The camera matrix: [fx, 0, cx, 0, fy, cy, 0, 0, 1].
//!param float[] coefficients  # k1, k2, p1, p2, k3, k4, k5, k6, s1 to s4, τx, τy; for `fisheye` k1 to k4. Those left off are 0.
//!param enum model = pinhole in [pinhole, fisheye] structural  # The one that the lens was calibrated with.
//!param float[9] new_camera = 0  # The result's camera matrix; 0 keeps `camera`. A smaller fx and fy show more.
//!param int width = 0 in [0, 16384]  # Of the result; 0 keeps the input's.
//!param int height = 0 in [0, 16384]  # Of the result; 0 keeps the input's.
//!param enum border = fill in [edge, fill]  # What lies outside the input: its edge, or `fill`.
//!param color fill = 0x000000  # With `border=fill`.
//!param bool weigh_alpha = true  # Each colour counts by its alpha, so that transparent pixels leave no fringe.
//!let int inner_height = in.height
//!require coefficients.count <= (model == fisheye ? 4 : 14), 'a pinhole lens has at most 14 coefficients, and a fisheye lens 4'
//!size width ? width : in.width, height ? height : in.height
//!weigh_alpha weigh_alpha
//!heavy coefficients.count > 12

constexpr int count = Params::coefficients_count;

template <int index> __device__ float k(const Params &p) {
  if constexpr (index < count) return p.coefficients[index];
  return 0;
}

// Where a ray meets a sensor that is tilted about both axes.
__device__ float2 tilted(float x, float y, const Params &p) {
  float sine_x, cosine_x, sine_y, cosine_y;
  sincospif(k<12>(p) * 0.318309886f, &sine_x, &cosine_x);
  sincospif(k<13>(p) * 0.318309886f, &sine_y, &cosine_y);
  const float scale = tfcap::quick_inverse(sine_y * x + cosine_y * (cosine_x - sine_x * y));
  return {cosine_x * x * scale, (cosine_y * y - sine_x * sine_y * x) * scale};
}

__device__ float2 through_pinhole(float x, float y, const Params &p) {
  const float r2 = x * x + y * y;
  float radial = 1 + r2 * (k<0>(p) + r2 * (k<1>(p) + r2 * k<4>(p)));
  if constexpr (count > 5)
    radial *= tfcap::quick_inverse(1 + r2 * (k<5>(p) + r2 * (k<6>(p) + r2 * k<7>(p))));
  float u = x * radial + 2 * k<2>(p) * x * y + k<3>(p) * (r2 + 2 * x * x);
  float v = y * radial + 2 * k<3>(p) * x * y + k<2>(p) * (r2 + 2 * y * y);
  if constexpr (count > 8) u += r2 * (k<8>(p) + r2 * k<9>(p)), v += r2 * (k<10>(p) + r2 * k<11>(p));
  if constexpr (count > 12) return tilted(u, v, p);
  return {u, v};
}

__device__ float2 through_fisheye(float x, float y, const Params &p) {
  const float r = fmaxf(tfcap::quick_sqrt(x * x + y * y), 1e-9f);
  const float angle = atanf(r), a2 = angle * angle;
  const float bent = angle * (1 + a2 * (k<0>(p) + a2 * (k<1>(p) + a2 * (k<2>(p) + a2 * k<3>(p)))));
  const float scale = bent * tfcap::quick_inverse(r);
  return {x * scale, y * scale};
}

__device__ Color undistort(Input in, Place at, const Params &p) {
  auto wanted = [&](int i) { return p.new_camera[0] != 0 ? p.new_camera[i] : p.camera[i]; };
  const float v = (at.row() - wanted(5)) * tfcap::quick_inverse(wanted(4));
  const float u = (at.x - wanted(2) - wanted(1) * v) * tfcap::quick_inverse(wanted(0));
  const float2 ray =
      Params::model == model_fisheye ? through_fisheye(u, v, p) : through_pinhole(u, v, p);
  const float x = p.camera[0] * ray.x + (p.camera[2] + 0.5f),
              y = p.camera[4] * ray.y + (p.camera[5] + 0.5f);
  const Color c = in.between(x, at.in_field(y));
  const bool inside = (x >= 0) & (y >= 0) & (x <= in.width) & (y <= p.inner_height);
  return inside | (p.border == border_edge) ? c : p.fill;
}
