// The device side of ranged tasks. <tfcap/tfcap.cuh> and the bodies that C gives as text share it.
// Not an interface of its own.
#ifndef TFCAP_RANGES_CUH
#define TFCAP_RANGES_CUH

namespace tfcap {
namespace ranges {

typedef unsigned long long Count;

// The blocks that work on one task. In a merged launch they are only some of the grid's.
struct Blocks {
  unsigned index, count;
};

// Every kernel of a ranged task calls this first. With a programmatic edge, a kernel is launched
// before its predecessor has finished, and waits for the predecessor here. Letting the successor
// launch slows the start of each block, so a grid that takes many waves does not do so.
__device__ inline Blocks begin() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  if (gridDim.x <= 4096) asm volatile("griddepcontrol.launch_dependents;");
#endif
  return {blockIdx.x, gridDim.x};
}

// The kernels loop, so any number of blocks covers any count.
template <class Visit> __device__ void visit(Blocks blocks, Count count, Visit visit_one) {
  const Count stride = Count(blocks.count) * blockDim.x;
  for (Count i = Count(blocks.index) * blockDim.x + threadIdx.x; i < count; i += stride)
    visit_one(i);
}

// Neighbouring elements, which a thread moves with one wide access. Narrower accesses do not reach
// the memory's full bandwidth.
template <class T, int N> struct alignas(N > 1 ? N * sizeof(T) : alignof(T)) Group { T items[N]; };

template <class T> struct Fit {
  static constexpr int count = __is_trivial(T) && 16 % sizeof(T) == 0 ? 16 / sizeof(T) : 1;
};

template <int A, int B, int C = B> struct Least {
  static constexpr int value = A < B && A < C ? A : B < C ? B : C;
};

// Results are gathered in a group only if assigning one replaces all of the element.
template <class Out, class Result>
constexpr int fit_results = __is_trivially_assignable(Out &, Result) ? Fit<Out>::count : 1;

// Whether a parameter of type P gets only the value of an element of type T.
template <class P, class T> constexpr bool is_value = !__is_class(P) && !__is_union(P);
template <class P, class T> constexpr bool is_value<P &, T> = false;
template <class T> constexpr bool is_value<T, T> = true;
template <class T> constexpr bool is_value<T, const T> = true;

template <class Call, class... T> constexpr bool call_takes_values = false;
template <class R, class C, class P, class T>
constexpr bool call_takes_values<R (C::*)(P) const, T> = is_value<P, T>;
template <class R, class C, class P, class Q, class T, class U>
constexpr bool call_takes_values<R (C::*)(P, Q) const, T, U> = is_value<P, T> &&is_value<Q, U>;

// A body that takes only values cannot tell copies from the elements themselves. An overloaded or
// generic body may be able to.
template <class Body, class = void> struct CallOf { using type = void; };
template <class Body> struct CallOf<Body, decltype(void(&Body::operator()))> {
  using type = decltype(&Body::operator());
};
template <class Body, class... T>
constexpr bool takes_values = call_takes_values<typename CallOf<Body>::type, T...>;

// Calls `group` at each whole, aligned group of `array`, and `one` on the elements around them. If
// there is a thread for each element, groups would only leave threads idle, so none are formed.
template <int N, class T, class One, class Many>
__device__ void visit_groups(Blocks blocks, Count count, const T *array, One one, Many group) {
  if (count <= Count(blocks.count) * blockDim.x) {
    if (const Count i = Count(blocks.index) * blockDim.x + threadIdx.x; i < count) one(i);
    return;
  }
  Count head = (0 - (Count)array) % (N * sizeof(T)) / sizeof(T);
  if (N == 1 || (Count)array % sizeof(T) != 0 || head > count) head = count;
  const Count groups = (count - head) / N;
  visit(blocks, groups, [&](Count g) { group(head + g * N); });
  visit(blocks, count - groups * N, [&](Count i) { one(i < head ? i : i + groups * N); });
}

template <int N, class T> __device__ Group<T, N> load_group(const T *items) {
  if ((Count)items % sizeof(Group<T, N>) == 0) return *(const Group<T, N> *)items;
  Group<T, N> group;
#pragma unroll
  for (int k = 0; k < N; k++) group.items[k] = items[k];
  return group;
}

// What a body reads of a group: copies from one wide load, or else the elements themselves.
template <bool copies, int N, class T> struct Source {
  T *items;
  __device__ explicit Source(T *first) : items(first) {}
};
template <int N, class T> struct Source<true, N, T> : decltype(load_group<N>((T *)nullptr)) {
  using Copies = decltype(load_group<N>((T *)nullptr));
  __device__ explicit Source(T *first) : Copies(load_group<N>(first)) {}
};

template <class Body> __device__ void single_task(Blocks blocks, Count count, Body &body) {
  if (count != 0 && blocks.index == 0 && threadIdx.x == 0) body();
}

// The compiler cannot start one call's loads before the stores of the call before, so speed has to
// come from many short-lived blocks, each on one run of indices. Eight threads take eight indices
// and then the next eight, because memory gives floats sixteen at a time, so that one wait serves
// two calls.
template <class Index, class Body>
__device__ void for_each_index(Blocks blocks, Count count, Index first, long long step,
                               Body &body) {
  auto one = [&](Count i) { body(Index(Count(first) + i * Count(step))); };
  const Count run = 4 * blockDim.x;
  if (blockDim.x % 8 != 0 || count <= (blocks.count - 1) * run) return visit(blocks, count, one);
  for (Count start = blocks.index * run + threadIdx.x / 8 * 16 + threadIdx.x % 8; start < count;
       start += blocks.count * run) {
#pragma unroll
    for (unsigned k = 0; k < 4; k++) {
      const Count i = start + k % 2 * 8 + k / 2 * 2 * blockDim.x;
      if (i < count) one(i);
    }
  }
}

// An iterator needs either `[]`, or `+` and `*`.
template <class Items> __device__ auto element(Items &items, Count i, int) -> decltype(items[i]) {
  return items[i];
}
template <class Items> __device__ decltype(auto) element(Items &items, Count i, long) {
  return *(items + i);
}

// Each of the following has one overload for any random-access iterator, and a quicker one for
// pointers.

template <class Items, class Body>
__device__ void for_each(Blocks blocks, Count count, Items items, Body &body) {
  visit(blocks, count, [&](Count i) { body(element(items, i, 0)); });
}

// The compiler joins the accesses to a group's elements, unless those are narrower than four bytes.
template <class T, class Body>
__device__ void for_each(Blocks blocks, Count count, T *items, Body &body) {
  constexpr bool copies = takes_values<Body, T>;
  constexpr int n = sizeof(T) < 4 && !copies ? 1 : Fit<T>::count;
  auto one = [&](Count i) { body(items[i]); };
  visit_groups<n>(blocks, count, items, one, [&](Count i) {
    if constexpr (n > 1) {
      Source<copies, n, T> group(((Group<T, n> *)&items[i])->items);
#pragma unroll
      for (int k = 0; k < n; k++) body(group.items[k]);
    }
  });
}

template <class T>
constexpr bool is_narrow_number = sizeof(T) < 4 && !__is_class(T) && !__is_union(T);
template <class T> constexpr bool is_narrow_number<const T> = false;
template <class T> constexpr bool is_narrow_number<volatile T> = false;

// The CPU device compares the bits, because it also has _Float16, whose zero equals its negative.
template <class T> __device__ bool differs(T a, T b) {
#ifdef __CUDACC__
  return a != b;
#else
  return __builtin_memcmp(&a, &b, sizeof(T)) != 0;
#endif
}

// As for_each, for a body that never takes its element's address, and so can work on a copy. Only
// the elements that changed are stored, because the memory may be read-only, and other tasks may
// write the other elements.
template <class T, class Body>
__device__ void for_each_copy(Blocks blocks, Count count, T *items, Body &body) {
  if constexpr (is_narrow_number<T>) {
    constexpr int n = 8 / sizeof(T);
    auto one = [&](Count i) { body(items[i]); };
    visit_groups<n>(blocks, count, items, one, [&](Count i) {
      Count word = *(const Count *)&items[i];
      T before[n], after[n];
      memcpy(before, &word, 8);
      bool all_changed = true;
#pragma unroll
      for (int k = 0; k < n; k++) {
        after[k] = before[k];
        body(after[k]);
        all_changed &= differs(after[k], before[k]);
      }
      memcpy(&word, after, 8);
      if (all_changed) return void(*(Count *)&items[i] = word);
#pragma unroll
      for (int k = 0; k < n; k++)
        if (differs(after[k], before[k])) items[i + k] = after[k];
    });
  } else {
    for_each(blocks, count, items, body);
  }
}

template <class Out, class X, class Body>
__device__ void transform(Blocks blocks, Count count, Out out, X x, Body &body) {
  visit(blocks, count, [&](Count i) { element(out, i, 0) = body(element(x, i, 0)); });
}

template <class Out, class X, class Body>
__device__ void transform(Blocks blocks, Count count, Out *out, X *x, Body &body) {
  constexpr int n = Least<fit_results<Out, decltype(body(*x))>, Fit<X>::count>::value;
  auto one = [&](Count i) { out[i] = body(x[i]); };
  visit_groups<n>(blocks, count, out, one, [&](Count i) {
    if constexpr (n > 1) {
      Source<takes_values<Body, X>, n, X> xs(x + i);
      Group<Out, n> results;
#pragma unroll
      for (int k = 0; k < n; k++) results.items[k] = body(xs.items[k]);
      *(Group<Out, n> *)&out[i] = results;
    }
  });
}

template <class Out, class X, class Y, class Body>
__device__ void transform2(Blocks blocks, Count count, Out out, X x, Y y, Body &body) {
  visit(blocks, count,
        [&](Count i) { element(out, i, 0) = body(element(x, i, 0), element(y, i, 0)); });
}

template <class Out, class X, class Y, class Body>
__device__ void transform2(Blocks blocks, Count count, Out *out, X *x, Y *y, Body &body) {
  constexpr int n =
      Least<fit_results<Out, decltype(body(*x, *y))>, Fit<X>::count, Fit<Y>::count>::value;
  auto one = [&](Count i) { out[i] = body(x[i], y[i]); };
  visit_groups<n>(blocks, count, out, one, [&](Count i) {
    if constexpr (n > 1) {
      Source<takes_values<Body, X, Y>, n, X> xs(x + i);
      Source<takes_values<Body, X, Y>, n, Y> ys(y + i);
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
