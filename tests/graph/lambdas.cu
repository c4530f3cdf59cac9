// <tfcap/tfcap.cuh>, and cuBLAS under capture.
#include "support/check.h"

#include <cublas_v2.h>
#include <tfcap/tfcap.cuh>

#include <memory>
#include <stdexcept>

// More elements than their launch has threads, so that each thread takes several at once.
constexpr int wide_count = 270003;

struct Backwards {
  int *at;
  __device__ int &operator[](size_t i) const { return at[-ptrdiff_t(i)]; }
  ptrdiff_t operator-(Backwards other) const { return other.at - at; }
};

static void ranged_lambdas(tfcap_device *device) {
  const int n = wide_count;
  int *a = pinned<int>(device, n), *b = pinned<int>(device, n);
  float *c = pinned<float>(device, n);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *t[5];
  for (int i = 0; i < 5; i++) t[i] = tfcap_add(graph, "t");
  for (int i = 1; i < 5; i++) assert_ok(tfcap_precede(t[i - 1], t[i]));
  for (int gain = 2; gain <= 3; gain++) {
    const int *readonly = a;
    assert_ok(tfcap::for_each_index(t[0], n - 1, -1, -1, [=] __device__(int i) { a[i] = i; }));
    assert_ok(tfcap::for_each(t[1], a, a + n, [=] __host__ __device__(int &x) { x *= gain; }));
    assert_ok(tfcap::transform(t[2], Backwards{a + n - 1}, Backwards{a - 1}, b,
                               [] __device__(int x) { return x + 1; }));
    assert_ok(tfcap::transform(t[3], readonly, readonly + n, b, c,
                               [] __device__(int x, int y) { return x - 0.5f * y; }));
    assert_ok(tfcap::single_task(t[4], [=] __device__() { c[0] += 1000; }));
    run_and_wait(graph);
    for (int i = 0; i < n; i++)
      g_assert_cmpfloat(c[i], ==, gain * i - 0.5 * (gain * (n - 1 - i) + 1) + (i ? 0 : 1000));
  }
  g_assert_cmpuint(counters_of(graph).node_updates, ==, 5);
  g_assert_cmpuint(counters_of(graph).instantiations, ==, 1);
  assert_fails(tfcap::for_each_index(t[0], 0, 5, 0, [] __device__(int) {}), TFCAP_ERROR_INVALID,
               "task 't': steps of 0*");
  assert_fails(tfcap::for_each(t[0], a + 1, a, [] __device__(int) {}), TFCAP_ERROR_INVALID,
               "task 't': *");
}

static void references_are_to_the_elements_themselves(tfcap_device *device) {
  const int n = wide_count;
  int *x = pinned<int>(device, n), *y = pinned<int>(device, n);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *task = tfcap_add(graph, NULL);
  assert_ok(
      tfcap::transform(task, x, x + n, y, [x] __device__(const int &v) { return int(&v - x); }));
  run_and_wait(graph);
  assert_ok(tfcap::transform(task, x, x + n, y, y,
                             [] __device__(int &a, const int &b) { return a = b + 1, -b; }));
  run_and_wait(graph);
  for (int i = 0; i < n; i++) g_assert_true(x[i] == i + 1 && y[i] == -i);
}

struct Tagged {
  int value, tag;
  __device__ void operator=(int given) { value = given; }
};

static void results_are_assigned_to_the_elements_themselves(tfcap_device *device) {
  const int n = wide_count;
  int *x = pinned<int>(device, n);
  Tagged *out = pinned<Tagged>(device, n);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  for (int i = 0; i < n; i++) out[i].tag = x[i] = i;
  assert_ok(
      tfcap::transform(tfcap_add(graph, NULL), x, x + n, out, [] __device__(int v) { return -v; }));
  run_and_wait(graph);
  for (int i = 0; i < n; i++) g_assert_true(out[i].value == -i && out[i].tag == i);
}

static tfcap_status set_digit(tfcap_task *task, long long *number, char digit) {
  return tfcap::single_task(task, [=] __device__() { *number = *number * 10 + digit; });
}

static long long launch_natively(cudaGraph_t native, long long *number, size_t expected_nodes) {
  cudaGraphExec_t exec = nullptr;
  size_t nodes = 0;
  *number = 0;
  g_assert_true(!cudaGraphGetNodes(native, nullptr, &nodes) &&
                !cudaGraphInstantiate(&exec, native) && !cudaGraphLaunch(exec, nullptr) &&
                !cudaDeviceSynchronize() && !cudaGraphExecDestroy(exec));
  g_assert_cmpuint(nodes, ==, expected_nodes);
  return *number;
}

static void merged_lambdas_show_in_the_native_graph(tfcap_device *device) {
  long long *number = pinned<long long>(device, 1);
  cudaGraph_t native = nullptr;
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  for (char i = 0; i < 6; i++) {
    assert_ok(set_digit(tfcap_add(graph, NULL), number, i + 1));
    if (i) assert_ok(tfcap_precede(tfcap_get_task(graph, i - 1), tfcap_get_task(graph, i)));
  }
  run_and_wait(graph);
  g_assert_cmpint(*number, ==, 123456);
  assert_ok(set_digit(tfcap_get_task(graph, 1), number, 9));
  assert_ok(tfcap_enable(tfcap_get_task(graph, 3), false));
  assert_ok(tfcap_native_graph(graph, &native));
  g_assert_cmpint(launch_natively(native, number, 1), ==, 19356);
  g_assert_cmpuint(counters_of(graph).instantiations, ==, 1);
  assert_ok(tfcap_capture(graph, &native));
  g_assert_cmpint(launch_natively(native, number, 6), ==, 19356);
  g_assert_cmpint(cudaGraphDestroy(native), ==, cudaSuccess);
}

static void a_lambda_needs_a_gpu(tfcap_device *device) {
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  assert_fails(set_digit(tfcap_add(graph, "t"), nullptr, 1), TFCAP_ERROR_UNSUPPORTED,
               "task 't': *lambda*");
}

__global__ void through_shared(double *out, double value, size_t last) {
  extern __shared__ double held[];
  held[last] = value;
  __syncthreads();
  *out = held[last];
}

static void typed_kernels(tfcap_device *device) {
  double *out = pinned<double>(device, 2);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *task = tfcap_add(graph, "k"), *copy = tfcap_add(graph, "copy");
  assert_ok(tfcap::copy(copy, out + 1, out, 1));
  assert_ok(tfcap_precede(task, copy));
  assert_ok(tfcap::kernel(task, 1, 1, 60000, through_shared, out, 7, 7499));
  run_and_wait(graph);
  assert_ok(tfcap::kernel(task, dim3(1, 0), 1, 8, through_shared, out, 8, 0));
  run_and_wait(graph);
  g_assert_cmpfloat(out[1], ==, 7);
  assert_fails(tfcap::kernel(task, 1, 1, 1 << 20, through_shared, out, 7, 0), TFCAP_ERROR_INVALID,
               "task 'k': *shared memory*");

  g_assert_cmpint(tfcap::single_task(cudaStreamPerThread, [=] __device__() { *out = 9; }), ==,
                  cudaSuccess);
  g_assert_cmpint(cudaStreamSynchronize(cudaStreamPerThread), ==, cudaSuccess);
  g_assert_cmpfloat(*out, ==, 9);
}

static void callables(tfcap_device *device) {
  double *out = pinned<double>(device, 1);
  auto seen = std::make_shared<double>(0);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *on = tfcap_add(graph, "on"), *host = tfcap_add(graph, "host");
  assert_ok(tfcap_precede(on, host));
  assert_ok(tfcap::host(host, [=] { *seen = *out; }));
  assert_ok(tfcap::on(on, [](cudaStream_t) { throw std::runtime_error("no handle"); }));
  assert_fails(tfcap_run(graph, NULL), TFCAP_ERROR_CALLBACK, "task 'on': *no handle*");
  assert_ok(tfcap::on(on, [=](cudaStream_t s) { through_shared<<<1, 5000, 8, s>>>(out, 1, 0); }));
  assert_fails(tfcap_run(graph, NULL), TFCAP_ERROR_CALLBACK, "task 'on': *");
  for (int value = 1; value <= 2; value++) {
    assert_ok(
        tfcap::on(on, [=](cudaStream_t s) { through_shared<<<1, 1, 8, s>>>(out, value, 0); }));
    run_and_wait(graph);
    g_assert_cmpfloat(*seen, ==, value);
  }
  g_assert_cmpuint(counters_of(graph).recaptures, ==, 1);
  tfcap_clear(graph);
  g_assert_cmpint(seen.use_count(), ==, 1);
}

static void callbacks_in_a_loop(tfcap_device *device) {
  int *left = pinned<int>(device, 1);
  double *out = pinned<double>(device, 1);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device), body = tfcap_graph_new(device);
  tfcap_task *on = tfcap_add(body, "on");
  assert_ok(tfcap::single_task(tfcap_add(body, NULL), [=] __device__() { --*left; }));
  assert_ok(tfcap_while(tfcap_add(graph, "loop"), left, body));
  assert_ok(tfcap::on(on, [](cudaStream_t s) {
    void *memory = nullptr;
    return cudaMallocAsync(&memory, 8, s) || cudaFreeAsync(memory, s);
  }));
  g_assert_cmpint(tfcap_run(graph, NULL), !=, TFCAP_OK);
  assert_matches(tfcap_last_error(), "task 'loop': task 'on': *");
  assert_ok(tfcap::on(on, [=](cudaStream_t s) { through_shared<<<1, 1, 8, s>>>(out, 5, 0); }));
  *left = 3;
  run_and_wait(graph);
  g_assert_true(*left == 0 && *out == 5);
}

// With every element of `a` at 1, each of `c` is alpha * n.
static tfcap_status set_square(tfcap_task *task, cublasHandle_t handle, int n, float alpha,
                               const float *a, float *c) {
  return tfcap::on(task, [=](cudaStream_t stream) {
    const float zero = 0;
    cublasSetStream(handle, stream);
    return cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &alpha, a, n, a, n, &zero, c, n);
  });
}

static void two_graphs_share_a_cublas_handle(tfcap_device *device) {
  const int most = 512;
  float *a = pinned<float>(device, most * most), *c = pinned<float>(device, most * most);
  for (int i = 0; i < most * most; i++) a[i] = 1;
  cublasHandle_t handle = nullptr;
  g_assert_cmpint(cublasCreate(&handle), ==, CUBLAS_STATUS_SUCCESS);
  tfcap_graph *kept = tfcap_graph_new(device), *freed = tfcap_graph_new(device);
  tfcap_task *task = tfcap_add(kept, "gemm");
  assert_ok(set_square(task, handle, 64, 1, a, c));
  run_and_wait(kept);
  assert_ok(set_square(tfcap_add(freed, "gemm"), handle, 64, 2, a, c));
  run_and_wait(freed);
  g_assert_cmpfloat(c[0], ==, 128);
  tfcap_graph_free(freed);
  run_and_wait(kept);
  g_assert_cmpfloat(c[0], ==, 64);
  float alpha = 3;
  for (int n : {64, 64, most, 7}) {
    assert_ok(set_square(task, handle, n, ++alpha, a, c));
    run_and_wait(kept);
    g_assert_cmpfloat(c[n * n - 1], ==, alpha * n);
  }
  tfcap_graph_free(kept);
  g_assert_cmpint(cublasDestroy(handle), ==, CUBLAS_STATUS_SUCCESS);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_gpu_test("ranged-lambdas", ranged_lambdas);
  add_gpu_test("references-are-to-the-elements-themselves",
               references_are_to_the_elements_themselves);
  add_gpu_test("results-are-assigned-to-the-elements-themselves",
               results_are_assigned_to_the_elements_themselves);
  add_gpu_test("merged-lambdas-show-in-the-native-graph", merged_lambdas_show_in_the_native_graph);
  add_cpu_test("a-lambda-needs-a-gpu", a_lambda_needs_a_gpu);
  add_gpu_test("callbacks-in-a-loop", callbacks_in_a_loop);
  add_gpu_test("typed-kernels", typed_kernels);
  add_gpu_test("callables", callables);
  add_gpu_test("two-graphs-share-a-cublas-handle", two_graphs_share_a_cublas_handle);
  return g_test_run();
}
