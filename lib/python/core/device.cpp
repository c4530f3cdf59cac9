#include "device.hpp"

#include <cstring>

// CUDA 13 gave the plain names to the calls that take edge data.
#if CUDART_VERSION < 13000
#define GET_CAPTURE_INFO cudaStreamGetCaptureInfo_v3
#define UPDATE_CAPTURE_DEPENDENCIES cudaStreamUpdateCaptureDependencies_v2
#else
#define GET_CAPTURE_INFO cudaStreamGetCaptureInfo
#define UPDATE_CAPTURE_DEPENDENCIES cudaStreamUpdateCaptureDependencies
#endif

Device::Device(int backend, int index) {
  call([&] { return tfcap_device_open(static_cast<tfcap_backend>(backend), index, &handle); });
}

Device::~Device() {
  dispose([device = handle] { tfcap_device_unref(device); });
}

namespace {

// Runs CUDA calls with the device's context current. They never wait for a model, so this keeps the
// GIL, and works inside one.
Outcome attempt_cuda(const Device &device, const std::function<cudaError_t()> &work) {
  cudaError_t error = cudaSuccess;
  std::function<void()> run = [&] { error = work(); };
  const tfcap_status status = tfcap_device_call(
      device.get(), [](void *data) { (*static_cast<std::function<void()> *>(data))(); }, &run);
  if (status != TFCAP_OK) return {status, tfcap_last_error()};
  if (error == cudaSuccess) return {TFCAP_OK};
  (void)cudaGetLastError();
  return {TFCAP_ERROR_DEVICE, cudaGetErrorString(error)};
}

void call_cuda(const Device &device, const std::function<cudaError_t()> &work) {
  check(attempt_cuda(device, work));
}

bool is_gpu(const Device &device) {
  return tfcap_device_backend(device.get()) == TFCAP_BACKEND_CUDA;
}

// It is never destroyed, because arrays that were given to it may outlive any filter.
uintptr_t new_stream(const Device &device) {
  cudaStream_t stream = nullptr;
  call_cuda(device, [&] { return cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking); });
  return address_of(stream);
}

void copy(const Device &device, uintptr_t to, uintptr_t from, size_t bytes, uintptr_t stream) {
  if (bytes == 0) return;
  if (!is_gpu(device)) return (void)memcpy(pointer(to), pointer(from), bytes);
  call_cuda(device, [&] {
    return cudaMemcpyAsync(pointer(to), pointer(from), bytes, cudaMemcpyDeviceToDevice,
                           pointer<cudaStream_t>(stream));
  });
}

// Appends a copy of `child` to what `stream` has captured so far.
cudaError_t capture_child(cudaStream_t stream, cudaGraph_t child) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  cudaGraph_t graph = nullptr;
  const cudaGraphNode_t *ends = nullptr;
  const cudaGraphEdgeData *edges = nullptr;
  size_t count = 0;
  cudaGraphNode_t node = nullptr;
  cudaError_t error = GET_CAPTURE_INFO(stream, &status, nullptr, &graph, &ends, &edges, &count);
  if (error == cudaSuccess) error = cudaGraphAddChildGraphNode(&node, graph, ends, count, child);
  if (error != cudaSuccess) return error;
  return UPDATE_CAPTURE_DEPENDENCIES(stream, &node, nullptr, 1, cudaStreamSetCaptureDependencies);
}

} // namespace

Outcome Event::record(const Device &device, uintptr_t stream) {
  return attempt_cuda(device, [&] {
    cudaEvent_t made = nullptr;
    const cudaError_t error = cudaEventCreateWithFlags(&made, cudaEventDisableTiming);
    event.reset(made);
    return error == cudaSuccess ? cudaEventRecord(made, pointer<cudaStream_t>(stream)) : error;
  });
}

void Event::precede(const Device &device, uintptr_t stream) const {
  call_cuda(device,
            [&] { return cudaStreamWaitEvent(pointer<cudaStream_t>(stream), event.get(), 0); });
}

void bind_device(nb::module_ &module) {
  nb::class_<Device>(module, "Device")
      .def(nb::init<int, int>())
      .def_prop_ro("is_gpu", is_gpu)
      .def_prop_ro("index", [](const Device &self) { return tfcap_device_index(self.get()); })
      .def("new_stream", new_stream)
      .def("copy", copy)
      .def("capture_child", [](const Device &self, uintptr_t stream, uintptr_t child) {
        call_cuda(self, [&] {
          return capture_child(pointer<cudaStream_t>(stream), pointer<cudaGraph_t>(child));
        });
      });
  nb::class_<Event>(module, "Event")
      .def(
          "__init__",
          [](Event *self, const Device &device, uintptr_t stream) {
            Event made;
            check(made.record(device, stream));
            new (self) Event(std::move(made));
          },
          nb::keep_alive<1, 2>())
      .def("precede", &Event::precede);
}
