// A device with its streams and events.
#pragma once

#include "calls.hpp"

#include <cuda_runtime_api.h>

#include <memory>

class Device {
public:
  Device(int backend, int index);
  Device(const Device &other) : handle(tfcap_device_ref(other.handle)) {}
  Device &operator=(const Device &) = delete;
  ~Device();
  tfcap_device *get() const { return handle; }

private:
  tfcap_device *handle = nullptr;
};

// The work that was on a GPU's stream at one moment. The device has to outlive it.
class Event {
public:
  Outcome record(const Device &device, uintptr_t stream);
  void precede(const Device &device, uintptr_t stream) const;

private:
  std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)> event{nullptr, cudaEventDestroy};
};

void bind_device(nb::module_ &module);
