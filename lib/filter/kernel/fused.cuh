// The frame of a fused kernel. generate.c fills in Args, the stages and finish().

// An input of a sampling stage. `Fetch` knows all of the stage's inputs, and `which` is constant
// once the stage is inlined.
namespace tfcap {
struct Args;
template <class Fetch> struct Input : Sampling<Input<Fetch>> {
  int width, height;
  const Args &args;
  int which;

  TFCAP_INLINE Color fetch(int x, int y) const { return Fetch::fetch(args, which, x, y); }
};
} // namespace tfcap

#define TFCAP_FUSED_KERNEL                                                                       \
  __global__ void __launch_bounds__(256) tfcap_fused(const __grid_constant__ tfcap::Args args) { \
    tfcap::finish(args, blockIdx.x *blockDim.x + threadIdx.x,                                    \
                  blockIdx.y * blockDim.y + threadIdx.y);                                        \
  }

// An op as a function of the place alone.
#define TFCAP_OP(n) [&](int x, int y) { return op##n(a, x, y); }

#define TFCAP_REDUCE(n)             \
  reduce<stage##n::Totals>(         \
      a.array##n, a.frame##n, x, y, \
      [&](int x, int y, stage##n::Totals &totals) { op##n(a, x, y, totals); })
