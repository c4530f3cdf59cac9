// tfcap::capturer has the methods of Taskflow's cudaFlowCapturer, and <tfcap/taskflow.cuh> gives it
// that name.
//
// Compile with `nvcc -std=c++17 --extended-lambda`. A method that fails throws tfcap::error and
// changes nothing. Each method for work comes in two forms: one adds a task, and one takes a task
// and updates it.
#ifndef TFCAP_CAPTURER_CUH
#define TFCAP_CAPTURER_CUH

#include <tfcap/algorithms.cuh>
#include <tfcap/task.cuh>

// This is used as a default argument, so each caller gets the default stream that it was compiled
// for.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define TFCAP_DETAIL_PER_THREAD true
#else
#define TFCAP_DETAIL_PER_THREAD false
#endif

namespace tfcap {

using timings = std::unique_ptr<tfcap_timings, void (*)(tfcap_timings *)>;

class capturer {
  template <class First>
  using Adds = std::enable_if_t<!std::is_same_v<std::decay_t<First>, task>, task>;

public:
  // The capturer takes the GPU that is current on the thread that first uses it.
  capturer() = default;
  explicit capturer(tfcap_device *device) { open(device); }
  // A capturer that has been moved from is empty. The destructor waits for the launches.
  capturer(capturer &&other) noexcept { *this = std::move(other); }
  capturer &operator=(capturer &&other) noexcept {
    flow_ = std::move(other.flow_);
    optimizer_ = std::exchange(other.optimizer_, nullptr);
    return *this;
  }

  bool empty() const { return num_tasks() == 0; }
  size_t num_tasks() const { return flow_ ? tfcap_num_tasks(flow_->graph.get()) : 0; }
  void clear() {
    if (!flow_) return;
    tfcap_clear(handle());
    flow_->indirect.clear();
    flow_->extras.clear();
  }

  // Work

  // Captures `callable(cudaStream_t)`. What the callable returns is ignored, and what it throws
  // comes out of `run`.
  template <class Callable> void on(task updated, Callable &&callable) {
    auto held = std::make_shared<std::decay_t<Callable>>(std::forward<Callable>(callable));
    auto callback = std::make_shared<std::function<void(cudaStream_t)>>(
        [held](cudaStream_t stream) { (void)(*held)(stream); });
    update(updated, [&](tfcap_task *t) { return set_callback(t, callback); });
    add_extras(updated).callback = callback;
  }
  void noop(task updated) { update(updated, tfcap_noop); }
  void memcpy(task updated, void *dst, const void *src, size_t bytes) {
    update(updated, [&](tfcap_task *t) { return tfcap_memcpy(t, dst, src, bytes); });
  }
  template <class T> void copy(task updated, T *dst, const T *src, size_t count) {
    update(updated, [&](tfcap_task *t) { return tfcap::copy(t, dst, src, count); });
  }
  void memset(task updated, void *dst, int value, size_t bytes) {
    update(updated, [&](tfcap_task *t) { return tfcap_memset(t, dst, value, bytes); });
  }
  template <class Kernel, class... Args>
  void kernel(task updated, dim3 grid, dim3 block, size_t shared_bytes, Kernel function,
              Args &&...args) {
    update(updated, [&](tfcap_task *t) {
      return tfcap::kernel(t, grid, block, shared_bytes, function, args...);
    });
  }
  template <class Body> void single_task(task updated, Body body) {
    update(updated, [&](tfcap_task *t) { return tfcap::single_task(t, body); });
  }
  template <class Items, class Body>
  void for_each(task updated, Items first, Items last, Body body) {
    update(updated, [&](tfcap_task *t) { return tfcap::for_each(t, first, last, body); });
  }
  // A step that leads away from `last` makes an empty range.
  template <class Index, class Body>
  void for_each_index(task updated, Index first, Index last, Index step, Body body) {
    const bool is_empty = step > 0 ? last <= first : step != 0 ? last >= first : last == first;
    update(updated, [&](tfcap_task *t) {
      return tfcap::for_each_index(t, first, is_empty ? first : last,
                                   is_empty ? 1 : (long long)step, body);
    });
  }
  template <class X, class Out, class Body>
  void transform(task updated, X first, X last, Out out, Body body) {
    update(updated, [&](tfcap_task *t) { return tfcap::transform(t, first, last, out, body); });
  }
  template <class X, class Y, class Out, class Body>
  void transform(task updated, X first, X last, Y second, Out out, Body body) {
    update(updated,
           [&](tfcap_task *t) { return tfcap::transform(t, first, last, second, out, body); });
  }

  template <class Callable> task on(Callable &&callable) {
    return add([&](task added) { on(added, std::forward<Callable>(callable)); });
  }
  task noop() {
    return add([](task) {});
  }
  task memcpy(void *dst, const void *src, size_t bytes) {
    return add([&](task added) { memcpy(added, dst, src, bytes); });
  }
  template <class T> task copy(T *dst, const T *src, size_t count) {
    return add([&](task added) { copy(added, dst, src, count); });
  }
  task memset(void *dst, int value, size_t bytes) {
    return add([&](task added) { memset(added, dst, value, bytes); });
  }
  template <class Kernel, class... Args>
  task kernel(dim3 grid, dim3 block, size_t shared_bytes, Kernel function, Args &&...args) {
    return add([&](task added) { kernel(added, grid, block, shared_bytes, function, args...); });
  }
  template <class Body> task single_task(Body body) {
    return add([&](task added) { single_task(added, body); });
  }
  template <class Items, class Body> task for_each(Items first, Items last, Body body) {
    return add([&](task added) { for_each(added, first, last, body); });
  }
  template <class Index, class Body>
  task for_each_index(Index first, Index last, Index step, Body body) {
    return add([&](task added) { for_each_index(added, first, last, step, body); });
  }
  template <class X, class Out, class Body> task transform(X first, X last, Out out, Body body) {
    return add([&](task added) { transform(added, first, last, out, body); });
  }
  template <class X, class Y, class Out, class Body>
  Adds<X> transform(X first, X last, Y second, Out out, Body body) {
    return add([&](task added) { transform(added, first, last, second, out, body); });
  }

  // Work that Taskflow's capturer lacks. The arguments are those of the setters of the same names.

#define TFCAP_DETAIL_SETTER(name)                                                       \
  template <class... Args> void name(task updated, Args... args) {                      \
    update(updated, [&](tfcap_task *t) { return tfcap::name(t, std::move(args)...); }); \
  }                                                                                     \
  template <class First, class... Args> Adds<First> name(First first, Args... args) {   \
    return add([&](task added) { name(added, std::move(first), std::move(args)...); }); \
  }
  TFCAP_DETAIL_SETTER(host)
  TFCAP_DETAIL_SETTER(reduce)
  TFCAP_DETAIL_SETTER(scan)
  TFCAP_DETAIL_SETTER(exclusive_scan)
  TFCAP_DETAIL_SETTER(sort)
#undef TFCAP_DETAIL_SETTER

  // These nest another capturer, as tfcap_compose, tfcap_if and tfcap_while do.
  void compose(task updated, capturer &body) {
    update(updated, [&](tfcap_task *t) { return tfcap_compose(t, body.handle()); });
    add_extras(updated).bodies = {body.flow_};
  }
  void run_if(task updated, const int *flag, capturer &body, capturer *other = nullptr) {
    update(updated, [&](tfcap_task *t) {
      return tfcap_if(t, flag, body.handle(), other ? other->handle() : nullptr);
    });
    add_extras(updated).bodies = {body.flow_, other ? other->flow_ : body.flow_};
  }
  void run_while(task updated, const int *flag, capturer &body) {
    update(updated, [&](tfcap_task *t) { return tfcap_while(t, flag, body.handle()); });
    add_extras(updated).bodies = {body.flow_};
  }
  task compose(capturer &body) {
    return add([&](task added) { compose(added, body); });
  }
  task run_if(const int *flag, capturer &body, capturer *other = nullptr) {
    return add([&](task added) { run_if(added, flag, body, other); });
  }
  task run_while(const int *flag, capturer &body) {
    return add([&](task added) { run_while(added, flag, body); });
  }
  void remove(task removed) {
    detail::check(tfcap_remove(own(removed)));
    flow_->indirect.erase(removed.handle_);
    flow_->extras.erase(removed.handle_);
  }

  // Running

  // Chooses the optimizer, which by default is auto_optimizer. The reference that it returns is
  // valid until the next call.
  template <class Optimizer, class... Args> Optimizer &make_optimizer(Args &&...args) {
    auto made = std::make_shared<Optimizer>(std::forward<Args>(args)...);
    optimizer_ = [made](tfcap_graph *graph) {
      return tfcap_set_optimizer(graph, Optimizer::which, unsigned(made->streams()));
    };
    return *made;
  }

  // As in Taskflow, every callback is called again after any task was updated, so that what it
  // holds by reference is fresh. That costs a capture of each. With `false`, a callback is only
  // sure to be called when you have set it again.
  void refresh_callbacks(bool refreshes) { flow().refreshes = refreshes; }

  // These do what tfcap_run, tfcap_wait and tfcap_profile do. Leave `per_thread` at its default.
  void run(cudaStream_t stream, bool per_thread = TFCAP_DETAIL_PER_THREAD) {
    with_graph([&](tfcap_graph *graph) { return run_on(graph, resolve(stream, per_thread)); });
  }
  void wait() { detail::check(tfcap_wait(handle())); }
  timings profile(cudaStream_t stream, bool per_thread = TFCAP_DETAIL_PER_THREAD) {
    tfcap_timings *found = nullptr;
    with_graph(
        [&](tfcap_graph *graph) { return profile_on(graph, resolve(stream, per_thread), &found); });
    return {found, tfcap_timings_free};
  }

  // Gives a new CUDA graph, which you destroy. Keep the capturer, with its tasks unchanged, while
  // you launch that graph.
  cudaGraph_t capture() { return get<cudaGraph_t>(tfcap_capture); }
  // These build the objects if necessary, and lend them until the capturer is next changed.
  cudaGraph_t native_graph() { return get<cudaGraph_t>(tfcap_native_graph); }
  cudaGraphExec_t native_executable() { return get<cudaGraphExec_t>(tfcap_native_executable); }

  // These write Graphviz text, as tfcap_dump and tfcap_dump_native do.
  void dump(std::ostream &out) const {
    char *text = nullptr;
    detail::check(tfcap_dump(handle(), &text));
    write(out, text);
  }
  void dump_native_graph(std::ostream &out) const { write(out, get<char *>(tfcap_dump_native)); }

  // Lends the graph, for use with the calls of <tfcap/tfcap.h>.
  tfcap_graph *handle() const { return flow().graph.get(); }

private:
  mutable std::shared_ptr<detail::Flow> flow_;
  std::function<tfcap_status(tfcap_graph *)> optimizer_;

  void open(tfcap_device *device) const {
    auto made = std::make_shared<detail::Flow>();
    made->graph.reset(tfcap_graph_new(device));
    if (!made->graph) throw error(TFCAP_ERROR_INVALID, tfcap_last_error());
    flow_ = made;
  }

  detail::Flow &flow() const {
    if (flow_) return *flow_;
    int index = 0;
    tfcap_device *device = nullptr;
    // Without a GPU, the next call says why there is none.
    if (cudaGetDevice(&index) != cudaSuccess) cudaGetLastError();
    detail::check(tfcap_device_open(TFCAP_BACKEND_CUDA, index, &device));
    std::unique_ptr<tfcap_device, void (*)(tfcap_device *)> opened(device, tfcap_device_unref);
    open(device);
    return *flow_;
  }

  tfcap_task *own(task given) const {
    if (given.checked() && given.flow_ != flow_.get())
      throw error(TFCAP_ERROR_INVALID, "the task is of another capturer");
    return given.handle_;
  }

  template <class Setter> void update(task updated, Setter set) {
    detail::check(set(own(updated)));
    flow_->updates++;
    const auto found = flow_->indirect.find(updated.handle_);
    if (found == flow_->indirect.end()) return;
    found->second->callback = nullptr;
    found->second->bodies.clear();
    flow_->indirect.erase(found);
  }

  detail::Extras &add_extras(task updated) {
    return *(flow_->indirect[updated.handle_] = &flow_->extras[updated.handle_]);
  }

  template <class Update> task add(Update set) {
    tfcap_task *made = tfcap_add(handle(), nullptr);
    if (!made) throw error(TFCAP_ERROR_LIMIT, tfcap_last_error());
    const task added(flow_.get(), made);
    try {
      set(added);
    } catch (...) {
      remove(added);
      throw;
    }
    return added;
  }

  static tfcap_status set_callback(tfcap_task *t,
                                   std::shared_ptr<std::function<void(cudaStream_t)>> callback) {
    return tfcap::on(t, [callback](cudaStream_t stream) {
      try {
        (*callback)(stream);
      } catch (...) {
        detail::thrown = std::current_exception();
        throw;
      }
    });
  }

  // Calls `visit` for the flow and for those in it.
  template <class Visit> static void visit_flows(detail::Flow &outer, Visit &&visit) {
    visit(outer);
    for (const auto &each : outer.indirect)
      for (const auto &body : each.second->bodies) visit_flows(*body, visit);
  }

  // The count of updates only grows, so it is the same only if nothing has been updated.
  void refresh() const {
    uint64_t updates = 0;
    if (!flow_->refreshes) return;
    visit_flows(*flow_, [&](const detail::Flow &each) { updates += each.updates; });
    if (std::exchange(flow_->updates_seen, updates) == updates) return;
    visit_flows(*flow_, [](const detail::Flow &each) {
      for (const auto &[t, extras] : each.indirect)
        if (extras->callback && each.refreshes) detail::check(set_callback(t, extras->callback));
    });
  }

  template <class Call> void with_graph(Call call) const {
    tfcap_graph *graph = handle();
    if (optimizer_) detail::check(optimizer_(graph));
    refresh();
    const tfcap_status status = call(graph);
    const std::exception_ptr thrown = std::exchange(detail::thrown, nullptr);
    if (status == TFCAP_ERROR_CALLBACK && thrown) std::rethrow_exception(thrown);
    detail::check(status);
  }

  template <class Result, class Getter> Result get(Getter getter) const {
    Result result = nullptr;
    with_graph([&](tfcap_graph *graph) { return getter(graph, &result); });
    return result;
  }

  cudaStream_t resolve(cudaStream_t stream, bool per_thread) const {
    return per_thread ? detail::per_thread_if_null(handle(), stream) : stream;
  }

  // These names may be macros, and this class has to be the same in every file of a program.
#pragma push_macro("tfcap_run")
#pragma push_macro("tfcap_profile")
#undef tfcap_run
#undef tfcap_profile
  static constexpr auto run_on = tfcap_run;
  static constexpr auto profile_on = tfcap_profile;
#pragma pop_macro("tfcap_profile")
#pragma pop_macro("tfcap_run")

  static void write(std::ostream &out, char *text) {
    std::unique_ptr<char, void (*)(char *)> owned(text, tfcap_text_free);
    out << text;
  }
};

} // namespace tfcap

#endif
