// Transfer functions and primaries, for the stages that convert them. Light is that of a display,
// and 1 is the white of SDR video. The stage's Params name the transfer function and the primaries
// of both the input and the result.

constexpr float WHITE_NITS = 203, HLG_PEAK = 1000 / WHITE_NITS, PQ_PEAK = 10000 / WHITE_NITS;

__device__ float power(float x, float exponent) { return tfcap::quick_exp2(exponent * __log2f(x)); }

// SMPTE ST 2084. Its formulas subtract numbers that are nearly equal, which would cost a float
// three digits. So both directions work with distances from 1, since 1 - c1 = c2 - c3.
constexpr float PQ_M1 = 2610.0f / 16384, PQ_M2 = 2523.0f / 32;
constexpr float PQ_C3 = 2392.0f / 128, PQ_GAP = 21.0f / 128;

__device__ float pq_decode(float signal) {
  const float t = __log2f(clamp(signal, 1e-7f, 1.0f)) * (0.69314718f / PQ_M2);
  const float below = -t * (1 + t * (0.5f + t * (1 / 6.0f + t * (1 / 24.0f + t * (1 / 120.0f)))));
  const float ratio = fmaxf(PQ_GAP - below, 0.0f) * tfcap::quick_inverse(PQ_GAP + PQ_C3 * below);
  return PQ_PEAK * power(ratio, 1 / PQ_M1);
}

// The logarithm of the standard's fraction is 2 atanh(s).
__device__ float pq_encode(float light) {
  const float y = power(clamp(light * (1 / PQ_PEAK), 0.0f, 1.0f), PQ_M1), gap = PQ_GAP * (1 - y);
  const float s = -gap * tfcap::quick_inverse(2 + 2 * PQ_C3 * y - gap), s2 = s * s;
  return tfcap::quick_exp2(2 * PQ_M2 * 1.44269504f * s * (1 + s2 * (1 / 3.0f + s2 * 0.2f)));
}

// BT.2100's HLG, between a signal and the light of the scene.
constexpr float HLG_A = 0.17883277f, HLG_B = 0.28466892f, HLG_C = 0.55991073f;

__device__ float hlg_decode(float signal) {
  if (signal <= 0.5f) return signal * signal * (1 / 3.0f);
  return (tfcap::quick_exp2((signal - HLG_C) * (1.44269504f / HLG_A)) + HLG_B) * (1 / 12.0f);
}

__device__ float hlg_encode(float scene) {
  if (scene <= 1 / 12.0f) return tfcap::quick_sqrt(3 * scene);
  return HLG_A * 0.69314718f * __log2f(12 * scene - HLG_B) + HLG_C;
}

// HLG's system gamma works on the luminance, which keeps the colour.
__device__ Color raise_luminance(Color c, float gamma) {
  const float luminance = fmaxf(0.2627f * c.r + 0.6780f * c.g + 0.0593f * c.b, 1e-20f);
  return with_alpha(c * power(luminance, gamma - 1), c);
}

template <int Transfer>
constexpr float gamma_of = Transfer == transfer_gamma18   ? 1.8f
                           : Transfer == transfer_gamma20 ? 2.0f
                           : Transfer == transfer_gamma22 ? 2.2f
                           : Transfer == transfer_gamma28 ? 2.8f
                                                          : 2.4f;

template <int Transfer> __device__ float decode(float signal) {
  if (Transfer == transfer_linear) return signal;
  if (Transfer == transfer_pq) return pq_decode(signal);
  signal = fmaxf(signal, 0.0f);
  if (Transfer == transfer_hlg) return hlg_decode(signal);
  if (Transfer != transfer_srgb) return power(signal, gamma_of<Transfer>);
  return signal <= 0.04045f ? signal * (1 / 12.92f) : power((signal + 0.055f) * (1 / 1.055f), 2.4f);
}

template <int Transfer> __device__ float encode(float light) {
  if (Transfer == transfer_linear) return light;
  if (Transfer == transfer_pq) return pq_encode(light);
  light = clamp(light, 0.0f, 1.0f);
  if (Transfer == transfer_hlg) return hlg_encode(light);
  if (Transfer != transfer_srgb) return power(light, 1 / gamma_of<Transfer>);
  return light <= 0.0031308f ? 12.92f * light : 1.055f * power(light, 1 / 2.4f) - 0.055f;
}

// The compiler works out the matrix between two sets of primaries.
struct Matrix {
  double m[3][3];

  __device__ constexpr Matrix operator*(const Matrix &right) const {
    Matrix product = {};
    for (int i = 0; i < 27; i++)
      product.m[i / 9][i / 3 % 3] += m[i / 9][i % 3] * right.m[i % 3][i / 3 % 3];
    return product;
  }

  __device__ constexpr double cofactor(int row, int column) const {
    const int r1 = (row + 1) % 3, r2 = (row + 2) % 3, c1 = (column + 1) % 3, c2 = (column + 2) % 3;
    return m[r1][c1] * m[r2][c2] - m[r1][c2] * m[r2][c1];
  }

  __device__ constexpr Matrix inverse() const {
    const double size =
        m[0][0] * cofactor(0, 0) + m[0][1] * cofactor(0, 1) + m[0][2] * cofactor(0, 2);
    Matrix result = {};
    for (int i = 0; i < 9; i++) result.m[i / 3][i % 3] = cofactor(i % 3, i / 3) / size;
    return result;
  }

  // The diagonal matrix of what this one makes of the chromaticity (x, y) with a luminance of 1.
  __device__ constexpr Matrix gains(double x, double y) const {
    Matrix result = {};
    for (int i = 0; i < 3; i++)
      result.m[i][i] = (m[i][0] * x + m[i][1] * y + m[i][2] * (1 - x - y)) / y;
    return result;
  }
};

// From R, G and B to Bradford's cone responses, scaled so that white is 1 in each.
__device__ constexpr Matrix to_cones(int primaries) {
  // The x and y of red, green, blue and white, in the order of the choices after `same`.
  constexpr double chromaticities[][8] = {
      {0.640, 0.330, 0.300, 0.600, 0.150, 0.060, 0.3127, 0.3290},
      {0.630, 0.340, 0.310, 0.595, 0.155, 0.070, 0.3127, 0.3290},
      {0.640, 0.330, 0.290, 0.600, 0.150, 0.060, 0.3127, 0.3290},
      {0.670, 0.330, 0.210, 0.710, 0.140, 0.080, 0.3100, 0.3160},
      {0.708, 0.292, 0.170, 0.797, 0.131, 0.046, 0.3127, 0.3290},
      {0.680, 0.320, 0.265, 0.690, 0.150, 0.060, 0.3127, 0.3290},
      {0.680, 0.320, 0.265, 0.690, 0.150, 0.060, 0.3140, 0.3510},
      {0.640, 0.330, 0.210, 0.710, 0.150, 0.060, 0.3127, 0.3290}};
  constexpr Matrix bradford = {
      {{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}};
  const double(&c)[8] = chromaticities[primaries - 1];
  const Matrix xyz = {{{c[0], c[2], c[4]},
                       {c[1], c[3], c[5]},
                       {1 - c[0] - c[1], 1 - c[2] - c[3], 1 - c[4] - c[5]}}};
  return bradford.gains(c[6], c[7]).inverse() * bradford * xyz * xyz.inverse().gains(c[6], c[7]);
}

template <int Row> __device__ float in_new_primaries(Color c) {
  constexpr Matrix change =
      to_cones(Params::to_primaries).inverse() * to_cones(Params::from_primaries);
  constexpr float r = change.m[Row][0], g = change.m[Row][1], b = change.m[Row][2];
  return r * c.r + g * c.g + b * c.b;
}

// The light of the input's colour, in the result's primaries.
__device__ Color to_light(Color c) {
  constexpr int from = Params::from_transfer;
  c = Color{decode<from>(c.r), decode<from>(c.g), decode<from>(c.b), c.a};
  if (from == transfer_hlg) c = with_alpha(raise_luminance(c, 1.2f) * HLG_PEAK, c);
  if (Params::from_primaries == Params::to_primaries) return c;
  return {in_new_primaries<0>(c), in_new_primaries<1>(c), in_new_primaries<2>(c), c.a};
}

__device__ Color from_light(Color c) {
  constexpr int to = Params::to_transfer;
  if (to == transfer_hlg)
    c = with_alpha(raise_luminance(clamp(c * (1 / HLG_PEAK), 0, 1), 1 / 1.2f), c);
  return {encode<to>(c.r), encode<to>(c.g), encode<to>(c.b), c.a};
}
