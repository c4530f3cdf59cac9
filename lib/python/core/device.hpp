// A device with its memory, streams and events.
#pragma once

#include "calls.hpp"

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

void bind_device(nb::module_ &module);
