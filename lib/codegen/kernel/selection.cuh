// A list of the numbers that pass a test, which a block's threads make together in shared memory.
namespace tfcap {

struct Selection {
  short members[block_threads];

  TFCAP_INLINE int operator[](int i) const { return members[i]; }

  // Lists, in rising order, each i below `count` for which `test(i)` holds, and gives their number.
  // `count` is at most `block_threads`. All threads call this, and it ends with a barrier.
  template <class Test> TFCAP_INLINE int choose(int count, Test test) {
#ifdef __CUDA_ARCH__
    __shared__ int in_warp[block_threads / 32];
    const int i = threadIdx.x, warp = i / 32, lane = i % 32;
    const bool passes = i < count && test(i);
    const unsigned votes = __ballot_sync(~0u, passes);
    if (lane == 0) in_warp[warp] = __popc(votes);
    barrier();
    // The low half adds up all warps, and the high half the earlier ones.
    int sums = lane < block_threads / 32 ? in_warp[lane] * (lane < warp ? 0x10001 : 1) : 0;
#pragma unroll
    for (int apart = 16; apart > 0; apart /= 2) sums += __shfl_xor_sync(~0u, sums, apart);
    if (passes) members[(sums >> 16) + __popc(votes & ((1u << lane) - 1))] = i;
    barrier();
    return sums & 0xffff;
#else
    int total = 0;
    for (int i = 0; i < count; i++)
      if (test(i)) members[total++] = short(i);
    return total;
#endif
  }
};

} // namespace tfcap
