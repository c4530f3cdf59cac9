/* Callbacks whose work goes to one of CUDA's default streams. */
#include "device/device.h"
#include "graph/tasks.h"

#include <cuda_runtime_api.h>

typedef struct {
  tfcap_function *step;
  int *cell;
  cudaStream_t target;
  /* `heeds`: the callback uses the stream that it is given. `idles`: it launches nothing. */
  bool heeds, idles;
} work;

static int add_one(tfcap_stream stream, void *data) {
  work *self = data;
  int one = 1;
  void *args[] = {&self->cell, &one, &one};
  const dim3 single = {1, 1, 1};
  return !self->idles && cudaLaunchKernel(self->step->handle, single, single, args, 0,
                                          self->heeds ? stream : self->target) != cudaSuccess;
}

static void the_task_is_named(tfcap_device *device) {
  const cudaStream_t targets[] = {NULL, cudaStreamLegacy, cudaStreamPerThread};
  for (size_t i = 0; i < 2 * G_N_ELEMENTS(targets); i++) {
    const bool as_update = i % 2;
    work job = {test_kernel(device, "step"), shared_ints(device, 1), targets[i / 2], as_update};
    g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
    tfcap_task *first = tfcap_add(graph, NULL), *task = tfcap_add(graph, "library");
    set_step(first, device, job.cell, 0, 10);
    assert_ok(tfcap_precede(first, task));
    assert_ok(tfcap_on(task, add_one, &job));
    if (as_update) run_and_wait(graph);
    job.heeds = false;
    assert_ok(tfcap_on(task, add_one, &job));
    assert_fails(tfcap_run(graph, NULL), TFCAP_ERROR_CALLBACK, "task 'library': *default stream*");
    g_assert_cmpint(cudaDeviceSynchronize(), ==, cudaSuccess);
    job.heeds = true;
    assert_ok(tfcap_on(task, add_one, &job));
    run_and_wait(graph);
    g_assert_cmpint(*job.cell, ==, 11);
  }
}

typedef struct {
  work job;
  int stops; /* Atomic. */
} neighbour;

static void *use_the_default_stream(void *data) {
  neighbour *self = data;
  int launches = 0;
  for (; !g_atomic_int_get(&self->stops); launches++) {
    g_assert_cmpint(add_one(NULL, &self->job), ==, 0);
    g_assert_cmpint(cudaStreamSynchronize(NULL), ==, cudaSuccess);
    g_usleep((gulong)launches % 100);
  }
  g_assert_cmpint(*self->job.cell, ==, launches);
  return NULL;
}

static void other_threads_are_neither_blamed_nor_broken(tfcap_device *device) {
  neighbour other = {{test_kernel(device, "step"), shared_ints(device, 1)}};
  work job = {other.job.step, shared_ints(device, 1), .heeds = true};
  GThread *thread = g_thread_new(NULL, use_the_default_stream, &other);
  for (int i = 0; i < 1000; i++) {
    g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
    job.idles = i % 2;
    assert_ok(tfcap_on(tfcap_add(graph, NULL), add_one, &job));
    run_and_wait(graph);
  }
  g_atomic_int_set(&other.stops, true);
  g_thread_join(thread);
  g_assert_cmpint(*job.cell, ==, 500);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_gpu_test("the-task-is-named", the_task_is_named);
  add_gpu_test("other-threads-are-neither-blamed-nor-broken",
               other_threads_are_neither_blamed_nor_broken);
  return g_test_run();
}
