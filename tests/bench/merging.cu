// bench-merging [TASKS [SEED]]: graphs of the library's own small tasks under the auto optimizer, against
// the same work as plain kernels under Taskflow's method. Each figure is a median in microseconds.
#include "shapes.hpp"

#include <tfcap/tfcap.cuh>

#include <cmath>
#include <memory>

using Graph = std::unique_ptr<tfcap_graph, void (*)(tfcap_graph *)>;
using Launch = std::function<void()>;

enum Kind { SINGLE_TEXT, SINGLE_LAMBDA, RANGED_TEXT, RANGED_LAMBDA, KERNEL, KINDS };
static const char *const kind_names[] = {"single_task as text", "single_task as a lambda",
                                         "for_each as text", "for_each as a lambda",
                                         "the user's kernel"};
constexpr int row_ints = 1024, threads = 256; // Each task has a row.

static tfcap_device *device;
static cudaStream_t stream;
static long long cycles_a_microsecond;
static int *rows;

__device__ inline void spin(int &x, long long cycles) {
  for (long long start = clock64(); clock64() - start < cycles;) continue;
  x++;
}
static const char spin_text[] =
    "__device__ inline void spin(int &x, long long cycles) {"
    "  for (long long start = clock64(); clock64() - start < cycles;) continue;"
    "  x++; }";

__global__ void spin_each(int *row, long long cycles) {
  spin(row[blockIdx.x * blockDim.x + threadIdx.x], cycles);
}

static bool is_ranged(int kind) { return kind == RANGED_TEXT || kind == RANGED_LAMBDA; }

static tfcap_status set_work(tfcap_task *task, int kind, int *row, long long cycles) {
  const tfcap_arg args[] = {{sizeof(tfcap_arg), "long long", "cycles", &cycles, sizeof cycles},
                            {sizeof(tfcap_arg), "int *", "row", &row, sizeof row}};
  const tfcap_body single = {sizeof single, "spin(*row, cycles);", args, 2, spin_text},
                   ranged = {sizeof ranged, "spin(x, cycles);", args, 1, spin_text};
  switch (kind) {
  case SINGLE_TEXT: return tfcap_single_task(task, &single);
  case SINGLE_LAMBDA: return tfcap::single_task(task, [=] __device__() { spin(*row, cycles); });
  case RANGED_TEXT: return tfcap_for_each(task, "int", row, row_ints, &ranged);
  case RANGED_LAMBDA:
    return tfcap::for_each(task, row, row + row_ints, [=] __device__(int &x) { spin(x, cycles); });
  default: return tfcap::kernel(task, 1, 1, 0, spin_each, row, cycles);
  }
}

static Graph ours_for(const Shape &shape, int kind) {
  Graph graph(tfcap_graph_new(device), tfcap_graph_free);
  add_shape(graph.get(), shape, [&](tfcap_task *task, int index) {
    check(set_work(task, kind, rows + index * row_ints,
                   shape.microseconds[index] * cycles_a_microsecond));
  });
  check(tfcap_prepare(graph.get()));
  return graph;
}

static std::unique_ptr<Baseline> baseline_for(const Shape &shape, int kind, int width) {
  auto made = std::make_unique<Baseline>(shape, width);
  for (size_t index = 0; index < shape.before.size(); index++)
    made->work.push_back([=, cycles = shape.microseconds[index] *
                                      cycles_a_microsecond](cudaStream_t on) {
      spin_each<<<is_ranged(kind) ? row_ints / threads : 1, is_ranged(kind) ? threads : 1, 0, on>>>(
          rows + index * row_ints, cycles);
    });
  made->prepare();
  return made;
}

// The time of one launch of each, where they take turns with `batch` launches before a wait.
static std::vector<double> take_turns(const std::vector<Launch> &launches, int batch) {
  std::vector<Samples> samples(launches.size());
  std::vector<double> medians;
  for (int round = 0; round < (batch == 1 ? 21 : 5); round++)
    for (size_t i = 0; i < launches.size(); i++)
      samples[i].time([&] {
        for (int k = 0; k < batch; k++) launches[i]();
        CUDA(cudaStreamSynchronize(stream));
      });
  for (Samples &each : samples) medians.push_back(each.median() / batch);
  return medians;
}

static bool time_shapes(const std::vector<Shape> &shapes, int kind) {
  double mean = 1, least = 1e9;
  std::printf("\n%-24s %-26s %s\n", kind_names[kind], "one launch: ours, 4, 32",
              "back to back: ours, 4, 32");
  for (const Shape &shape : shapes) {
    const Graph ours = ours_for(shape, kind);
    const auto narrow = baseline_for(shape, kind, 4), wide = baseline_for(shape, kind, 32);
    std::printf("%-20s", shape.name.c_str());
    for (int batch : {1, 10}) {
      const std::vector<double> times =
          take_turns({[&] { check(tfcap_run(ours.get(), stream)); }, [&] { narrow->run(stream); },
                      [&] { wide->run(stream); }},
                     batch);
      for (double time : times) std::printf(" %8.0f", time);
      if (batch == 1) mean *= std::pow(times[1] / times[0], 1.0 / shapes.size());
      least = std::min(least, std::min(times[1], times[2]) / times[0]);
    }
    std::printf("\n");
  }
  const bool met = report("speed-up over 4 streams, geometric mean", mean, kind == KERNEL ? 2 : 5);
  return report("least speed-up over either baseline", least, 1 / 1.05) && met;
}

__global__ void add_one(int *x, int count) {
  if (const int i = blockIdx.x * blockDim.x + threadIdx.x; i < count) x[i]++;
}

__global__ void flip_bit(const int *x, int *y, int count) {
  if (const int i = blockIdx.x * blockDim.x + threadIdx.x; i < count) y[i] = x[i] ^ 1;
}

// Each transform moves the numbers to the other of two arrays.
static bool time_chain(const Shape &chain, int count) {
  const Graph ours(tfcap_graph_new(device), tfcap_graph_free);
  Baseline plain(chain, 1);
  add_shape(ours.get(), chain, [&](tfcap_task *task, int index) {
    int *x = rows + index / 2 % 2 * count, *y = rows + (1 - index / 2 % 2) * count;
    check(index % 2
              ? tfcap::transform(task, x, x + count, y, [] __device__(int v) { return v ^ 1; })
              : tfcap::for_each(task, x, x + count, [] __device__(int &v) { v++; }));
    plain.work.push_back([=](cudaStream_t on) {
      if (index % 2)
        flip_bit<<<count / threads, threads, 0, on>>>(x, y, count);
      else
        add_one<<<count / threads, threads, 0, on>>>(x, count);
    });
  });
  plain.prepare();
  const std::vector<double> times =
      take_turns({[&] { check(tfcap_run(ours.get(), stream)); }, [&] { plain.run(stream); }}, 1);
  std::printf("\na chain on %d ints: ours %.0f, plain kernels %.0f\n", count, times[0], times[1]);
  return report("speed-up", times[1] / times[0], 1);
}

// A random task each time, with a launch before each change.
static bool time_updates(const Shape &shape, int kind) {
  const Graph graph = ours_for(shape, kind);
  std::mt19937 random(1);
  Samples updates, switches;
  for (int round = 0; round < 402; round++) {
    const size_t index = random() % shape.before.size();
    tfcap_task *task = tfcap_get_task(graph.get(), index);
    check(tfcap_run(graph.get(), stream));
    check(tfcap_wait(graph.get()));
    (round % 2 ? switches : updates).time([&] {
      check(round % 2 ? tfcap_enable(task, !tfcap_task_is_enabled(task))
                      : set_work(task, kind, rows + index * row_ints, round));
      check(tfcap_prepare(graph.get()));
    });
  }
  tfcap_counters counters = {sizeof counters};
  check(tfcap_get_counters(graph.get(), &counters));
  const bool met =
      std::max(updates.median(), switches.median()) <= 5 && counters.instantiations == 1;
  std::printf("%-24s update %.1f, switch %.1f, target 5; instantiated again %d times%s\n",
              kind_names[kind], updates.median(), switches.median(),
              int(counters.instantiations - 1), met ? "" : ": MISSED");
  return met;
}

int main(int argc, char **argv) {
  const int tasks = argc > 1 ? std::atoi(argv[1]) : 1024;
  const std::vector<Shape> shapes = nine_shapes(tasks, argc > 2 ? std::atoi(argv[2]) : 1);
  int kilohertz = 0;
  bool met = true;
  check(tfcap_device_open(TFCAP_BACKEND_CUDA, 0, &device));
  check(tfcap_alloc(device, TFCAP_MEMORY_DEVICE, sizeof(int) * std::max(tasks * row_ints, 2 << 20),
                    (void **)&rows));
  CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  CUDA(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0));
  cycles_a_microsecond = kilohertz / 1000;
  std::printf("%s, %d tasks\n", tfcap_device_name(device), tasks);
  for (int kind = 0; kind < KINDS; kind++) met &= time_shapes(shapes, kind);
  for (int count : {1 << 12, 1 << 20}) met &= time_chain(shapes[0], count);
  std::printf("\n");
  for (int kind = 0; kind < KERNEL; kind++) met &= time_updates(shapes[1], kind);
  return !met;
}
