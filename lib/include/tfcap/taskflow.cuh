// <tfcap/capturer.cuh> under Taskflow's names. Include it in place of Taskflow's CUDA headers.
#ifndef TFCAP_TASKFLOW_CUH
#define TFCAP_TASKFLOW_CUH

#include <tfcap/capturer.cuh>

#include <sstream>

// Taskflow's CPU headers declare these five as classes, which no alias can replace. So those
// declarations are read first, and from then on the names are spelt differently.
#if __has_include(<taskflow/core/declarations.hpp>)
#include <taskflow/core/declarations.hpp>
#endif
#define cudaFlowCapturer tfcap_cudaFlowCapturer
#define cudaTask tfcap_cudaTask
#define cudaFlowSequentialOptimizer tfcap_cudaFlowSequentialOptimizer
#define cudaFlowLinearOptimizer tfcap_cudaFlowLinearOptimizer
#define cudaFlowRoundRobinOptimizer tfcap_cudaFlowRoundRobinOptimizer

#define TF_CHECK_CUDA(...) tfcap::detail::check_and_say(__VA_ARGS__)

namespace tfcap::detail {

template <class... Words> void check_and_say(cudaError_t result, const Words &...words) {
  if (result == cudaSuccess) return;
  std::ostringstream message;
  (message << ... << words) << ": " << cudaGetErrorString(result);
  throw error(TFCAP_ERROR_DEVICE, message.str());
}

} // namespace tfcap::detail

namespace tf {

using cudaFlowCapturer = tfcap::capturer;
using cudaTask = tfcap::task;
using cudaFlowSequentialOptimizer = tfcap::sequential_optimizer;
using cudaFlowLinearOptimizer = tfcap::linear_optimizer;
using cudaFlowRoundRobinOptimizer = tfcap::round_robin_optimizer;
using cudaTaskType = tfcap::task_type;
using cudaStream = tfcap::stream;
using cudaEvent = tfcap::event;
using tfcap::to_string;

inline size_t cuda_get_num_devices() {
  int count = 0;
  tfcap::detail::check(cudaGetDeviceCount(&count), "cudaGetDeviceCount");
  return static_cast<size_t>(count);
}

inline int cuda_get_device() {
  int device = 0;
  tfcap::detail::check(cudaGetDevice(&device), "cudaGetDevice");
  return device;
}

inline void cuda_set_device(int device) {
  tfcap::detail::check(cudaSetDevice(device), "cudaSetDevice");
}

// Makes a GPU the thread's current one until the end of the scope.
class cudaScopedDevice {
public:
  explicit cudaScopedDevice(int device) { cuda_set_device(device); }
  cudaScopedDevice(const cudaScopedDevice &) = delete;
  cudaScopedDevice &operator=(const cudaScopedDevice &) = delete;
  ~cudaScopedDevice() { cudaSetDevice(earlier_); }

private:
  int earlier_ = cuda_get_device();
};

template <class T> T *cuda_malloc_device(size_t count) {
  T *memory = nullptr;
  tfcap::detail::check(cudaMalloc(&memory, count * sizeof(T)), "cudaMalloc");
  return memory;
}

template <class T> T *cuda_malloc_device(size_t count, int device) {
  const cudaScopedDevice scope(device);
  return cuda_malloc_device<T>(count);
}

template <class T> T *cuda_malloc_shared(size_t count) {
  T *memory = nullptr;
  tfcap::detail::check(cudaMallocManaged(&memory, count * sizeof(T)), "cudaMallocManaged");
  return memory;
}

template <class T> void cuda_free(T *memory) { tfcap::detail::check(cudaFree(memory), "cudaFree"); }

template <class T> void cuda_free(T *memory, int device) {
  const cudaScopedDevice scope(device);
  cuda_free(memory);
}

} // namespace tf

#endif
