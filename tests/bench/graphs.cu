// bench-graphs [TASKS [SEED [STREAMS]]]: task graphs of one-block kernels, under the auto optimizer
// and under Taskflow's method. The two take turns, and each figure is a median in microseconds.
#include "shapes.hpp"
#include "timing.hpp"

#include <tfcap/tfcap.cuh>

#include <cmath>
#include <memory>

__global__ void spin(long long cycles, int) {
  for (long long start = clock64(); clock64() - start < cycles;) continue;
}

static tfcap_device *device;
static cudaStream_t stream;
static unsigned streams;
static long long cycles_a_microsecond;

static auto launcher(const Shape &shape, int task, int tag) {
  long long cycles = shape.microseconds[task] * cycles_a_microsecond;
  return [=](cudaStream_t on) { spin<<<1, 32, 0, on>>>(cycles, tag); };
}

struct Theirs : Baseline {
  Theirs(const Shape &shape) : Baseline(shape, 4) {
    for (int task = 0; task < int(shape.before.size()); task++)
      work.push_back(launcher(shape, task, 0));
    prepare();
  }

  void update(int task, int tag) { work[task] = launcher(shape, task, tag), prepare(); }
};

struct Ours {
  const Shape &shape;
  bool callbacks;
  tfcap_graph *graph = tfcap_graph_new(device);

  Ours(const Shape &shape, bool callbacks) : shape(shape), callbacks(callbacks) {
    check(tfcap_set_optimizer(graph, TFCAP_OPTIMIZER_AUTO, streams));
    add_shape(graph, shape, [&](tfcap_task *, int task) { set(task, 0); });
  }
  ~Ours() { tfcap_graph_free(graph); }

  void set(int index, int tag) {
    tfcap_task *task = tfcap_get_task(graph, index);
    check(callbacks ? tfcap::on(task, launcher(shape, index, tag))
                    : tfcap::kernel(task, 1, 32, 0, spin,
                                    shape.microseconds[index] * cycles_a_microsecond, tag));
  }

  void update(int task, int tag) { set(task, tag), check(tfcap_prepare(graph)); }
  void run(cudaStream_t on) { check(tfcap_run(graph, on)); }
};

template <class Graph> static void run_and_wait(Graph &graph) {
  graph.run(stream);
  CUDA(cudaStreamSynchronize(stream));
}

// The baseline's, then ours with kernel tasks, then ours with `on` tasks.
struct Row {
  Samples first[3], launch[3], update[3], after_launch[3];
};

static Row measure(const Shape &shape) {
  Row row;
  std::unique_ptr<Theirs> theirs;
  std::unique_ptr<Ours> ours[2];
  for (int i = 0; i < 9; i++) {
    theirs.reset(), ours[0].reset(), ours[1].reset();
    row.first[0].time([&] { run_and_wait(*(theirs = std::make_unique<Theirs>(shape))); });
    for (int on = 0; on < 2; on++)
      row.first[1 + on].time(
          [&] { run_and_wait(*(ours[on] = std::make_unique<Ours>(shape, on))); });
  }
  for (int i = 0; i < 41; i++) {
    row.launch[0].time([&] { run_and_wait(*theirs); });
    for (int on = 0; on < 2; on++) row.launch[1 + on].time([&] { run_and_wait(*ours[on]); });
  }
  std::mt19937 random(1);
  // A random task each time: one update after another for 40 ms, then 41 with a launch between.
  auto time_updates = [&](int column, auto &graph) {
    int tag = 0;
    auto update = [&](Samples &samples) {
      int task = int(random() % shape.before.size());
      samples.time([&] { graph.update(task, ++tag); });
      return samples.microseconds.back();
    };
    for (double spent = 0; spent < 40000;) spent += update(row.update[column]);
    for (int i = 0; i < 41; i++) run_and_wait(graph), update(row.after_launch[column]);
  };
  time_updates(0, *theirs), time_updates(1, *ours[0]), time_updates(2, *ours[1]);
  return row;
}

int main(int argc, char **argv) {
  int tasks = argc > 1 ? std::atoi(argv[1]) : 1024, kilohertz = 0;
  unsigned seed = argc > 2 ? std::atoi(argv[2]) : 1;
  streams = argc > 3 ? std::atoi(argv[3]) : 0;
  check(tfcap_device_open(TFCAP_BACKEND_CUDA, 0, &device));
  CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  CUDA(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0));
  cycles_a_microsecond = kilohertz / 1000;
  std::printf("%s, %d tasks, seed %u. Each group: baseline, kernel tasks, on tasks.\n%-20s %20s "
              "%20s %20s %20s\n",
              tfcap_device_name(device), tasks, seed, "", "launch", "build and launch",
              "update one task", "update after a launch");

  double launch = 1, first = 1, first_on = 1, worst_launch = 1e9, worst_update = 1e9,
         worst_cold[3] = {0, 1e9, 1e9};
  const std::vector<Shape> shapes = nine_shapes(tasks, seed);
  for (const Shape &shape : shapes) {
    Row row = measure(shape);
    std::printf("%-20s", shape.name.c_str());
    for (Samples *group : {row.launch, row.first, row.update, row.after_launch})
      for (int i = 0; i < 3; i++) std::printf(" %6.*f", group[i].median() < 100, group[i].median());
    std::printf("\n");
    launch *= std::pow(row.launch[0].median() / row.launch[1].median(), 1.0 / shapes.size());
    first *= std::pow(row.first[0].median() / row.first[1].median(), 1.0 / shapes.size());
    first_on *= std::pow(row.first[0].median() / row.first[2].median(), 1.0 / shapes.size());
    for (int i = 1; i < 3; i++) {
      worst_launch = std::min(worst_launch, row.launch[0].median() / row.launch[i].median());
      worst_cold[i] =
          std::min(worst_cold[i], row.after_launch[0].median() / row.after_launch[i].median());
      worst_update = std::min(worst_update, row.update[0].median() / row.update[i].median());
    }
  }
  bool met = report("launch: speed-up, geometric mean", launch, 2);
  met &= report("launch: least speed-up", worst_launch, 1 / 1.03);
  met &= report("build and launch: speed-up, geometric mean", first, 1);
  std::printf("%-52s %8.2f\n", "the same with on tasks", first_on);
  met &= report("update one task: least speed-up, scaled to 1024 tasks",
                worst_update * 1024 / tasks, 200);
  met &= report("the same after a launch, kernel tasks", worst_cold[1] * 1024 / tasks, 200);
  met &= report("the same after a launch, on tasks", worst_cold[2] * 1024 / tasks, 200);
  return !met;
}
