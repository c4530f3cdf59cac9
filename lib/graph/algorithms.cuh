// Reductions, scans and sorts with bodies given as text. They do not use CUB, because NVRTC cannot
// compile its device-wide calls, and because the CPU device has to run them too. On the CPU device,
// each block has one thread.
namespace tfcap {
namespace algorithms {

typedef unsigned long long Count;
enum { MOST_THREADS = 256, ITEMS_A_THREAD = 8 }; // As in algorithms.c.
enum { WARP = 32 };

template <class T> __device__ T *block_memory() {
#ifdef __CUDACC__
  alignas(T) __shared__ char bytes[MOST_THREADS * sizeof(T)];
#else
  alignas(T) static __thread char bytes[sizeof(T)];
#endif
  return (T *)bytes;
}

__device__ inline void join_block() {
#ifdef __CUDACC__
  __syncthreads();
#endif
}

// The combination of some elements, of which there may be none.
template <class T> struct Total {
  T value;
  bool exists;
  template <class Op> __device__ void add(const T &later, Op &op) {
    value = exists ? op(value, later) : later;
    exists = true;
  }
};

// Leaves in `all[t]` the combination of the values of the threads up to t, for the first `count`.
template <class T, class Op> __device__ void scan_threads(T *all, T value, unsigned count, Op &op) {
  const unsigned t = threadIdx.x;
  join_block();
  if (t < count) all[t] = value;
  for (unsigned gap = 1; gap < count; gap *= 2) {
    join_block();
    if (t >= gap && t < count) value = op(all[t - gap], value);
    join_block();
    if (t < count) all[t] = value;
  }
  join_block();
}

// The block goes through the elements in order, and returns to each thread `total` combined with
// all of them. Unless `out` is NULL, it also stores their scan there.
template <class T, class Op>
__device__ Total<T> sweep(Total<T> total, const T *items, Count count, T *out, bool exclusive,
                          Op &op) {
  T *all = block_memory<T>();
  const unsigned tile = blockDim.x * ITEMS_A_THREAD;
  for (Count start = 0; start < count; start += tile) {
    const unsigned size = count - start < tile ? unsigned(count - start) : tile;
    const unsigned first = threadIdx.x * ITEMS_A_THREAD, threads = (size - 1) / ITEMS_A_THREAD + 1;
    const unsigned end = first + ITEMS_A_THREAD < size ? first + ITEMS_A_THREAD : size;
    Total<T> own = {total.value, false};
    for (unsigned i = first; i < end; i++) own.add(items[start + i], op);
    scan_threads(all, own.value, threads, op);

    own = total;
    if (out && threadIdx.x > 0 && first < end) own.add(all[threadIdx.x - 1], op);
    for (unsigned i = first; out && i < end; i++) {
      const T before = own.value;
      own.add(items[start + i], op);
      out[start + i] = exclusive ? before : own.value;
    }
    total.add(all[threads - 1], op);
  }
  return total;
}

// Gives a warp's first thread the combination of the values of its first `count` threads, last to
// first.
template <class T, class Op> __device__ T fold_warp(T value, unsigned count, Op &op) {
#ifdef __CUDACC__
  const unsigned lane = threadIdx.x % WARP;
#pragma unroll
  for (unsigned gap = 1; gap < WARP; gap *= 2) {
    if (gap >= count) break;
    unsigned words[(sizeof(T) + 3) / 4] = {};
    T earlier = value;
    memcpy(words, &value, sizeof(T));
#pragma unroll
    for (unsigned &word : words) word = __shfl_down_sync(~0u, word, gap);
    memcpy((void *)&earlier, words, sizeof(T));
    if (lane % (2 * gap) == 0 && lane + gap < count) value = op(earlier, value);
  }
#endif
  return value;
}

// Combines the first `count` elements, or a thread's share of them if there are more.
template <class T, class Op> __device__ T fold_share(const T *items, unsigned count, Op &op) {
  constexpr int n = ranges::Least<ranges::Fit<T>::count, ITEMS_A_THREAD>::value;
  T value = items[0];
  if constexpr (n > 1) {
    if (count >= ITEMS_A_THREAD && (Count)items % sizeof(ranges::Group<T, n>) == 0) {
#pragma unroll
      for (int first = 0; first < ITEMS_A_THREAD; first += n) {
        const auto group = *(const ranges::Group<T, n> *)&items[first];
#pragma unroll
        for (int k = 0; k < n; k++) value = first + k ? op(value, group.items[k]) : group.items[0];
      }
      return value;
    }
  }
  for (unsigned i = 1; i < count && i < ITEMS_A_THREAD; i++) value = op(value, items[i]);
  return value;
}

// Gives thread 0 the same total as a sweep would, with far fewer barriers. Threads take the shares
// of a tile from its end, so that the tree which combines them has its root in thread 0.
template <class T, class Op>
__device__ T fold(Total<T> total, const T *items, Count count, Op &op) {
  T *of_warps = block_memory<T>();
  const unsigned tile = blockDim.x * ITEMS_A_THREAD, t = threadIdx.x;
  for (Count start = 0; start < count; start += tile) {
    const unsigned size = count - start < tile ? unsigned(count - start) : tile;
    const unsigned threads = (size - 1) / ITEMS_A_THREAD + 1, warps = (threads - 1) / WARP + 1;
    const unsigned first = (threads - 1 - t) * ITEMS_A_THREAD;
    T value = t < threads ? fold_share(items + start + first, size - first, op) : total.value;
    if (t / WARP < warps) value = fold_warp(value, threads - t / WARP * WARP, op);
    if (warps > 1) {
      if (start > 0) join_block();
      if (t % WARP == 0) of_warps[t / WARP] = value;
      join_block();
      if (t < WARP) value = fold_warp(of_warps[t < warps ? t : 0], warps, op);
    }
    if (t == 0) total.add(value, op);
  }
  return total.value;
}

// The arguments of a pass. The elements are divided into chunks of `chunk` elements.
template <class T> struct Job {
  const T *items;
  T *out, *totals;
  Count count, chunk, has_initial;
  T initial;

  __device__ Count start() const { return blockIdx.x * chunk; }
  __device__ Count size() const { return count - start() < chunk ? count - start() : chunk; }
};

template <class T, class Op> __device__ void total_chunks(Job<T> job, Op op) {
  const T total = fold<T>({job.initial, false}, job.items + job.start(), job.size(), op);
  if (threadIdx.x == 0) job.totals[blockIdx.x] = total;
}

template <class T, class Op> __device__ void total_all(Job<T> job, Op op) {
  const T total = fold<T>({job.initial, job.has_initial != 0}, job.totals,
                          (job.count + job.chunk - 1) / job.chunk, op);
  if (threadIdx.x == 0) *job.out = total;
}

template <class T, class Op> __device__ void scan_chunks(Job<T> job, Op op) {
  const Total<T> before =
      sweep<T>({job.initial, job.has_initial != 0}, job.totals, blockIdx.x, nullptr, false, op);
  sweep<T>(before, job.items + job.start(), job.size(), job.out + job.start(), job.has_initial, op);
}

__device__ inline Count first_of_thread() {
  return (Count(blockIdx.x) * blockDim.x + threadIdx.x) * ITEMS_A_THREAD;
}

// The first pass of a merge sort: each thread sorts its own elements by insertion. `out` may be
// `items`.
template <class T, class Less> __device__ void sort_runs(Job<T> job, Less less) {
  const Count first = first_of_thread();
  for (Count i = first; i < first + ITEMS_A_THREAD && i < job.count; i++) {
    const T item = job.items[i];
    Count at = i;
    for (; at > first && less(item, job.out[at - 1]); at--) job.out[at] = job.out[at - 1];
    job.out[at] = item;
  }
}

// Merges each two sorted chunks. A thread first searches how many of the outputs before its own
// come from the left chunk.
template <class T, class Less> __device__ void merge_runs(Job<T> job, Less less) {
  const Count first = first_of_thread(), done = first % (2 * job.chunk), pair = first - done;
  if (first >= job.count) return;
  const Count rest = job.count - pair, lefts = rest < job.chunk ? rest : job.chunk;
  const Count rights = rest - lefts < job.chunk ? rest - lefts : job.chunk;
  const T *left = job.items + pair, *right = left + lefts;
  Count l = done > rights ? done - rights : 0, high = done < lefts ? done : lefts;
  while (l < high) {
    const Count middle = (l + high) / 2;
    if (less(right[done - 1 - middle], left[middle]))
      high = middle;
    else
      l = middle + 1;
  }
  Count r = done - l;
  for (Count i = first; i < first + ITEMS_A_THREAD && i < job.count; i++)
    job.out[i] = l == lefts || (r < rights && less(right[r], left[l])) ? right[r++] : left[l++];
}

// Defines an algorithm's entry point, which runs pass number `pass`. A launch whose arguments are
// all zero does nothing.
#define TFCAP_ALGORITHM(name, first_pass, later_pass)                                              \
  template <class T, class Body>                                                                   \
  __device__ void name(ranges::Blocks, Count pass, const T *items, T *out, T *totals, Count count, \
                       Count chunk, Count has_initial, T initial, Body body) {                     \
    const Job<T> job = {items, out, totals, count, chunk, has_initial, initial};                   \
    if (chunk != 0) pass == 0 ? first_pass(job, body) : later_pass(job, body);                     \
  }
TFCAP_ALGORITHM(reduce, total_chunks, total_all)
TFCAP_ALGORITHM(scan, total_chunks, scan_chunks)
TFCAP_ALGORITHM(sort, sort_runs, merge_runs)

} // namespace algorithms
} // namespace tfcap
