// The setters of <tfcap/tfcap.h> for CUDA C++: __device__ lambdas, typed kernel arguments and
// callable objects. Compile with `nvcc -std=c++17 --extended-lambda`. Graphs, edges and runs are
// the C calls, and so are the rules: each returns a status, and called again it is the update.
#ifndef TFCAP_TFCAP_CUH
#define TFCAP_TFCAP_CUH

#include <tfcap/ranges.cuh>
#include <tfcap/tfcap.h>

#include <cuda_runtime.h>
#include <memory>
#include <type_traits>
#include <utility>

namespace tfcap {
namespace detail {

template <class T> struct Same { using type = T; };

template <class... Params>
tfcap_status set_kernel(tfcap_task *task, tfcap_launch launch, void (*function)(Params...),
                        const typename Same<Params>::type &...values) {
  if (!task) return tfcap_kernel(task, &launch);
  // The latest one is remembered, because updates mostly set the same kernel again.
  static thread_local struct Lookup {
    const void *function;
    cudaKernel_t kernel;
  } lookup;
  auto look_up = [](void *data) {
    Lookup *self = static_cast<Lookup *>(data);
    if (cudaGetKernel(&self->kernel, self->function) != cudaSuccess) cudaGetLastError();
  };
  tfcap_device *device = tfcap_graph_device(tfcap_task_graph(task));
  const tfcap_arg args[] = {
      {sizeof(tfcap_arg), nullptr, nullptr, std::addressof(values), sizeof values}..., {}};
  launch.args = args;
  launch.num_args = sizeof...(Params);
  if (lookup.function != (const void *)function || !lookup.kernel) {
    lookup = {(const void *)function, nullptr};
    tfcap_device_call(device, look_up, &lookup);
  }
  // Without a kernel there is no function, which the setter reports with the task's name.
  if (lookup.kernel) {
    tfcap_status status = tfcap_function_wrap(device, lookup.kernel, &launch.function);
    if (status != TFCAP_OK) return status;
  }
  return tfcap_kernel(task, &launch);
}

template <bool indices = false, class... Params>
tfcap_status set_ranged(tfcap_task *task, long long count,
                        void (*function)(ranges::Count, Params...),
                        const typename Same<Params>::type &...values) {
  uint64_t checked = 0;
  tfcap_status status = tfcap_count_indices(task, 0, count, 1, &checked);
  if (status != TFCAP_OK) return status;
  tfcap_launch launch = {};
  launch.size = sizeof launch;
  tfcap_size_for_range(&launch, checked, indices);
  return set_kernel(task, launch, function, checked, values...);
}

template <class Body> __global__ void single_task(ranges::Count count, Body body) {
  ranges::single_task(count, body);
}

template <class Index, class Body>
__global__ void for_each_index(ranges::Count count, Index first, long long step, Body body) {
  ranges::for_each_index(count, first, step, body);
}

template <class Items, class Body>
__global__ void for_each(ranges::Count count, Items items, Body body) {
  ranges::for_each(count, items, body);
}

template <class Out, class X, class Body>
__global__ void transform(ranges::Count count, Out out, X x, Body body) {
  ranges::transform(count, out, x, body);
}

template <class Out, class X, class Y, class Body>
__global__ void transform2(ranges::Count count, Out out, X x, Y y, Body body) {
  ranges::transform2(count, out, x, y, body);
}

template <class Callable>
tfcap_status hand_over(tfcap_task *task, tfcap_status status, std::unique_ptr<Callable> &owned) {
  if (status != TFCAP_OK) return status;
  return tfcap_own(task, owned.release(), [](void *data) { delete static_cast<Callable *>(data); });
}

} // namespace detail

// `function<<<grid, block, shared_bytes>>>(args...)`. An empty grid does nothing.
template <class... Params, class... Args>
tfcap_status kernel(tfcap_task *task, dim3 grid, dim3 block, size_t shared_bytes,
                    void (*function)(Params...), const Args &...args) {
  tfcap_launch launch = {sizeof launch,
                         nullptr,
                         {grid.y && grid.z ? grid.x : 0, grid.y, grid.z},
                         {block.y && block.z ? block.x : 0, block.y, block.z},
                         shared_bytes,
                         nullptr,
                         0};
  return detail::set_kernel(task, launch, function, args...);
}

template <class T> tfcap_status copy(tfcap_task *task, T *dst, const T *src, size_t count) {
  return tfcap_copy(task, dst, src, count, sizeof(T));
}

// Captures `callable(cudaStream_t)`. It fails by throwing, by returning a status other than zero,
// or by a launch that CUDA refuses. To tell that, the thread's last CUDA error is cleared first.
template <class Callable> tfcap_status on(tfcap_task *task, Callable callable) {
  auto owned = std::make_unique<Callable>(std::move(callable));
  auto call = [](tfcap_stream stream, void *data) noexcept {
    Callable &held = *static_cast<Callable *>(data);
    cudaGetLastError();
    int code = 0;
    try {
      if constexpr (std::is_void_v<decltype(held(stream))>)
        held(stream);
      else
        code = int(held(stream));
    } catch (...) {
      code = -1;
    }
    int refused = int(cudaGetLastError());
    return code ? code : refused;
  };
  return detail::hand_over(task, tfcap_on(task, call, owned.get()), owned);
}

// Calls `callable()` in each launch. It must not throw.
template <class Callable> tfcap_status host(tfcap_task *task, Callable callable) {
  auto owned = std::make_unique<Callable>(std::move(callable));
  auto call = [](void *data) noexcept { (*static_cast<Callable *>(data))(); };
  return detail::hand_over(task, tfcap_host(task, call, owned.get()), owned);
}

// `body()`, on one thread.
template <class Body> tfcap_status single_task(tfcap_task *task, Body body) {
  return detail::set_ranged(task, 1, detail::single_task<Body>, body);
}

// The same straight on a stream, without a graph.
template <class Body> cudaError_t single_task(cudaStream_t stream, Body body) {
  ranges::Count one = 1;
  void *args[] = {&one, std::addressof(body)};
  return cudaLaunchKernel(detail::single_task<Body>, 1, 1, args, 0, stream);
}

// `body(i)` for i = first, first + step and so on, short of `last`.
template <class First, class Last, class Body>
tfcap_status for_each_index(tfcap_task *task, First first, Last last, long long step, Body body) {
  using Index = std::common_type_t<First, Last>;
  uint64_t count = 0;
  tfcap_status status = tfcap_count_indices(task, int64_t(first), int64_t(last), step, &count);
  if (status != TFCAP_OK) return status;
  return detail::set_ranged<true>(task, (long long)count, detail::for_each_index<Index, Body>,
                                  Index(first), step, body);
}

// These take pointers to device memory, or random-access iterators that work on the device.

// `body(first[i])`, which must leave the other elements alone.
template <class Items, class Body>
tfcap_status for_each(tfcap_task *task, Items first, Items last, Body body) {
  return detail::set_ranged(task, last - first, detail::for_each<Items, Body>, first, body);
}

// `out[i] = body(first[i])`
template <class X, class Out, class Body>
tfcap_status transform(tfcap_task *task, X first, X last, Out out, Body body) {
  return detail::set_ranged(task, last - first, detail::transform<Out, X, Body>, out, first, body);
}

// `out[i] = body(first[i], second[i])`
template <class X, class Y, class Out, class Body>
tfcap_status transform(tfcap_task *task, X first, X last, Y second, Out out, Body body) {
  return detail::set_ranged(task, last - first, detail::transform2<Out, X, Y, Body>, out, first,
                            second, body);
}

} // namespace tfcap

#endif
