// <tfcap/taskflow.cuh>, as a program that was written for Taskflow uses it. This file is compiled
// with `--default-stream per-thread`.
#include "support/check.h"

// Taskflow's CPU headers declare these classes, which must not clash with tfcap's names.
namespace tf {
class cudaTask;
class cudaFlowCapturer;
} // namespace tf

#include <tfcap/taskflow.cuh>

#include <algorithm>
#include <numeric>
#include <sstream>

template <class Call> static void assert_throws(const char *pattern, Call call) {
  try {
    call();
  } catch (const std::exception &thrown) {
    assert_matches(thrown.what(), pattern);
    return;
  }
  g_error("nothing was thrown for '%s'", pattern);
}

static void run_and_wait(tfcap::capturer &flow) {
  flow.run(nullptr);
  flow.wait();
}

__global__ void add_to(int *cell, int term) { *cell += term; }

static void tasks_know_their_neighbours(tfcap_device *device) {
  tf::cudaFlowCapturer flow(device);
  g_assert_true(flow.empty() && tf::cudaTask().empty());
  tf::cudaTask a = flow.noop().name("a"), b = flow.noop().name("b"), c = flow.noop().name("c");
  a.precede(b, c);
  c.succeed(b);
  std::ostringstream seen;
  a.for_each_successor([&](tf::cudaTask each) { seen << each.name(); });
  c.for_each_dependent([&](tf::cudaTask each) { seen << each.name(); });
  seen << ' ' << a << ' ';
  flow.dump(seen);
  flow.dump_native_graph(seen);
  assert_matches(seen.str().c_str(), "bcab cudaTask a [type=capture] digraph*n0 -> n1*digraph*");
  g_assert_true(a.num_successors() == 2 && b.num_dependents() == 1 &&
                a.type() == tf::cudaTaskType::CAPTURE);

  g_assert_cmpstr(tf::to_string(a.type()), ==, "capture");
  assert_throws("step 2: invalid argument",
                [] { TF_CHECK_CUDA(cudaErrorInvalidValue, "step ", 2); });

  tf::cudaFlowCapturer moved = std::move(flow);
  g_assert_true(flow.empty() && moved.num_tasks() == 3);
  a.unlink(c);
  moved.remove(b);
  g_assert_cmpuint(a.num_successors() + c.num_dependents(), ==, 0);
  moved.clear();
  g_assert_true(moved.empty());
}

static void copies_are_updated_and_nested(tfcap_device *device) {
  int *cells = pinned<int>(device, 5), *left = cells + 4, calls = 0;
  tfcap::capturer flow(device), part(device), loop(device);
  tfcap::task fill = part.memset(cells, 1, sizeof(int)), copy = flow.copy(cells + 1, cells, 1);
  loop.memcpy(cells + 3, cells + 1, sizeof(int)).precede(loop.memset(left, 0, sizeof(int)));
  copy.succeed(flow.compose(part))
      .precede(flow.run_while(left, loop),
               flow.host([&, one = std::make_unique<int>(1)] { calls += *one; }));
  *left = 1;
  run_and_wait(flow);
  part.memset(fill, cells, 2, sizeof(int));
  flow.copy(copy, cells + 2, cells, 1);
  run_and_wait(flow);
  g_assert_true(cells[1] == 0x01010101 && cells[2] == 0x02020202 && cells[3] == cells[1] &&
                calls == 2);
  g_assert_cmpuint(counters_of(flow.handle()).instantiations, ==, 1);
  g_assert_cmpuint(flow.profile(nullptr)->num_tasks, ==, 5);
}

static void optimizers_are_objects(tfcap_device *device) {
  tf::cudaFlowCapturer flow(device);
  flow.noop().name("fork").precede(flow.noop(), flow.noop());
  auto &wide = flow.make_optimizer<tf::cudaFlowRoundRobinOptimizer>();
  g_assert_cmpuint(wide.num_streams(), ==, 4);
  wide.num_streams(7);
  run_and_wait(flow);
  g_assert_cmpuint(tfcap_num_streams(flow.handle()), ==, 7);
  assert_throws("the number of streams is 0*",
                [&] { flow.make_optimizer<tf::cudaFlowRoundRobinOptimizer>(0); });
  flow.make_optimizer<tf::cudaFlowLinearOptimizer>();
  assert_throws("task 'fork': *", [&] { run_and_wait(flow); });
  flow.make_optimizer<tf::cudaFlowSequentialOptimizer>();
  run_and_wait(flow);
  g_assert_cmpint(tfcap_get_optimizer(flow.handle()), ==, TFCAP_OPTIMIZER_SEQUENTIAL);
}

static void a_call_that_throws_changes_nothing(tfcap_device *device) {
  tfcap::capturer flow(device), other(device);
  assert_throws("*the copy's source is NULL", [&] { flow.memcpy(&flow, nullptr, 1); });
  assert_throws("*would contain itself", [&] { flow.compose(flow); });
  assert_throws("the task is of another capturer", [&] { flow.noop(other.noop()); });
  assert_throws("the task is empty", [&] { flow.noop(tfcap::task()); });
  g_assert_true(flow.empty());
}

// An iterator with only the operators that Taskflow asks for.
struct Stepper {
  int *at;
  __device__ int &operator*() const { return *at; }
  __device__ Stepper operator+(ptrdiff_t steps) const { return {at + steps}; }
  ptrdiff_t operator-(Stepper other) const { return at - other.at; }
};

static void a_ported_program_runs(tfcap_device *device) {
  const int n = 1001;
  int *x = tf::cuda_malloc_device<int>(n), *y = tf::cuda_malloc_shared<int>(n),
      *sum = pinned<int>(device, 1);
  tf::cudaFlowCapturer flow;
  tf::cudaStream stream;
  auto gain = [](int by) { return [by] __device__(int &v) { v *= by; }; };
  tf::cudaTask steps[] = {
      flow.for_each_index(0, n, 1, [=] __device__(int i) { x[i] = i; }),
      flow.for_each_index(1, 0, 1, [=] __device__(int i) { x[i] = -1; }),
      flow.for_each(Stepper{x}, Stepper{x + n}, gain(2)),
      flow.transform(x, x + n, y, [] __device__(int v) { return v + 1; }),
      flow.transform(x, x + n, y, y, [] __device__(int a, int b) { return a + b; }),
      flow.single_task([=] __device__() { *sum = y[n - 1]; }),
      flow.kernel(1, 1, 0, add_to, sum, 5),
  };
  for (size_t i = 1; i < std::size(steps); i++) steps[i].succeed(steps[i - 1]);
  flow.run(stream);
  stream.synchronize();
  g_assert_cmpint(*sum, ==, 4006);
  flow.for_each(steps[2], x, x + n, gain(3));
  flow.kernel(steps[6], 1, 1, 0, add_to, sum, 6);
  flow.run(stream);
  stream.synchronize();
  g_assert_cmpint(*sum, ==, 6007);
  g_assert_true(flow.native_graph() && flow.native_executable());
  tf::cuda_free(x);
  tf::cuda_free(y);
}

static void callbacks_see_what_they_hold_by_reference(tfcap_device *device) {
  int *cell = pinned<int>(device, 1), term = 1;
  tf::cudaFlowCapturer flow;
  flow.on([&](cudaStream_t stream) { return add_to<<<1, 1, 0, stream>>>(cell, term), -1; });
  tf::cudaTask other = flow.noop();
  run_and_wait(flow);
  term = 20;
  flow.noop(other);
  run_and_wait(flow);
  term = 300;
  flow.refresh_callbacks(false);
  flow.noop(other);
  run_and_wait(flow);
  g_assert_cmpint(*cell, ==, 41);
  flow.on(other, [](cudaStream_t) { throw std::range_error("its own"); });
  assert_throws("its own", [&] { run_and_wait(flow); });
}

static void stream_zero_is_the_threads_own(tfcap_device *device) {
  int *cell = pinned<int>(device, 1);
  tf::cudaFlowCapturer flow;
  flow.host([] { g_usleep(50000); }).precede(flow.kernel(1, 1, 0, add_to, cell, 1));
  for (int round = 1; round <= 2; round++) {
    if (round == 1) flow.run(0);
    if (round == 2) assert_ok(tfcap_run(flow.handle(), 0));
    g_assert_cmpint(cudaStreamSynchronize(0), ==, cudaSuccess);
    g_assert_cmpint(*cell, ==, round);
  }
}

static void algorithms_take_lambdas(tfcap_device *device) {
  const int n = 50001;
  int *x = pinned<int>(device, n), *sums = pinned<int>(device, n), *before = pinned<int>(device, n),
      *most = pinned<int>(device, 1);
  tfcap::capturer flow(device);
  tfcap::task sort = flow.sort(x, x + n, [] __device__(int a, int b) { return a > b; });
  tfcap::task reduce = flow.reduce(x, x + n, most, 0);
  sort.precede(flow.scan(x, x + n, sums), flow.exclusive_scan(x, x + n, before, 7), reduce);
  flow.reduce(reduce, x, x + n, most, -1, [] __device__(int a, int b) { return max(a, b); });
  for (int i = 0; i < n; i++) x[i] = i * 37 % 1009;
  std::vector<int> expected(x, x + n);
  std::sort(expected.rbegin(), expected.rend());
  run_and_wait(flow);
  g_assert_true(std::equal(x, x + n, expected.begin()));
  std::partial_sum(expected.begin(), expected.end(), expected.begin());
  for (int i = 0; i < n; i++)
    g_assert_true(sums[i] == expected[i] && before[i] == 7 + sums[i] - x[i]);
  g_assert_cmpint(*most, ==, 1008);
}

static void a_scope_chooses_the_gpu(tfcap_device *) {
  const int first = tf::cuda_get_device(), last = static_cast<int>(tf::cuda_get_num_devices()) - 1;
  {
    const tf::cudaScopedDevice scope(last);
    g_assert_cmpint(tf::cuda_get_device(), ==, last);
  }
  int *memory = tf::cuda_malloc_device<int>(4, last);
  cudaPointerAttributes found{};
  TF_CHECK_CUDA(cudaPointerGetAttributes(&found, memory), "attributes");
  g_assert_true(found.type == cudaMemoryTypeDevice && found.device == last);
  tf::cuda_free(memory, last);
  assert_throws("*cudaSetDevice*", [&] { tf::cuda_malloc_device<int>(4, last + 1); });
  g_assert_cmpint(tf::cuda_get_device(), ==, first);
  cudaGetLastError(); // Clears the error above, which later tests would see.
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("tasks-know-their-neighbours", tasks_know_their_neighbours);
  add_test("copies-are-updated-and-nested", copies_are_updated_and_nested);
  add_test("optimizers-are-objects", optimizers_are_objects);
  add_test("a-call-that-throws-changes-nothing", a_call_that_throws_changes_nothing);
  add_gpu_test("a-ported-program-runs", a_ported_program_runs);
  add_gpu_test("callbacks-see-what-they-hold-by-reference",
               callbacks_see_what_they_hold_by_reference);
  add_gpu_test("stream-zero-is-the-threads-own", stream_zero_is_the_threads_own);
  add_gpu_test("algorithms-take-lambdas", algorithms_take_lambdas);
  add_gpu_test("a-scope-chooses-the-gpu", a_scope_chooses_the_gpu);
  return g_test_run();
}
