// How the module calls the library: never with the GIL, which a model on another thread may need,
// and never from inside a model.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <tfcap/model.h>

#include <functional>

namespace nb = nanobind;

// Marks this thread as running a model, for as long as it lives.
class InModel {
public:
  InModel();
  InModel(const InModel &) = delete;
  InModel &operator=(const InModel &) = delete;
  ~InModel();
  static bool now();
};

struct Outcome {
  tfcap_status status;
  std::string message;
};

// Runs `work` without the GIL.
Outcome attempt(const std::function<tfcap_status()> &work);
// The same, but raises a failure.
void call(const std::function<tfcap_status()> &work);
// For destructors, which the garbage collector may run inside a model. `free` then waits for the
// next call.
void dispose(std::function<void()> free) noexcept;

nb::object exception_of(const Outcome &failure);
[[noreturn]] void fail(const Outcome &failure);
void check(const Outcome &outcome);
// Replaces what is not UTF-8, and gives None for NULL.
nb::object text_of(const char *text);

// Python holds addresses and streams as integers.
template <class Pointer = void *> Pointer pointer(uintptr_t address) {
  return reinterpret_cast<Pointer>(address);
}
inline uintptr_t address_of(const void *data) { return reinterpret_cast<uintptr_t>(data); }
