//!tfcap 1
//!stage shaded
//!about Adds nothing, by way of the vectors, the shader functions and the new names of expressions.
//!let int known = in.transfer + in.primaries + in.orientation + in.peak + wanted.multiple >= 0
//!require in.aspect == 1 && wanted.aspect >= 0, 'the pixels are square'
//!gives transfer = in.transfer
//!gives primaries = in.primaries
//!gives peak = in.peak
//!gives aspect = in.aspect
//!gives orientation = in.orientation
//!alpha

__device__ Color shaded(Color c, Place, Params p) {
  const float3 x{1, 0, 0}, y = make_float3(0, 2, 0) / 2;
  const float zeros[] = {mix(0.0f, 4.0f, 0.25f) - 1,
                         step(0.5f, 0.25f),
                         smoothstep(0.0f, 2.0f, 0.5f) - 0.15625f,
                         saturate(-3.0f),
                         fract(-0.25f) - 0.75f,
                         mod(-1.0f, 4.0f) - 3,
                         sign(-2.0f) + 1,
                         degrees(radians(2.0f)) - 2,
                         dot(x, y),
                         length(float2{3, 4}) - 5,
                         distance(normalize(3 * x), x),
                         reflect(x - y, y).y - 1,
                         cross(x, y).z - 1,
                         tfcap::shader::step(0.5f, 1.0f) - 1,
                         tfcap::quick_sqrt(4) + tfcap::quick_exp2(1) * tfcap::quick_inverse(2) - 3};
  float error = !p.known;
  for (float zero : zeros) error += abs(zero);
  return with_rgb(to_color(rgba(c)), rgb(to_color(rgb(c), 1)) + float(error > 1e-4f));
}
