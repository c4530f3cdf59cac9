/* Contexts and threads: tfcap beside other users of CUDA, and after a fault. */
#include "device/cuda/driver.h"
#include "graph/tasks.h"

#include <cuda_runtime_api.h>

static void *driver_call(const char *name, unsigned version) {
  void *call = NULL;
  g_assert_cmpint(cudaGetDriverEntryPointByVersion(name, &call, version, cudaEnableDefault, NULL),
                  ==, cudaSuccess);
  return call;
}
#define DRIVER(name, version) ((PFN_##name##_v##version)driver_call(#name, version))

static CUcontext current_context(void) {
  CUcontext context = NULL;
  g_assert_cmpint(DRIVER(cuCtxGetCurrent, 4000)(&context), ==, CUDA_SUCCESS);
  return context;
}

static int fill_on_stream(tfcap_stream stream, void *cell) {
  return cudaMemsetAsync(cell, 0, sizeof(int), stream);
}

/* Builds, updates and runs a graph of its own, and checks the results. */
static void *use_a_graph(void *device) {
  CUcontext before = on_gpu(device) ? current_context() : NULL;
  int *cell = NULL;
  assert_ok(tfcap_alloc(device, TFCAP_MEMORY_PINNED, sizeof *cell, (void **)&cell));
  tfcap_graph *graph = tfcap_graph_new(device);
  tfcap_task *zero = tfcap_add(graph, "zero"), *add = tfcap_add(graph, "add");
  tfcap_stream stream = NULL;
  assert_ok(tfcap_precede(zero, add));
  assert_ok(tfcap_graph_stream(graph, &stream));
  for (int i = 0; i < 200; i++) {
    tfcap_arg arg = TFCAP_ARG(int, n, i);
    assert_ok(on_gpu(device) && i % 50 ? tfcap_on(zero, fill_on_stream, cell)
                                       : tfcap_memset(zero, cell, 0, sizeof *cell));
    assert_ok(
        tfcap_for_each(add, "int", cell, 1, &(tfcap_body){sizeof(tfcap_body), "x += n;", &arg, 1}));
    assert_ok(tfcap_run(graph, stream));
    assert_ok(tfcap_wait(graph));
    g_assert_cmpint(*cell, ==, i);
  }
  g_assert_cmpuint(counters_of(graph).node_updates, >, 150);
  tfcap_graph_free(graph);
  tfcap_free(device, TFCAP_MEMORY_PINNED, cell);
  if (on_gpu(device)) g_assert_true(current_context() == before);
  return NULL;
}

static void *use_the_default_stream(void *stop) {
  while (!g_atomic_int_get((int *)stop)) {
    void *memory = NULL;
    int value = 0;
    g_assert_cmpint(cudaMalloc(&memory, sizeof value), ==, cudaSuccess);
    g_assert_cmpint(cudaMemset(memory, 1, sizeof value), ==, cudaSuccess);
    g_assert_cmpint(cudaMemcpy(&value, memory, sizeof value, cudaMemcpyDeviceToHost), ==,
                    cudaSuccess);
    g_assert_cmpint(cudaFree(memory), ==, cudaSuccess);
    g_assert_cmphex(value, ==, 0x01010101);
  }
  return NULL;
}

static void works_on_many_threads(tfcap_device *device) {
  int stop = 0;
  GThread *other = on_gpu(device) ? g_thread_new(NULL, use_the_default_stream, &stop) : NULL,
          *workers[8];
  for (size_t i = 0; i < G_N_ELEMENTS(workers); i++)
    workers[i] = g_thread_new(NULL, use_a_graph, device);
  for (size_t i = 0; i < G_N_ELEMENTS(workers); i++) g_thread_join(workers[i]);
  g_atomic_int_set(&stop, 1);
  if (other) g_thread_join(other);
}

static void *read_with_the_other(void *arrived) {
  g_atomic_int_inc((int *)arrived);
  while (g_atomic_int_get((int *)arrived) < 2) continue;
  g_assert_nonnull(embedded_text("include/tfcap/ranges.cuh"));
  return NULL;
}

/* Only a process's first read can race, so each try is a new process. */
static void two_threads_make_the_first_call(void) {
  if (!g_test_subprocess()) {
    for (int i = 0; i < 50; i++) in_parent_of_subprocess();
    return;
  }
  int arrived = 0;
  GThread *other = g_thread_new(NULL, read_with_the_other, &arrived);
  read_with_the_other(&arrived);
  g_thread_join(other);
}

static void *run_once(void *graph) {
  run_and_wait(graph);
  return NULL;
}

static void a_graph_moves_between_threads(tfcap_device *device) {
  int *cell = shared_ints(device, 1);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *task = tfcap_add(graph, NULL);
  for (int digit = 1; digit <= 3; digit++) {
    set_step(task, device, cell, 10, digit);
    g_thread_join(g_thread_new(NULL, run_once, graph));
  }
  g_assert_cmpint(*cell, ==, 123);
}

static void destroy_context(void *slot) {
  g_assert_cmpint(DRIVER(cuCtxDestroy, 4000)(g_steal_pointer((CUcontext *)slot)), ==, CUDA_SUCCESS);
}

static void works_in_the_callers_context(tfcap_device *primary) {
  CUcontext context = NULL;
  tfcap_device *device = NULL;
  void *memory = NULL;
  g_assert_cmpint(DRIVER(cuCtxCreate, 12050)(&context, NULL, 0, 0), ==, CUDA_SUCCESS);
  assert_ok(tfcap_device_wrap(context, destroy_context, &context, &device));
  g_assert_true(tfcap_device_context(device) == context);
  use_a_graph(primary);
  cu.CtxPopCurrent(NULL);
  use_a_graph(device);

  assert_ok(tfcap_alloc(device, TFCAP_MEMORY_PINNED, 1, &memory));
  tfcap_device_unref(device);
  g_assert_nonnull(context);
  tfcap_free(device, TFCAP_MEMORY_PINNED, memory);
  g_assert_null(context);
}

static void a_fault_loses_the_device(tfcap_device *device) {
  if (in_parent_of_subprocess()) return;
  int released = 0;
  void *memory = NULL;
  tfcap_graph *graph = tfcap_graph_new(device);
  tfcap_task *task = tfcap_add(graph, NULL);
  assert_ok(tfcap_single_task(task, &(tfcap_body){sizeof(tfcap_body), "*(volatile int *)8 = 1;"}));
  assert_ok(tfcap_own(task, &released, increment));
  tfcap_status status = tfcap_run(graph, NULL);
  g_assert_true(status == TFCAP_OK || status == TFCAP_ERROR_DEVICE_LOST);
  assert_fails(tfcap_wait(graph), TFCAP_ERROR_DEVICE_LOST, "the GPU faulted*illegal*");
  assert_fails(tfcap_run(graph, NULL), TFCAP_ERROR_DEVICE_LOST, "*faulted*");
  assert_fails(tfcap_alloc(device, TFCAP_MEMORY_DEVICE, 1, &memory), TFCAP_ERROR_DEVICE_LOST,
               "*faulted*");
  tfcap_graph_free(graph);
  g_assert_cmpint(released, ==, 1);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/two-threads-make-the-first-call", two_threads_make_the_first_call);
  add_test("works-on-many-threads", works_on_many_threads);
  add_test("a-graph-moves-between-threads", a_graph_moves_between_threads);
  add_gpu_test("works-in-the-callers-context", works_in_the_callers_context);
  add_gpu_test("a-fault-loses-the-device", a_fault_loses_the_device);
  return g_test_run();
}
