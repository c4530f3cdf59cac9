#include "calls.hpp"

#include <cstring>

namespace {
thread_local int models_running = 0;
std::vector<std::function<void()>> postponed; // The GIL guards it.
} // namespace

InModel::InModel() { models_running++; }
InModel::~InModel() { models_running--; }
bool InModel::now() { return models_running > 0; }

Outcome attempt(const std::function<tfcap_status()> &work) {
  if (InModel::now()) return {TFCAP_ERROR_INVALID, "a model cannot use tfcap while it runs"};
  std::vector<std::function<void()>> frees;
  frees.swap(postponed);
  // Python may end a daemon thread where it takes the GIL back, which must not be in a destructor.
  PyThreadState *thread = PyEval_SaveThread();
  for (const auto &free : frees) free();
  const tfcap_status status = work();
  PyEval_RestoreThread(thread);
  return {status, status == TFCAP_OK ? "" : tfcap_last_error()};
}

void call(const std::function<tfcap_status()> &work) { check(attempt(work)); }

void check(const Outcome &outcome) {
  if (outcome.status != TFCAP_OK) fail(outcome);
}

void fail(const Outcome &failure) {
  const nb::object error = exception_of(failure);
  PyErr_SetObject(error.type().ptr(), error.ptr());
  throw nb::python_error();
}

void dispose(std::function<void()> free) noexcept {
  if (InModel::now()) return postponed.push_back(std::move(free));
  const nb::gil_scoped_release released;
  free();
}

nb::object exception_of(const Outcome &failure) {
  return nb::module_::import_("tfcap._errors")
      .attr("from_status")(static_cast<int>(failure.status), text_of(failure.message.c_str()));
}

nb::object text_of(const char *text) {
  if (!text) return nb::none();
  PyObject *decoded = PyUnicode_DecodeUTF8(text, static_cast<Py_ssize_t>(strlen(text)), "replace");
  if (!decoded) throw nb::python_error();
  return nb::steal(decoded);
}
