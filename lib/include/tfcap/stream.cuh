// What <tfcap/capturer.cuh> throws, and owners of a CUDA stream and a CUDA event.
#ifndef TFCAP_STREAM_CUH
#define TFCAP_STREAM_CUH

#include <tfcap/device.h>

#include <cuda_runtime.h>
#include <stdexcept>
#include <string>
#include <utility>

namespace tfcap {

class error : public std::runtime_error {
public:
  error(tfcap_status status, const std::string &message)
      : std::runtime_error(message), status_(status) {}
  tfcap_status status() const noexcept { return status_; }

private:
  tfcap_status status_;
};

namespace detail {

inline void check(tfcap_status status) {
  if (status != TFCAP_OK) throw error(status, tfcap_last_error());
}

inline void check(cudaError_t result, const char *call) {
  if (result != cudaSuccess)
    throw error(TFCAP_ERROR_DEVICE, std::string(call) + " failed: " + cudaGetErrorString(result));
}

inline void destroy(cudaStream_t handle) { cudaStreamDestroy(handle); }
inline void destroy(cudaEvent_t handle) { cudaEventDestroy(handle); }

template <class Handle> class Owner {
public:
  explicit Owner(Handle handle) : handle_(handle) {}
  Owner(Owner &&other) noexcept : handle_(other.release()) {}
  Owner &operator=(Owner &&other) noexcept { return reset(other.release()), *this; }
  ~Owner() { reset(); }

  operator Handle() const noexcept { return handle_; }
  Handle get() const noexcept { return handle_; }
  Handle release() noexcept { return std::exchange(handle_, nullptr); }
  void reset(Handle handle = nullptr) noexcept {
    if (Handle old = std::exchange(handle_, handle)) destroy(old);
  }
  void clear() noexcept { reset(); }

protected:
  Handle handle_;
};

} // namespace detail

// Taskflow's cudaStream. It is made on the thread's current device, or takes over the one given.
class stream : public detail::Owner<cudaStream_t> {
public:
  stream() : Owner(nullptr) { create(); }
  explicit stream(cudaStream_t handle) : Owner(handle) {}

  void create() {
    clear();
    detail::check(cudaStreamCreate(&handle_), "cudaStreamCreate");
  }
  void synchronize() const {
    detail::check(cudaStreamSynchronize(handle_), "cudaStreamSynchronize");
  }
  void record(cudaEvent_t event) const {
    detail::check(cudaEventRecord(event, handle_), "cudaEventRecord");
  }
  void wait(cudaEvent_t event) const {
    detail::check(cudaStreamWaitEvent(handle_, event, 0), "cudaStreamWaitEvent");
  }
  void begin_capture(cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal) const {
    detail::check(cudaStreamBeginCapture(handle_, mode), "cudaStreamBeginCapture");
  }
  cudaGraph_t end_capture() const {
    cudaGraph_t captured = nullptr;
    detail::check(cudaStreamEndCapture(handle_, &captured), "cudaStreamEndCapture");
    return captured;
  }
};

// Taskflow's cudaEvent.
class event : public detail::Owner<cudaEvent_t> {
public:
  event() : event(unsigned(cudaEventDefault)) {}
  explicit event(unsigned flags) : Owner(nullptr) {
    detail::check(cudaEventCreateWithFlags(&handle_, flags), "cudaEventCreateWithFlags");
  }
  explicit event(cudaEvent_t handle) : Owner(handle) {}

  void create() { *this = event(); }
};

} // namespace tfcap

#endif
