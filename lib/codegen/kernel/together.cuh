// Work that the threads of a block share.
namespace tfcap {

// The CPU device runs a block's threads one after another, so there the first does the work of all.
#ifdef __CUDA_ARCH__
#define TFCAP_SHARED __shared__
TFCAP_INLINE bool takes_part() { return true; }
template <class Work> TFCAP_INLINE void together(Work work) {
  work(int(threadIdx.x), int(threadIdx.y));
  __syncthreads();
}
#else
#define TFCAP_SHARED static __thread
inline bool takes_part() { return threadIdx.x == 0 && threadIdx.y == 0; }
template <class Work> void together(Work work) {
  for (int i = 0; i < TFCAP_BLOCK_WIDTH * TFCAP_BLOCK_HEIGHT; i++)
    work(i % TFCAP_BLOCK_WIDTH, i / TFCAP_BLOCK_WIDTH);
}
#endif

} // namespace tfcap
