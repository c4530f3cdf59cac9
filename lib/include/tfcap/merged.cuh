// The device side of a merged launch, which runs many ranged tasks of one body. Not an interface of
// its own, but programs are compiled with it, so the table's layout can never change.
//
// A block works on one run of tasks, of which each follows only the one before. It first waits for
// the flags of the tasks that the run depends on. Those are always in blocks with lower numbers.
// GPUs start those earlier, as CUB's scans also rely on, so the wait ends.
#ifndef TFCAP_MERGED_CUH
#define TFCAP_MERGED_CUH

#ifndef TFCAP_RANGES_CUH
#include <tfcap/ranges.cuh>
#endif

namespace tfcap {
namespace ranges {

// GPUs before sm_70 take 4 KiB of arguments.
#ifdef __CUDA_ARCH_LIST__
constexpr int architectures[] = {__CUDA_ARCH_LIST__};
constexpr int table_words = architectures[0] >= 700 ? 1024 : 512;
#else
constexpr int table_words = 1024;
#endif

// In order: the address of the flags, or 0 if no task waits; the number of tasks; a Row for each;
// each task's arguments, every one padded to whole words; and the rows that they wait for, a byte
// each.
template <int size> struct Table { Count words[size]; };

struct Row {
  Count bits;
  __device__ unsigned end_block() const { return unsigned(bits); } // The same all through a run.
  __device__ unsigned first_wait() const { return unsigned(bits >> 32) & 0xffff; } // In bytes.
  __device__ unsigned waits() const { return unsigned(bits >> 48) & 0xff; }
  __device__ bool is_awaited() const { return bits >> 56; }
};

// The flags are never cleared. A task is done once its flag holds the number of this launch.
struct Flags {
  unsigned past_launches, finished_blocks;
  struct {
    unsigned launch, finished_blocks;
  } tasks[255];
};

#ifdef __CUDACC__
__device__ inline void join_block() { __syncthreads(); }
__device__ inline void fence() { __threadfence(); }
__device__ inline void let_others_run() {}
__device__ inline unsigned count_round(unsigned *at, unsigned last) { return atomicInc(at, last); }
#else
// On the CPU device, such a launch has one thread in each block.
extern "C" int sched_yield();
inline void join_block() {}
inline void fence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void let_others_run() { sched_yield(); }
inline unsigned count_round(unsigned *at, unsigned last) {
  return tfcap_cpu::atomic(at, [=](unsigned old) { return old == last ? 0 : old + 1; });
}
#endif

// The last of `blocks` to come here sets `*flag`, and leaves the counter at 0.
__device__ inline void finish(unsigned *counter, unsigned blocks, volatile unsigned *flag,
                              unsigned launch) {
  fence();
  if (blocks > 1 && count_round(counter, blocks - 1) != blocks - 1) return;
  if (blocks > 1) fence();
  *flag = launch;
}

template <class T> constexpr unsigned words_of = (sizeof(T) + 7) / 8;

// As a launch does, it copies the argument's bytes, and never destroys the copy.
template <class T> union Argument {
  T value;
  Count words[words_of<T>];
  template <int size> __device__ Argument(const Table<size> &table, unsigned &at) {
    Count read[words_of<T>];
#pragma unroll
    for (unsigned k = 0; k < words_of<T>; k++) read[k] = table.words[at++];
    memcpy((void *)&value, read, sizeof(T));
  }
  __device__ ~Argument() {}
};

template <class T> struct Plain { using type = T; };
template <class T> struct Plain<T &> { using type = T; };

template <auto work> struct Member;
template <class... Params, void (*work)(Blocks, Params...)> struct Member<work> {
  static constexpr unsigned words = (words_of<Params> + ...);

  // Braces make the arguments be read in order.
  __device__ Member(Blocks blocks, Params &...args) { work(blocks, args...); }
  template <class T> static __device__ T &value_of(Argument<T> &&held) { return held.value; }
  template <int size>
  static __device__ void run(const Table<size> &table, unsigned at, Blocks blocks) {
    Member{blocks, value_of(Argument<typename Plain<Params>::type>(table, at))...};
  }
};

template <int size> __device__ unsigned first_row_of(const Table<size> &table, unsigned block) {
  unsigned low = 0, high = unsigned(table.words[1]) - 1;
  while (low < high) {
    const unsigned middle = (low + high) / 2;
    if (Row{table.words[2 + middle]}.end_block() > block)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

template <int size>
__device__ void await(const Table<size> &table, Row row, volatile Flags *flags, unsigned launch) {
  for (unsigned k = threadIdx.x; k < row.waits(); k += blockDim.x) {
    const unsigned byte = row.first_wait() + k,
                   other = table.words[byte / 8] >> byte % 8 * 8 & 0xff;
    while (flags->tasks[other].launch != launch) let_others_run();
    fence();
  }
  join_block();
}

template <auto work, int size> __device__ void run_merged(const Table<size> &table) {
  const Blocks grid = begin();
  Flags *flags = (Flags *)table.words[0];
  const unsigned rows = unsigned(table.words[1]);
  const unsigned launch = flags ? ((volatile Flags *)flags)->past_launches + 1 : 0;
  unsigned r = first_row_of(table, grid.index);
  const Row head = {table.words[2 + r]};
  const unsigned start = r ? Row{table.words[1 + r]}.end_block() : 0;
  const Blocks blocks = {grid.index - start, head.end_block() - start};
  if (head.waits()) await(table, head, flags, launch);
  for (; r < rows && Row{table.words[2 + r]}.end_block() == head.end_block(); r++) {
    Member<work>::run(table, 2 + rows + r * Member<work>::words, blocks);
    join_block();
    if (Row{table.words[2 + r]}.is_awaited() && threadIdx.x == 0)
      finish(&flags->tasks[r].finished_blocks, blocks.count, &flags->tasks[r].launch, launch);
  }
  if (flags && threadIdx.x == 0)
    finish(&flags->finished_blocks, grid.count, &flags->past_launches, launch);
}

} // namespace ranges
} // namespace tfcap

#endif
