// The setters of <tfcap/tfcap.h> for CUDA C++: __device__ lambdas, typed kernel arguments and
// callable objects. Compile with `nvcc -std=c++17 --extended-lambda`. Use the C calls for graphs,
// edges and runs. The rules of the C setters hold here too: each returns a status, and calling one
// again updates the task.
#ifndef TFCAP_TFCAP_CUH
#define TFCAP_TFCAP_CUH

#include <tfcap/merged.cuh>
#include <tfcap/tfcap.h>

#include <cuda_runtime.h>
#include <exception>
#include <memory>
#include <type_traits>
#include <utility>

namespace tfcap {
namespace detail {

template <class T> struct Same { using type = T; };

// Leaves `*out` NULL for a kernel that is not compiled for the device, which the setters report.
inline tfcap_status find_function(tfcap_task *task, const void *function, tfcap_function **out) {
  if (!task) return TFCAP_OK;
  // The latest two are remembered, because updates mostly set the same kernels again.
  static thread_local struct Lookup {
    const void *function;
    cudaKernel_t kernel;
  } lookups[2];
  auto look_up = [](void *data) {
    Lookup *self = static_cast<Lookup *>(data);
    if (cudaGetKernel(&self->kernel, self->function) != cudaSuccess) cudaGetLastError();
  };
  tfcap_device *device = tfcap_graph_device(tfcap_task_graph(task));
  if (tfcap_device_backend(device) != TFCAP_BACKEND_CUDA)
    return tfcap_task_need_gpu(task, "a kernel or a lambda that nvcc compiled");
  if (lookups[0].function != function) std::swap(lookups[0], lookups[1]);
  if (lookups[0].function != function || !lookups[0].kernel) {
    lookups[0] = {function, nullptr};
    tfcap_device_call(device, look_up, lookups);
  }
  return lookups[0].kernel ? tfcap_function_wrap(device, lookups[0].kernel, out) : TFCAP_OK;
}

// With `merged`, the kernel is that of a ranged task.
template <class... Params>
tfcap_status set_kernel(tfcap_task *task, tfcap_launch launch, tfcap_function *merged,
                        void (*function)(Params...), const typename Same<Params>::type &...values) {
  const tfcap_arg args[] = {
      {sizeof(tfcap_arg), nullptr, nullptr, std::addressof(values), sizeof values}..., {}};
  launch.args = args;
  launch.num_args = sizeof...(Params);
  const tfcap_status status = find_function(task, (const void *)function, &launch.function);
  if (status != TFCAP_OK) return status;
  return merged ? tfcap_ranged_kernel(task, &launch, merged) : tfcap_kernel(task, &launch);
}

enum class Range { single_task, for_each_index, for_each, transform, transform2 };

template <Range kind, class... Params>
__device__ void work(ranges::Blocks blocks, ranges::Count count, Params &...params) {
  if constexpr (kind == Range::single_task) ranges::single_task(blocks, count, params...);
  if constexpr (kind == Range::for_each_index) ranges::for_each_index(blocks, count, params...);
  if constexpr (kind == Range::for_each) ranges::for_each(blocks, count, params...);
  if constexpr (kind == Range::transform) ranges::transform(blocks, count, params...);
  if constexpr (kind == Range::transform2) ranges::transform2(blocks, count, params...);
}

template <Range kind, class... Params>
__global__ void ranged(ranges::Count count, Params... params) {
  work<kind, Params...>(ranges::begin(), count, params...);
}

// Without __grid_constant__, a debug build copies the table of arguments for each thread.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define TFCAP_DETAIL_IN_PLACE
#else
#define TFCAP_DETAIL_IN_PLACE __grid_constant__
#endif

template <Range kind, int size, class... Params>
__global__ void merged(const TFCAP_DETAIL_IN_PLACE ranges::Table<size> table) {
  ranges::run_merged<work<kind, Params...>>(table);
}

template <Range kind, class... Params>
tfcap_status set_ranged(tfcap_task *task, long long count, const Params &...values) {
  uint64_t checked = 0;
  tfcap_function *many = nullptr;
  void (*kernel)(ranges::Table<ranges::table_words>) = merged<kind, ranges::table_words, Params...>;
  tfcap_status status = tfcap_count_indices(task, 0, count, 1, &checked);
  if (status == TFCAP_OK) status = find_function(task, (const void *)kernel, &many);
  if (status != TFCAP_OK) return status;
  tfcap_launch launch = {};
  launch.size = sizeof launch;
  tfcap_size_for_range(&launch, checked, kind == Range::for_each_index);
  void (*alone)(ranges::Count, Params...) = ranged<kind, Params...>;
  return set_kernel(task, launch, many, alone, checked, values...);
}

// To the library, NULL is the legacy default stream.
inline tfcap_stream per_thread_if_null(tfcap_graph *graph, tfcap_stream stream) {
  const bool on_gpu =
      graph && tfcap_device_backend(tfcap_graph_device(graph)) == TFCAP_BACKEND_CUDA;
  return on_gpu && !stream ? cudaStreamPerThread : stream;
}

inline tfcap_status run_per_thread(tfcap_graph *graph, tfcap_stream stream) {
  return tfcap_run(graph, per_thread_if_null(graph, stream));
}

inline tfcap_status wait_for_per_thread(tfcap_graph *graph, tfcap_stream stream) {
  return tfcap_wait_for(graph, per_thread_if_null(graph, stream));
}

inline tfcap_status profile_per_thread(tfcap_graph *graph, tfcap_stream stream,
                                       tfcap_timings **out) {
  return tfcap_profile(graph, per_thread_if_null(graph, stream), out);
}

template <class Callable>
tfcap_status hand_over(tfcap_task *task, tfcap_status status, std::unique_ptr<Callable> &owned) {
  if (status != TFCAP_OK) return status;
  return tfcap_own(task, owned.release(), [](void *data) { delete static_cast<Callable *>(data); });
}

} // namespace detail

// Makes the task launch `function<<<grid, block, shared_bytes>>>(args...)`. An empty grid does
// nothing.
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
  return detail::set_kernel(task, launch, nullptr, function, args...);
}

// Copies `count` elements, between any two kinds of memory.
template <class T> tfcap_status copy(tfcap_task *task, T *dst, const T *src, size_t count) {
  return tfcap_copy(task, dst, src, count, sizeof(T));
}

// Captures `callable(cudaStream_t)`. The callable fails by throwing, by returning a status other
// than zero, or by making a launch that CUDA refuses. To detect such a launch, the thread's last
// CUDA error is cleared before the call.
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
    } catch (const std::exception &thrown) {
      code = tfcap_callback_error(thrown.what());
    } catch (...) {
      code = tfcap_callback_error("it threw something that is no std::exception");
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

// Runs `body()` on one thread.
template <class Body> tfcap_status single_task(tfcap_task *task, Body body) {
  return detail::set_ranged<detail::Range::single_task>(task, 1, body);
}

// Launches `body()` on one thread, directly on a stream and without a graph.
template <class Body> cudaError_t single_task(cudaStream_t stream, Body body) {
  ranges::Count one = 1;
  void *args[] = {&one, std::addressof(body)};
  void (*kernel)(ranges::Count, Body) = detail::ranged<detail::Range::single_task, Body>;
  return cudaLaunchKernel(kernel, 1, 1, args, 0, stream);
}

// Runs `body(i)` for i = first, first + step and so on, short of `last`.
template <class First, class Last, class Body>
tfcap_status for_each_index(tfcap_task *task, First first, Last last, long long step, Body body) {
  using Index = std::common_type_t<First, Last>;
  uint64_t count = 0;
  tfcap_status status = tfcap_count_indices(task, int64_t(first), int64_t(last), step, &count);
  if (status != TFCAP_OK) return status;
  return detail::set_ranged<detail::Range::for_each_index>(task, (long long)count, Index(first),
                                                           step, body);
}

// The setters below take pointers to device memory, or random-access iterators that work on the
// device.

// Runs `body(first[i])` for each element. The body must leave the other elements alone.
template <class Items, class Body>
tfcap_status for_each(tfcap_task *task, Items first, Items last, Body body) {
  return detail::set_ranged<detail::Range::for_each>(task, last - first, first, body);
}

// Sets `out[i] = body(first[i])` for each element.
template <class X, class Out, class Body>
tfcap_status transform(tfcap_task *task, X first, X last, Out out, Body body) {
  return detail::set_ranged<detail::Range::transform>(task, last - first, out, first, body);
}

// Sets `out[i] = body(first[i], second[i])` for each element.
template <class X, class Y, class Out, class Body>
tfcap_status transform(tfcap_task *task, X first, X last, Y second, Out out, Body body) {
  return detail::set_ranged<detail::Range::transform2>(task, last - first, out, first, second,
                                                       body);
}

} // namespace tfcap

// Under `nvcc --default-stream per-thread`, stream 0 means here what it does in CUDA's own calls.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define tfcap_run tfcap::detail::run_per_thread
#define tfcap_wait_for tfcap::detail::wait_for_per_thread
#define tfcap_profile tfcap::detail::profile_per_thread
#endif

#endif
