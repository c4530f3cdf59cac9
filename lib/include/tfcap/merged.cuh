// The device side of a merged launch, which runs many ranged tasks of one body. Not an interface of
// its own, but programs are compiled with it, so the table's layout can never change.
//
// A block works on one run of tasks, in which each task follows only the one before. The block
// first waits for the flags of the run's predecessors, which are always in blocks with lower
// numbers. The wait ends because GPUs start blocks in order, which CUB's scans also rely on.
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

// The argument of a merged launch. Its words hold, in order: the address of the flags, or 0 if no
// task waits; the number of tasks; a Row for each task; each task's arguments, every one padded to
// whole words; and the numbers of the rows that the tasks wait for, a byte each.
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
  struct Task {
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

// A thread that acquires a released flag sees all that was written before the release. From sm_70
// on, GPUs have instructions for both, which are quicker than fences.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
__device__ inline void release(unsigned *flag, unsigned value) {
  asm volatile("st.release.gpu.u32 [%0], %1;" ::"l"(flag), "r"(value) : "memory");
}
__device__ inline void acquire(const unsigned *flag, unsigned value) {
  unsigned seen;
  do asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(seen) : "l"(flag) : "memory");
  while (seen != value);
}
#else
__device__ inline void release(volatile unsigned *flag, unsigned value) { fence(), *flag = value; }
__device__ inline void acquire(const volatile unsigned *flag, unsigned value) {
  while (*flag != value) let_others_run();
  fence();
}
#endif

// The last of a task's blocks to come here sets the task's flag, and leaves its counter at 0.
__device__ inline void finish(Flags::Task &task, unsigned blocks, unsigned launch) {
  if (blocks > 1) {
    fence();
    if (count_round(&task.finished_blocks, blocks - 1) != blocks - 1) return;
    fence();
  }
  release(&task.launch, launch);
}

template <class T> constexpr unsigned words_of = (sizeof(T) + 7) / 8;

// One argument, read from the table. As in a launch, its bytes are copied, and the copy is never
// destroyed.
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

  // `run` calls this constructor with braces, which guarantee that the arguments are read in order.
  __device__ Member(Blocks blocks, Params &...args) { work(blocks, args...); }
  template <class T> static __device__ T &value_of(Argument<T> &&held) { return held.value; }
  template <int size>
  static __device__ void run(const Table<size> &table, unsigned at, Blocks blocks) {
    Member{blocks, value_of(Argument<typename Plain<Params>::type>(table, at))...};
  }
};

// Finds the first row of the block's run. Each step of a search misses the cache, so a guess is
// tried first, which is right if all tasks have the same size.
template <int size> __device__ unsigned first_row_of(const Table<size> &table, unsigned block) {
  auto ends_later = [&](unsigned row) { return Row{table.words[2 + row]}.end_block() > block; };
  const unsigned rows = unsigned(table.words[1]), guess = block * rows / gridDim.x;
  if (ends_later(guess) && (guess == 0 || !ends_later(guess - 1))) return guess;
  unsigned low = 0, high = rows - 1;
  while (low < high) {
    const unsigned middle = (low + high) / 2;
    if (ends_later(middle))
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

template <int size>
__device__ void await(const Table<size> &table, Row row, const Flags *flags, unsigned launch) {
  for (unsigned k = threadIdx.x; k < row.waits(); k += blockDim.x) {
    const unsigned byte = row.first_wait() + k,
                   other = table.words[byte / 8] >> byte % 8 * 8 & 0xff;
    acquire(&flags->tasks[other].launch, launch);
  }
  join_block();
}

template <auto work, int size> __device__ void run_merged(const Table<size> &table) {
  // No other kernel writes the table or the flags, so they are read before `begin` waits.
  Flags *flags = (Flags *)table.words[0];
  const unsigned rows = unsigned(table.words[1]);
  const unsigned launch = flags ? ((volatile Flags *)flags)->past_launches + 1 : 0;
  unsigned r = first_row_of(table, blockIdx.x);
  Row row = {table.words[2 + r]};
  const unsigned start = r ? Row{table.words[1 + r]}.end_block() : 0, end = row.end_block();
  const Blocks blocks = {blockIdx.x - start, end - start};
  begin();
  if (row.waits()) await(table, row, flags, launch);
  do {
    const Row next = {r + 1 < rows ? table.words[3 + r] : 0};
    Member<work>::run(table, 2 + rows + r * Member<work>::words, blocks);
    join_block();
    if (row.is_awaited() && threadIdx.x == 0) finish(flags->tasks[r], blocks.count, launch);
    row = next, r++;
  } while (row.end_block() == end);
  // The last block to finish counts the launch.
  if (flags && threadIdx.x == 0 &&
      count_round(&flags->finished_blocks, gridDim.x - 1) == gridDim.x - 1)
    flags->past_launches = launch;
}

} // namespace ranges
} // namespace tfcap

#endif
