// tfcap::task, the handle of a task in a tfcap::capturer, and the optimizers' types.
#ifndef TFCAP_TASK_CUH
#define TFCAP_TASK_CUH

#include <tfcap/stream.cuh>
#include <tfcap/tfcap.h>

#include <exception>
#include <functional>
#include <memory>
#include <ostream>
#include <unordered_map>
#include <vector>

namespace tfcap {

class capturer;

namespace detail {

struct Flow;

// What the C++ class keeps for a task, besides its tfcap_task.
struct Extras {
  std::string name;
  std::shared_ptr<std::function<void(cudaStream_t)>> callback;
  std::vector<std::shared_ptr<Flow>> bodies;
};

// A capturer's state. It keeps its address when the capturer is moved, and lives for as long as
// another capturer contains it.
struct Flow {
  std::unique_ptr<tfcap_graph, void (*)(tfcap_graph *)> graph{nullptr, tfcap_graph_free};
  std::unordered_map<tfcap_task *, Extras> extras;
  // The extras of the tasks that have a callback or a body.
  std::unordered_map<tfcap_task *, Extras *> indirect;
  uint64_t updates = 0, updates_seen = 0;
  bool refreshes = true;
};

// What the latest callback on this thread has thrown.
inline thread_local std::exception_ptr thrown;

} // namespace detail

// Taskflow's cudaTaskType. As there, every task of a capturer is CAPTURE; `kind` tells them apart.
enum class task_type { EMPTY, HOST, MEMSET, MEMCPY, KERNEL, SUBFLOW, CAPTURE, UNDEFINED };

constexpr const char *to_string(task_type type) {
  constexpr const char *names[] = {"empty",  "host",    "memset",  "memcpy",
                                   "kernel", "subflow", "capture", "undefined"};
  return names[int(type)];
}

// Taskflow's cudaTask. It is valid until it is removed, or its capturer is cleared or destroyed.
class task {
public:
  task() = default;

  template <class... Tasks> task &precede(Tasks &&...others) {
    (detail::check(tfcap_precede(handle_, others.handle_)), ...);
    return *this;
  }
  template <class... Tasks> task &succeed(Tasks &&...others) {
    (detail::check(tfcap_precede(others.handle_, handle_)), ...);
    return *this;
  }
  task &name(const std::string &text) {
    detail::check(tfcap_task_set_name(handle_, text.c_str()));
    flow_->extras[handle_].name = text;
    return *this;
  }
  const std::string &name() const {
    tfcap_task *known = checked();
    return flow_->extras[known].name;
  }
  size_t num_successors() const { return tfcap_task_successors(checked(), nullptr, 0); }
  size_t num_dependents() const { return tfcap_task_predecessors(checked(), nullptr, 0); }
  template <class Visit> void for_each_successor(Visit &&visit) const {
    visit_all(tfcap_task_successors, visit);
  }
  template <class Visit> void for_each_dependent(Visit &&visit) const {
    visit_all(tfcap_task_predecessors, visit);
  }
  bool empty() const { return !handle_; }
  task_type type() const { return handle_ ? task_type::CAPTURE : task_type::UNDEFINED; }
  template <class Stream> void dump(Stream &out) const {
    out << "cudaTask ";
    if (empty() || name().empty())
      out << static_cast<const void *>(handle_);
    else
      out << name();
    out << " [type=" << to_string(type()) << ']';
  }

  // Taskflow lacks these.
  task &unlink(task successor) {
    return detail::check(tfcap_unlink(handle_, successor.handle_)), *this;
  }
  task &enable(bool enabled = true) { return detail::check(tfcap_enable(handle_, enabled)), *this; }
  bool enabled() const { return tfcap_task_is_enabled(checked()); }
  tfcap_kind kind() const { return tfcap_task_kind(checked()); }
  tfcap_task *handle() const { return handle_; }
  bool operator==(task other) const { return handle_ == other.handle_; }
  bool operator!=(task other) const { return handle_ != other.handle_; }

private:
  friend class capturer;
  detail::Flow *flow_ = nullptr;
  tfcap_task *handle_ = nullptr;

  task(detail::Flow *flow, tfcap_task *handle) : flow_(flow), handle_(handle) {}

  tfcap_task *checked() const {
    if (!handle_) throw error(TFCAP_ERROR_INVALID, "the task is empty");
    return handle_;
  }

  template <class List, class Visit> void visit_all(List list, Visit &visit) const {
    std::vector<tfcap_task *> found(list(checked(), nullptr, 0));
    list(handle_, found.data(), found.size());
    for (tfcap_task *each : found) visit(task(flow_, each));
  }
};

inline std::ostream &operator<<(std::ostream &out, const task &shown) {
  return shown.dump(out), out;
}

// These are the optimizers for capturer::make_optimizer. A number of streams can be changed later,
// and takes effect at the next run.
namespace detail {

template <tfcap_optimizer kind> struct PlainOptimizer {
  static constexpr tfcap_optimizer which = kind;
  size_t streams() const { return 0; }
};

template <tfcap_optimizer kind, size_t usual> class WideOptimizer {
public:
  static constexpr tfcap_optimizer which = kind;
  WideOptimizer() = default;
  explicit WideOptimizer(size_t count) { num_streams(count); }
  size_t num_streams() const { return count_; }
  void num_streams(size_t count) {
    if (count == 0 || count > TFCAP_MAX_STREAMS)
      throw error(TFCAP_ERROR_INVALID, "the number of streams is " + std::to_string(count) +
                                           ", outside 1 to " + std::to_string(TFCAP_MAX_STREAMS));
    count_ = count;
  }
  size_t streams() const { return count_; }

private:
  size_t count_ = usual;
};

} // namespace detail

using sequential_optimizer = detail::PlainOptimizer<TFCAP_OPTIMIZER_SEQUENTIAL>;
using linear_optimizer = detail::PlainOptimizer<TFCAP_OPTIMIZER_LINEAR>;
using round_robin_optimizer = detail::WideOptimizer<TFCAP_OPTIMIZER_ROUND_ROBIN, 4>;
using auto_optimizer = detail::WideOptimizer<TFCAP_OPTIMIZER_AUTO, 96>;
using exact_optimizer = detail::PlainOptimizer<TFCAP_OPTIMIZER_EXACT>;

} // namespace tfcap

#endif
