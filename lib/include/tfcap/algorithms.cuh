// Reductions, scans and sorts for CUDA C++, as setters like those of <tfcap/tfcap.cuh>. Each is a
// stream callback around a call of CUB's, with temporary memory that the task keeps.
#ifndef TFCAP_ALGORITHMS_CUH
#define TFCAP_ALGORITHMS_CUH

#include <tfcap/tfcap.cuh>

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <iterator>

namespace tfcap {
namespace detail {

struct Plus {
  template <class T> __device__ T operator()(const T &x, const T &y) const { return x + y; }
};

struct Less {
  template <class T> __device__ bool operator()(const T &x, const T &y) const {
    if constexpr (std::is_floating_point_v<T>)
      return x < y || (x == x && y != y); // NaN goes last.
    else
      return x < y;
  }
};

// CUB asks for the result's type in host code, which a __device__ lambda cannot tell there.
template <class Result, class T, class Body> struct Typed {
  Body body;
  __device__ Result operator()(const T &x, const T &y) const { return body(x, y); }
};

template <class Items> using Element = typename std::iterator_traits<Items>::value_type;

// `call(memory, bytes, stream)` calls CUB. With NULL memory, it only sets `bytes` to what it needs.
template <class Call> tfcap_status set_cub(tfcap_task *task, long long count, Call call) {
  struct Question {
    Call &call;
    size_t bytes;
  } question = {call, 0};
  auto ask = [](void *data) {
    Question *self = static_cast<Question *>(data);
    // A failure comes again in the callback, which reports it.
    (void)self->call(nullptr, self->bytes, nullptr);
  };
  uint64_t checked = 0;
  void *memory = nullptr;
  tfcap_status status = tfcap_task_need_gpu(task, "CUB");
  if (status == TFCAP_OK) status = tfcap_count_indices(task, 0, count, 1, &checked);
  if (status == TFCAP_OK)
    status = tfcap_device_call(tfcap_graph_device(tfcap_task_graph(task)), ask, &question);
  if (status == TFCAP_OK) status = tfcap_task_scratch(task, question.bytes + 1, &memory);
  if (status != TFCAP_OK) return status;
  return on(task, [call, memory, bytes = question.bytes + 1](cudaStream_t stream) {
    size_t room = bytes;
    const cudaError_t error = call(memory, room, stream);
    return error == cudaSuccess ? 0 : tfcap_callback_error(cudaGetErrorString(error));
  });
}

} // namespace detail

// `*out` becomes `initial` combined with all elements. `body(x, y)` is associative and commutative.
template <class Items, class Out, class T, class Body = detail::Plus>
tfcap_status reduce(tfcap_task *task, Items first, Items last, Out out, T initial, Body body = {}) {
  using Total = std::common_type_t<T, detail::Element<Items>>;
  const detail::Typed<Total, Total, Body> typed = {body};
  return detail::set_cub(task, last - first, [=](void *memory, size_t &bytes, cudaStream_t stream) {
    return cub::DeviceReduce::Reduce(memory, bytes, first, out, last - first, typed, Total(initial),
                                     stream);
  });
}

// `out[i]` becomes the combination of the elements up to i. `body(x, y)` is associative.
template <class Items, class Out, class Body = detail::Plus>
tfcap_status scan(tfcap_task *task, Items first, Items last, Out out, Body body = {}) {
  const detail::Typed<detail::Element<Items>, detail::Element<Items>, Body> typed = {body};
  return detail::set_cub(task, last - first, [=](void *memory, size_t &bytes, cudaStream_t stream) {
    return cub::DeviceScan::InclusiveScan(memory, bytes, first, out, typed, last - first, stream);
  });
}

// `out[i]` becomes `initial` combined with the elements before i.
template <class Items, class Out, class T, class Body = detail::Plus>
tfcap_status exclusive_scan(tfcap_task *task, Items first, Items last, Out out, T initial,
                            Body body = {}) {
  using Total = std::common_type_t<T, detail::Element<Items>>;
  const detail::Typed<Total, Total, Body> typed = {body};
  return detail::set_cub(task, last - first, [=](void *memory, size_t &bytes, cudaStream_t stream) {
    return cub::DeviceScan::ExclusiveScan(memory, bytes, first, out, typed, Total(initial),
                                          last - first, stream);
  });
}

// Sorts in place, and keeps equal elements in their order. `body(x, y)` says whether x belongs
// before y.
template <class Items, class Body = detail::Less>
tfcap_status sort(tfcap_task *task, Items first, Items last, Body body = {}) {
  const detail::Typed<bool, detail::Element<Items>, Body> typed = {body};
  return detail::set_cub(task, last - first, [=](void *memory, size_t &bytes, cudaStream_t stream) {
    return cub::DeviceMergeSort::StableSortKeys(memory, bytes, first, last - first, typed, stream);
  });
}

} // namespace tfcap

#endif
