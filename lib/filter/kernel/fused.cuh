// The frame of a fused kernel. generate.c fills in Args, the stages, begin() and finish().

// An input of a sampling stage. `Fetch` knows all of the stage's inputs, and `which` is constant
// once the stage is inlined.
namespace tfcap {
struct Args;
template <class Fetch> struct Input : Sampling<Input<Fetch>> {
  int width, height;
  const Args &args;
  Access access;
  int which;

  TFCAP_INLINE Color fetch(int x, int y) const { return Fetch::fetch(args, access, which, x, y); }
};
} // namespace tfcap

// A block does the work of `rounds` blocks, one below the other. If it `forks`, the kernel has a second
// copy of the stages for aligned surfaces.
#define TFCAP_FUSED_KERNEL(rounds, forks, least_blocks)                      \
  __global__ void __launch_bounds__(BLOCK_WIDTH *BLOCK_HEIGHT, least_blocks) \
      tfcap_fused(const __grid_constant__ tfcap::Args args) {                \
    using namespace tfcap;                                                   \
    const int x = blockIdx.x * BLOCK_WIDTH + threadIdx.x,                    \
              y = blockIdx.y * rounds * BLOCK_HEIGHT + threadIdx.y;          \
    if constexpr (forks)                                                     \
      if (all_aligned(args)) return finish(args, ALIGNED, x, y);             \
    tfcap::begin(args);                                                      \
    _Pragma("unroll 1") for (int i = 0; i < rounds; i++)                     \
        finish(args, ANYHOW, x, y + i * BLOCK_HEIGHT);                       \
  }

#define TFCAP_OP(n) [&](int x, int y) { return op##n(a, access, x, y); }
#define TFCAP_ANY_OP(n) [&](Access access, int x, int y) { return op##n(a, access, x, y); }

#define TFCAP_REDUCE(n)             \
  reduce<stage##n::Totals>(         \
      a.array##n, a.frame##n, x, y, \
      [&](int x, int y, stage##n::Totals &totals) { op##n(a, access, x, y, totals); })
