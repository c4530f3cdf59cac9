// How the threads of a block work together. The generator defines `block_threads`.
namespace tfcap {

// The CPU device runs a block's threads one after another, so there the first thread does the work
// of all.
#ifdef __CUDA_ARCH__
#define TFCAP_SHARED __shared__
constexpr int workers = block_threads;
TFCAP_INLINE bool takes_part() { return true; }
TFCAP_INLINE void barrier() { __syncthreads(); }
// To save a register, ptxas 13.0 may repeat this barrier where its result is used, even in a branch
// that only some threads take. It does not do that to a result that has gone through a shuffle.
TFCAP_INLINE bool any_in_block(bool own) { return __shfl_sync(~0u, __syncthreads_or(own), 0); }
#else
#define TFCAP_SHARED static __thread
constexpr int workers = 1;
inline bool takes_part() { return threadIdx.x == 0; }
inline void barrier() {}
inline bool any_in_block(bool own) { return own; }
#endif

// Shares the calls of `work(i)`, for i below `count`, among the block's threads.
template <int Workers = workers, class Work>
TFCAP_INLINE void share_out(unsigned count, Work work) {
  unsigned i = threadIdx.x;
#ifdef __CUDA_ARCH__
  __builtin_assume(i < Workers);
#endif
#pragma unroll 1
  for (; i < count; i += Workers) work(i);
}

} // namespace tfcap
