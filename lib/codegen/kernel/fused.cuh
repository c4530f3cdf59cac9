// The frame of a fused kernel. The generator adds Args, the ops, all_aligned(), begin() and finish().

// An input of a sampling stage. `Fetch` knows all of the stage's inputs, and `which` is constant
// once the stage is inlined.
namespace tfcap {
struct Args;
template <class Fetch> struct Input : TfcapSampling<Input<Fetch>> {
  int width, height;
  const Args &args;
  Access access;
  int which;

  TFCAP_INLINE Color fetch(int x, int y) const { return Fetch::fetch(args, access, which, x, y); }
};

// A block does the work of `Rounds` blocks, one below the other. If it `Forks`, the kernel has a second
// copy of the stages for aligned surfaces.
template <int Rounds, bool Forks, class Arguments> TFCAP_INLINE void run(const Arguments &args) {
  const int x = blockIdx.x * TFCAP_BLOCK_WIDTH + threadIdx.x,
            y = blockIdx.y * Rounds * TFCAP_BLOCK_HEIGHT + threadIdx.y;
  if constexpr (Forks)
    if (all_aligned(args)) return finish(args, ACCESS_ALIGNED, x, y);
  begin(args);
#pragma unroll 1
  for (int i = 0; i < Rounds; i++) finish(args, ACCESS_ANY, x, y + i * TFCAP_BLOCK_HEIGHT);
}
} // namespace tfcap

#define TFCAP_FUSED_KERNEL(rounds, forks, least_blocks)                                   \
  __global__ void __launch_bounds__((TFCAP_BLOCK_WIDTH)*TFCAP_BLOCK_HEIGHT, least_blocks) \
      tfcap_fused(const __grid_constant__ tfcap::Args a) {                                \
    tfcap::run<rounds, forks>(a);                                                         \
  }

#define TFCAP_OP(n) [&](int x, int y) { return op##n(a, access, x, y); }
#define TFCAP_ANY_OP(n) [&](Access access, int x, int y) { return op##n(a, access, x, y); }

#define TFCAP_REDUCE(n)             \
  reduce<stage##n::Totals>(         \
      a.array##n, a.frame##n, x, y, \
      [&](int x, int y, stage##n::Totals &totals) { op##n(a, access, x, y, totals); })
