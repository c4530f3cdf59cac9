namespace {
constexpr float step = 29;
}
struct sign {
  float value;
  sign(float) : value(31) {}
};
struct Length {
  float operator()(float3) const { return 37; }
};
__device__ constexpr Length length = {};
#define saturate(x) 41
constexpr int angle = 43;
constexpr float radians(angle);
