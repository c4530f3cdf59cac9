// The bandwidth of ranged tasks on arrays of 1 GiB, as a percentage of a device-to-device copy's.
#include "timing.hpp"

#include <tfcap/tfcap.cuh>

constexpr size_t bytes = size_t(1) << 30, n = bytes / sizeof(float);

// `arrays` counts each one that is read and each one that is written.
template <class Run> static double bandwidth(int arrays, Run run) {
  Samples samples;
  for (int i = 0; i < 15; i++) samples.time([&] { run(), cudaStreamSynchronize(nullptr); });
  return arrays * double(bytes) / samples.median();
}

int main() {
  tfcap_device *device;
  float *x, *y, *z;
  check(tfcap_device_open(TFCAP_BACKEND_CUDA, 0, &device));
  for (float **array : {&x, &y, &z})
    check(tfcap_alloc(device, TFCAP_MEMORY_DEVICE, bytes, (void **)array));
  tfcap_graph *graph = tfcap_graph_new(device);
  tfcap_task *task = tfcap_add(graph, "timed");
  check(tfcap::for_each_index(task, 0u, unsigned(n), 1, [=] __device__(unsigned i) {
    x[i] = y[i] = float(i * 2654435761u);
  }));
  check(tfcap_run(graph, nullptr));
  double copy = bandwidth(2, [&] { cudaMemcpyAsync(z, x, bytes, cudaMemcpyDeviceToDevice); });
  std::printf("%s: a copy moves %.2f TB/s\n", tfcap_device_name(device), copy / 1e6);

  bool met = true;
  auto share = [&](int arrays) {
    return 100 * bandwidth(arrays, [&] { check(tfcap_run(graph, nullptr)); }) / copy;
  };
  auto row = [&](const char *name, int arrays, tfcap_status set) {
    check(set);
    met &= report(name, share(arrays), 85);
  };
  tfcap_arg args[] = {{sizeof(tfcap_arg), "float *", "a", &x, sizeof x},
                      {sizeof(tfcap_arg), "float *", "b", &y, sizeof y}};
  tfcap_body body;
  auto text = [&](const char *statements) {
    return &(body = {sizeof body, statements, args, 2, nullptr});
  };
  row("for_each, float", 2, tfcap_for_each(task, "float", x, n, text("x += 1;")));
  row("for_each, uint8_t", 2, tfcap_for_each(task, "uint8_t", z, bytes, text("x += 1;")));
  row("for_each_index, saxpy", 3, tfcap_for_each_index(task, 0, n, 1, text("b[i] += 2 * a[i];")));
  row("for_each_index, one array to another", 2,
      tfcap_for_each_index(task, 0, n, 1, text("b[i] = 2 * a[i];")));
  row("for_each_index, backwards", 2,
      tfcap_for_each_index(task, n - 1, -1, -1, text("b[i] = 2 * a[i];")));
  row("transform, float", 2,
      tfcap_transform(task, "float", z, "float", x, n, text("return 2 * x;")));
  row("transform, float, unaligned", 2,
      tfcap_transform(task, "float", z + 1, "float", x + 1, n - 1, text("return 2 * x;")));
  row("transform, uint8_t", 2,
      tfcap_transform(task, "uint8_t", z, "uint8_t", x, bytes, text("return x + 1;")));
  row("transform2, double", 3,
      tfcap_transform2(task, "double", z, "double", x, "double", y, n / 2, text("return x + y;")));
  row("lambda for_each", 2, tfcap::for_each(task, x, x + n, [] __device__(float &v) { v += 1; }));
  row("lambda for_each_index", 2,
      tfcap::for_each_index(task, size_t(0), n, 1, [=] __device__(size_t i) { y[i] = 2 * x[i]; }));
  row("lambda transform", 3,
      tfcap::transform(task, x, x + n, y, z, [] __device__(float a, float b) { return a + b; }));
  check(tfcap_for_each_index(task, 0, bytes, 1, text("((uint8_t *)b)[i] = ((uint8_t *)a)[i];")));
  std::printf("%-52s %8.2f\n", "for_each_index, a byte for each index", share(2));
  return !met;
}
