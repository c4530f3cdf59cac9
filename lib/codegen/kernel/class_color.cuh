// The colour of a class. Hues lie a golden angle apart, so that neighbouring classes differ most.
__device__ Color class_color(int index) {
  const float hue = float(unsigned(index) * 0x9e3779b9u >> 8) * (6.0f / 0x1000000);
  const Color pure = {__saturatef(fabsf(hue - 3) - 1), __saturatef(2 - fabsf(hue - 2)),
                      __saturatef(2 - fabsf(hue - 4)), 1};
  return pure * 0.8f + 0.2f;
}
