// The benchmark's task graphs, and Taskflow's way of capturing them in plain CUDA calls.
#pragma once

#include "timing.hpp"

#include <algorithm>
#include <functional>
#include <random>
#include <string>
#include <vector>

// Tasks are numbered in a topological order.
struct Shape {
  std::string name;
  std::vector<std::vector<int>> before;
  std::vector<int> microseconds;
};

inline std::vector<int> predecessors(const std::string &shape, int task, std::mt19937 &random) {
  std::vector<int> before;
  if (task == 0) return before;
  if (shape == "chain") before = {task - 1};
  if (shape == "binary tree") before = {(task - 1) / 2};
  if (shape == "map-reduce" && task % 17) before = {task - task % 17};
  for (int i = 1; shape == "map-reduce" && task % 17 == 0 && i <= 16; i++)
    before.push_back(task - i);
  for (int i = int(random() % 3); shape == "random" && task >= 32 && i >= 0; i--) {
    int other = task - task % 32 - 32 + int(random() % 32);
    if (!std::count(before.begin(), before.end(), other)) before.push_back(other);
  }
  return before;
}

// In the uneven shapes, one task in eight spins for 50 us and the rest for 2 us.
inline std::vector<Shape> nine_shapes(int tasks, unsigned seed) {
  std::vector<Shape> shapes;
  std::mt19937 random(seed);
  for (bool uneven : {false, true}) {
    for (std::string name : {"chain", "independent", "binary tree", "map-reduce", "random"}) {
      if (uneven && name == "chain") continue;
      Shape shape = {uneven ? name + ", uneven" : name, {}, {}};
      for (int task = 0; task < tasks; task++) {
        shape.before.push_back(predecessors(name, task, random));
        shape.microseconds.push_back(!uneven ? 0 : random() % 8 ? 2 : 50);
      }
      shapes.push_back(shape);
    }
  }
  return shapes;
}

// Adds the shape's tasks and edges, and gives each task to `set` with its number.
template <class Set> void add_shape(tfcap_graph *graph, const Shape &shape, Set set) {
  for (int task = 0; task < int(shape.before.size()); task++) {
    tfcap_task *added = tfcap_add(graph, nullptr);
    set(added, task);
    for (int other : shape.before[task]) check(tfcap_precede(tfcap_get_task(graph, other), added));
  }
}

// Round-robin on `width` streams with redundant waits pruned, and a whole recapture for each update.
// Unlike Taskflow, it keeps its streams and events from one capture to the next.
class Baseline {
public:
  std::vector<std::function<void(cudaStream_t)>> work;

  Baseline(const Shape &shape, int width)
      : shape(shape), width(width), streams(width), events(shape.before.size() + width) {
    for (cudaStream_t &stream : streams)
      CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  }

  ~Baseline() {
    cudaGraphExecDestroy(exec);
    for (cudaEvent_t event : events)
      if (event) cudaEventDestroy(event);
    for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  }

  void prepare() {
    cudaGraph_t graph = capture();
    cudaGraphExecUpdateResultInfo info;
    CUDA(exec ? cudaGraphExecUpdate(exec, graph, &info) : cudaGraphInstantiate(&exec, graph));
    CUDA(cudaGraphDestroy(graph));
  }

  void run(cudaStream_t stream) { CUDA(cudaGraphLaunch(exec, stream)); }

protected:
  const Shape &shape;

private:
  const int width;
  std::vector<cudaStream_t> streams;
  std::vector<cudaEvent_t> events;
  cudaGraphExec_t exec = nullptr;

  cudaEvent_t record(size_t index, int stream) {
    if (!events[index]) CUDA(cudaEventCreateWithFlags(&events[index], cudaEventDisableTiming));
    CUDA(cudaEventRecord(events[index], streams[stream]));
    return events[index];
  }

  cudaGraph_t capture() {
    const int n = int(work.size());
    std::vector<int> level(n), lane(n), place(n), dealt(n), order(n), awaited(n);
    for (int task = 0; task < n; task++) {
      for (int other : shape.before[task]) level[task] = std::max(level[task], level[other] + 1);
      lane[task] = dealt[level[task]]++ % width;
      for (int other : shape.before[task]) awaited[other] |= lane[other] != lane[task];
      order[task] = task;
    }
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return level[a] < level[b]; });

    cudaGraph_t graph;
    std::vector<std::vector<int>> waited(width, std::vector<int>(width));
    CUDA(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeThreadLocal));
    cudaEvent_t fork = record(n, 0);
    for (int s = 1; s < width; s++) CUDA(cudaStreamWaitEvent(streams[s], fork));
    for (int i = 0; i < n; i++) {
      int task = order[i], own = lane[task];
      for (int other : shape.before[task]) {
        if (lane[other] == own || waited[own][lane[other]] > place[other]) continue;
        waited[own][lane[other]] = place[other] + 1;
        CUDA(cudaStreamWaitEvent(streams[own], events[other]));
      }
      work[task](streams[own]);
      place[task] = i;
      if (awaited[task]) record(task, own);
    }
    for (int s = 1; s < width; s++) CUDA(cudaStreamWaitEvent(streams[0], record(n + s, s)));
    CUDA(cudaStreamEndCapture(streams[0], &graph));
    return graph;
  }
};
