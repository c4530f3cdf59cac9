// The device side of ranged tasks. <tfcap/tfcap.cuh> and the bodies that C gives as text share it.
// Not an interface of its own.
#ifndef TFCAP_RANGES_CUH
#define TFCAP_RANGES_CUH

namespace tfcap {
namespace ranges {

typedef unsigned long long Count;

// Any grid covers any count.
template <class Visit> __device__ void visit(Count first, Count end, Visit visit_one) {
  const Count stride = Count(gridDim.x) * blockDim.x;
  for (Count i = first + Count(blockIdx.x) * blockDim.x + threadIdx.x; i < end; i += stride)
    visit_one(i);
}

// Neighbouring elements, which a thread moves with one wide access. Memory only reaches its
// bandwidth with those.
template <class T, int N> struct alignas(N > 1 ? N * sizeof(T) : alignof(T)) Group { T items[N]; };

template <class T> struct Fit {
  static constexpr int count = __is_trivial(T) && 16 % sizeof(T) == 0 ? 16 / sizeof(T) : 1;
};

template <class T> struct IsConst { static constexpr bool value = false; };
template <class T> struct IsConst<const T> { static constexpr bool value = true; };

template <int A, int B, int C = B> struct Least {
  static constexpr int value = A < B && A < C ? A : B < C ? B : C;
};

// Calls `group` at each whole, aligned group of `array`, and `one` on the elements around them.
template <int N, class T, class One, class Many>
__device__ void visit_groups(Count count, const T *array, One one, Many group) {
  Count head = (0 - (Count)array) % (N * sizeof(T)) / sizeof(T);
  if (N == 1 || (Count)array % sizeof(T) != 0 || head > count) head = count;
  const Count groups = (count - head) / N;
  visit(0, groups, [&](Count g) { group(head + g * N); });
  visit(0, count - groups * N, [&](Count i) { one(i < head ? i : i + groups * N); });
}

template <int N, class T> __device__ Group<T, N> load_group(const T *items) {
  if ((Count)items % sizeof(Group<T, N>) == 0) return *(const Group<T, N> *)items;
  Group<T, N> group;
#pragma unroll
  for (int k = 0; k < N; k++) group.items[k] = items[k];
  return group;
}

template <class Body> __device__ void single_task(Count, Body body) { body(); }

// The compiler may not start a body's loads before the last one's stores, so speed comes from many
// short-lived blocks, each on one run of indices. Eight threads take eight indices and then the next
// eight: memory gives floats sixteen at a time, so one wait for it serves two calls.
template <class Index, class Body>
__device__ void for_each_index(Count count, Index first, long long step, Body body) {
  auto one = [&](Count i) { body(Index(Count(first) + i * Count(step))); };
  const Count run = 4 * blockDim.x;
  if (blockDim.x % 8 != 0 || count <= (gridDim.x - 1) * run) return visit(0, count, one);
  for (Count start = blockIdx.x * run + threadIdx.x / 8 * 16 + threadIdx.x % 8; start < count;
       start += gridDim.x * run) {
#pragma unroll
    for (unsigned k = 0; k < 4; k++) {
      const Count i = start + k % 2 * 8 + k / 2 * 2 * blockDim.x;
      if (i < count) one(i);
    }
  }
}

// The body gets the elements themselves. Between the word's load and its store the compiler drops
// their narrow accesses, which on its own it would not join.
template <class T, class Body> __device__ void visit_word(Count *at, Body &body) {
#ifdef __CUDA_ARCH__
  asm("" : "+l"(at)); // Keeps all of the accesses on one base address.
#endif
  Count word = *at;
  T *items = (T *)at, held[8 / sizeof(T)];
  memcpy(held, &word, 8);
#pragma unroll
  for (unsigned k = 0; k < 8 / sizeof(T); k++)
    items[k] = held[k], body(items[k]), held[k] = items[k];
  memcpy(&word, held, 8);
  *at = word;
}

// Each comes for any random-access iterator, and for pointers.

template <class Items, class Body> __device__ void for_each(Count count, Items items, Body body) {
  visit(0, count, [&](Count i) { body(items[i]); });
}

template <class T, class Body> __device__ void for_each(Count count, T *items, Body body) {
  constexpr bool narrow = sizeof(T) < 4 && Fit<T>::count > 1 && !IsConst<T>::value;
  constexpr int n = narrow ? 8 / sizeof(T) : Fit<T>::count;
  auto one = [&](Count i) { body(items[i]); };
  visit_groups<n>(count, items, one, [&](Count i) {
    if constexpr (narrow) {
      visit_word<T>((Count *)&items[i], body);
    } else {
      Group<T, n> &group = *(Group<T, n> *)&items[i];
#pragma unroll
      for (int k = 0; k < n; k++) body(group.items[k]);
    }
  });
}

template <class Out, class X, class Body>
__device__ void transform(Count count, Out out, X x, Body body) {
  visit(0, count, [&](Count i) { out[i] = body(x[i]); });
}

template <class Out, class X, class Body>
__device__ void transform(Count count, Out *out, X *x, Body body) {
  constexpr int n = Least<Fit<Out>::count, Fit<X>::count>::value;
  auto one = [&](Count i) { out[i] = body(x[i]); };
  visit_groups<n>(count, out, one, [&](Count i) {
    if constexpr (n > 1) {
      auto xs = load_group<n>(x + i);
      Group<Out, n> results;
#pragma unroll
      for (int k = 0; k < n; k++) results.items[k] = body(xs.items[k]);
      *(Group<Out, n> *)&out[i] = results;
    }
  });
}

template <class Out, class X, class Y, class Body>
__device__ void transform2(Count count, Out out, X x, Y y, Body body) {
  visit(0, count, [&](Count i) { out[i] = body(x[i], y[i]); });
}

template <class Out, class X, class Y, class Body>
__device__ void transform2(Count count, Out *out, X *x, Y *y, Body body) {
  constexpr int n = Least<Fit<Out>::count, Fit<X>::count, Fit<Y>::count>::value;
  auto one = [&](Count i) { out[i] = body(x[i], y[i]); };
  visit_groups<n>(count, out, one, [&](Count i) {
    if constexpr (n > 1) {
      auto xs = load_group<n>(x + i);
      auto ys = load_group<n>(y + i);
      Group<Out, n> results;
#pragma unroll
      for (int k = 0; k < n; k++) results.items[k] = body(xs.items[k], ys.items[k]);
      *(Group<Out, n> *)&out[i] = results;
    }
  });
}

} // namespace ranges
} // namespace tfcap

#endif
