// The colour of a class. Hues lie a golden angle apart, so that neighbouring classes differ most.
__device__ Color class_color(int index) {
  const float hue = float(unsigned(index) * 0x9e3779b9u >> 8) * (6.0f / 0x1000000);
  auto channel = [=](float peak) {
    const float apart = fabsf(hue - peak);
    return 0.2f + 0.8f * clamp(2 - fminf(apart, 6 - apart), 0.0f, 1.0f);
  };
  return {channel(0), channel(2), channel(4), 1};
}
