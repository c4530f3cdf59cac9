/* Stream callbacks, and tfcap beside other users of CUDA. */
#include "device/cuda/driver.h"
#include "graph/tasks.h"
#include "support/heap.h"

#include <cuda_runtime_api.h>

#define assert_cuda(call) g_assert_cmpint(call, ==, cudaSuccess)

/* What a callback does: `*cell = *cell * 10 + digit`, `repeats` times. */
typedef struct {
  tfcap_function *step;
  int *cell;
  int digit, repeats, calls;
  tfcap_stream stream;
} digits;

static int append_digits(tfcap_stream stream, void *data) {
  digits *self = data;
  int factor = 10;
  void *args[] = {&self->cell, &factor, &self->digit};
  dim3 one = {1, 1, 1};
  self->calls++;
  self->stream = stream;
  for (int i = 0; i < self->repeats; i++)
    if (cudaLaunchKernel(self->step->handle, one, one, args, 0, stream) != cudaSuccess) return 1;
  return 0;
}

static digits digits_for(tfcap_device *device, int *cell, int digit) {
  return (digits){test_kernel(device, "step"), cell, digit, 1};
}

static void recaptures_one_task(tfcap_device *device) {
  int *cell = shared_ints(device, 1);
  digits first = digits_for(device, cell, 1), second = digits_for(device, cell, 2);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *a = tfcap_add(graph, "a"), *b = tfcap_add(graph, "b"), *c = tfcap_add(graph, "c");
  second.repeats = 2;
  assert_ok(tfcap_on(a, append_digits, &first));
  assert_ok(tfcap_on(b, append_digits, &second));
  set_step(c, device, cell, 10, 3);
  assert_ok(tfcap_precede(a, b));
  assert_ok(tfcap_precede(b, c));
  g_assert_cmpint(result_of(graph, cell), ==, 1223);

  second.digit = 5;
  assert_ok(tfcap_on(b, append_digits, &second));
  g_assert_cmpint(result_of(graph, cell), ==, 1553);
  g_assert_cmpint(first.calls, ==, 1);
  assert_steps(graph, 0, 1, 0, 1);

  set_step(a, device, cell, 10, 4);
  g_assert_cmpint(result_of(graph, cell), ==, 4553);
  assert_steps(graph, 0, 1, 1, 1);

  second.digit = 6;
  assert_ok(tfcap_on(b, append_digits, &second));
  g_assert_cmpint(result_of(graph, cell), ==, 4663);
  assert_steps(graph, 0, 2, 1, 1);

  second.repeats = 0;
  assert_ok(tfcap_on(b, append_digits, &second));
  g_assert_cmpint(result_of(graph, cell), ==, 43);
  assert_steps(graph, 0, 2, 1, 2);
}

typedef struct {
  cudaStream_t side;
  cudaEvent_t fork, join;
  unsigned char *memory, *host;
  int value;
  bool allocates;
} forked;

static void count_call(void *calls) { ++*(unsigned char *)calls; }

static int fill_on_two_streams(tfcap_stream stream, void *data) {
  forked *self = data;
  unsigned char *memory = self->memory;
  if (self->allocates) assert_cuda(cudaMallocAsync((void **)&memory, 2, stream));
  assert_cuda(cudaEventRecord(self->fork, stream));
  assert_cuda(cudaStreamWaitEvent(self->side, self->fork, 0));
  assert_cuda(cudaMemsetAsync(memory, self->value, 1, stream));
  assert_cuda(cudaMemsetAsync(memory + 1, self->value + 1, 1, self->side));
  assert_cuda(cudaMemcpyAsync(self->host, memory, 1, cudaMemcpyDeviceToHost, stream));
  assert_cuda(cudaMemcpyAsync(self->host + 1, memory + 1, 1, cudaMemcpyDeviceToHost, self->side));
  assert_cuda(cudaLaunchHostFunc(self->side, count_call, self->host + 1));
  assert_cuda(cudaEventRecord(self->join, self->side));
  assert_cuda(cudaStreamWaitEvent(stream, self->join, 0));
  if (self->allocates) assert_cuda(cudaFreeAsync(memory, stream));
  return 0;
}

static void takes_forks_and_allocations(tfcap_device *device) {
  forked work = {.memory = test_alloc(device, TFCAP_MEMORY_DEVICE, 2),
                 .host = test_alloc(device, TFCAP_MEMORY_PINNED, 4)};
  assert_cuda(cudaStreamCreateWithFlags(&work.side, cudaStreamNonBlocking));
  assert_cuda(cudaEventCreate(&work.fork));
  assert_cuda(cudaEventCreate(&work.join));
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *task = tfcap_add(graph, "fork"), *after = tfcap_add(graph, "after");
  assert_ok(tfcap_memcpy(after, work.host + 2, work.host, 2));
  assert_ok(tfcap_precede(task, after));
  for (work.value = 10; work.value < 50; work.value += 10) {
    work.allocates = work.value > 20;
    assert_ok(tfcap_on(task, fill_on_two_streams, &work));
    run_and_wait(graph);
    g_assert_cmpint(work.host[2], ==, work.value);
    g_assert_cmpint(work.host[3], ==, work.value + 2);
  }
  g_assert_cmpuint(counters_of(graph).recaptures, ==, 1);
  assert_cuda(cudaEventDestroy(work.fork));
  assert_cuda(cudaEventDestroy(work.join));
  assert_cuda(cudaStreamDestroy(work.side));
}

static void branches_get_their_own_streams(tfcap_device *device) {
  int *cells = shared_ints(device, 2);
  digits left = digits_for(device, cells, 1), right = digits_for(device, cells + 1, 2);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  assert_ok(tfcap_on(tfcap_add(graph, NULL), append_digits, &left));
  assert_ok(tfcap_on(tfcap_add(graph, NULL), append_digits, &right));
  run_and_wait(graph);
  g_assert_true(cells[0] == 1 && cells[1] == 2 && left.stream != right.stream);
}

static int return_seven(tfcap_stream stream G_GNUC_UNUSED, void *data G_GNUC_UNUSED) { return 7; }

/* Synchronizes as long as `*times` is above zero. */
static int synchronize(tfcap_stream stream, void *times) {
  if ((*(int *)times)-- > 0) (void)cudaStreamSynchronize(stream);
  return 0;
}

static int fork_and_leave(tfcap_stream stream, void *data) {
  forked *self = data;
  assert_cuda(cudaEventRecord(self->fork, stream));
  assert_cuda(cudaStreamWaitEvent(self->side, self->fork, 0));
  return cudaMemsetAsync(self->memory, 0, 1, self->side);
}

static void names_the_callback_that_leaves_a_fork(tfcap_device *device) {
  forked work = {.memory = test_alloc(device, TFCAP_MEMORY_DEVICE, 1)};
  digits good = digits_for(device, shared_ints(device, 1), 1);
  assert_cuda(cudaStreamCreateWithFlags(&work.side, cudaStreamNonBlocking));
  assert_cuda(cudaEventCreate(&work.fork));
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *task = tfcap_add(graph, "fork");
  assert_ok(tfcap_on(task, fork_and_leave, &work));
  assert_ok(tfcap_on(tfcap_add(graph, "good"), append_digits, &good));
  assert_fails(tfcap_run(graph, NULL), TFCAP_ERROR_CALLBACK, "task 'fork': *did not join*");
  assert_ok(tfcap_noop(task));
  g_assert_cmpint(result_of(graph, good.cell), ==, 1);
  assert_cuda(cudaEventDestroy(work.fork));
  assert_cuda(cudaStreamDestroy(work.side));
}

static void survives_bad_callbacks(tfcap_device *device) {
  int *cell = shared_ints(device, 1), always = 1000, twice = 2;
  digits good = digits_for(device, cell, 2);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *first = tfcap_add(graph, NULL), *task = tfcap_add(graph, "library");
  set_step(first, device, cell, 10, 1);
  assert_ok(tfcap_precede(first, task));
  /* The first round fails in the graph's first capture, and the second in an update. */
  for (int round = 0; round < 2; round++) {
    assert_ok(tfcap_on(task, return_seven, NULL));
    assert_fails(tfcap_run(graph, NULL), TFCAP_ERROR_CALLBACK, "task 'library': *returned 7");
    assert_ok(tfcap_on(task, synchronize, &always));
    assert_fails(tfcap_run(graph, NULL), TFCAP_ERROR_CALLBACK, "task 'library': *synchronize*");
    assert_cuda(cudaPeekAtLastError());
    assert_ok(tfcap_on(task, append_digits, &good));
    g_assert_cmpint(result_of(graph, cell), ==, 12);
  }
  assert_ok(tfcap_on(task, synchronize, &twice));
  g_assert_cmpint(result_of(graph, cell), ==, 1);
}

static void broken_captures_leak_nothing(tfcap_device *device) {
  int always = G_MAXINT, *cell = shared_ints(device, 1);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  for (int i = 0; i < 100; i++) set_step(tfcap_add(graph, NULL), device, cell, 1, 1);
  assert_ok(tfcap_on(tfcap_add(graph, NULL), synchronize, &always));
  size_t warm = 0;
  for (int i = 0; i < 100; i++) {
    assert_fails(tfcap_prepare(graph), TFCAP_ERROR_CALLBACK, "*");
    if (i == 10) warm = heap_in_use();
  }
  g_assert_cmpuint(heap_in_use(), <, warm + (1 << 20));
}

static void holds_no_memory_for_past_recaptures(tfcap_device *device) {
  const int updates = rounds(device, 2000, 100000);
  digits work = digits_for(device, shared_ints(device, 1), 0);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *task = tfcap_add(graph, NULL);
  size_t warm = 0;
  for (int i = 0; i <= updates; i++) {
    assert_ok(tfcap_on(task, append_digits, &work));
    assert_ok(tfcap_run(graph, NULL));
    if (i % 500 == 0) assert_ok(tfcap_wait(graph));
    if (i == 1000) warm = heap_in_use();
  }
  g_assert_cmpuint(heap_in_use(), <, warm + (1 << 20));
  assert_steps(graph, 0, updates, 0, 1);
}

static void refuses_a_capturing_stream(tfcap_device *device) {
  int *cell = shared_ints(device, 1);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  cudaStream_t stream = NULL;
  cudaGraph_t captured = NULL;
  set_step(tfcap_add(graph, NULL), device, cell, 1, 1);
  assert_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  assert_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  assert_fails(tfcap_run(graph, stream), TFCAP_ERROR_INVALID, "*being captured*");
  test_alloc(device, TFCAP_MEMORY_DEVICE, 1 << 20);
  assert_cuda(cudaStreamEndCapture(stream, &captured));
  assert_ok(tfcap_run(graph, stream));
  assert_cuda(cudaStreamSynchronize(stream));
  g_assert_cmpint(*cell, ==, 1);
  assert_cuda(cudaGraphDestroy(captured));
  assert_cuda(cudaStreamDestroy(stream));
}

static void launch_copy_of(cudaGraph_t native) {
  cudaGraphExec_t exec = NULL;
  assert_cuda(cudaGraphInstantiate(&exec, native, 0));
  assert_cuda(cudaGraphLaunch(exec, NULL));
  assert_cuda(cudaStreamSynchronize(NULL));
  assert_cuda(cudaGraphExecDestroy(exec));
}

static void hands_out_native_objects(tfcap_device *device) {
  int *cell = shared_ints(device, 1);
  digits work = digits_for(device, cell, 1);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *on = tfcap_add(graph, NULL), *step = tfcap_add(graph, NULL);
  cudaGraph_t own = NULL, lent = NULL;
  cudaGraphExec_t exec = NULL;
  assert_ok(tfcap_on(on, append_digits, &work));
  set_step(step, device, cell, 10, 2);
  assert_ok(tfcap_precede(on, step));
  assert_ok(tfcap_capture(graph, &own));
  assert_ok(tfcap_prepare(graph));
  work.digit = 3;
  assert_ok(tfcap_on(on, append_digits, &work));
  set_step(step, device, cell, 10, 4);
  assert_ok(tfcap_native_graph(graph, &lent));
  assert_ok(tfcap_native_executable(graph, &exec));
  launch_copy_of(own);
  launch_copy_of(lent);
  assert_cuda(cudaGraphLaunch(exec, NULL));
  assert_cuda(cudaStreamSynchronize(NULL));
  g_assert_cmpint(*cell, ==, 123434);
  assert_cuda(cudaGraphDestroy(own));
}

/* Each task is a memset whose value is its index, so a node tells which task it is. */
static uint32_t task_of(cudaGraphNode_t node) {
  struct cudaMemsetParams params;
  assert_cuda(cudaGraphMemsetNodeGetParams(node, &params));
  return params.value;
}

/* Auto may put a kernel before all tasks and another after them. */
static bool is_task(cudaGraphNode_t node) {
  enum cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
  assert_cuda(cudaGraphNodeGetType(node, &type));
  return type == cudaGraphNodeTypeMemset;
}

static void check_native_edges(cudaGraph_t native, const schedule *plan) {
  cudaGraphNode_t nodes[64 + 2], deps[64];
  uint64_t found[64] = {0};
  size_t count = G_N_ELEMENTS(nodes), tasks = 0;
  assert_cuda(cudaGraphGetNodes(native, nodes, &count));
  for (size_t i = 0; i < count; i++) {
    size_t num_deps = G_N_ELEMENTS(deps);
    if (!is_task(nodes[i])) continue;
    tasks++;
    g_assert_cmpint(cu.GraphNodeGetDependencies(nodes[i], deps, NULL, &num_deps), ==, CUDA_SUCCESS);
    for (size_t d = 0; d < num_deps; d++)
      if (is_task(deps[d])) found[task_of(nodes[i])] |= UINT64_C(1) << task_of(deps[d]);
  }
  g_assert_cmpuint(tasks, ==, plan->num_tasks);
  g_assert_cmpuint(count, <=, tasks + 2);
  for (uint32_t i = 0; i < plan->num_tasks; i++) {
    uint64_t wanted = 0;
    for (uint32_t e = plan->first_dep[i]; e < plan->first_dep[i + 1]; e++)
      wanted |= UINT64_C(1) << plan->deps[e];
    g_assert_cmphex(found[plan->order[i]], ==, wanted);
  }
}

static int fill_with_index(tfcap_stream stream, void *byte) {
  return cudaMemsetAsync(byte, (int)((uintptr_t)byte % 256), 1, stream);
}

static void native_edges_match_the_schedule(tfcap_device *device) {
  static const tfcap_optimizer optimizers[] = {TFCAP_OPTIMIZER_AUTO, TFCAP_OPTIMIZER_SEQUENTIAL,
                                               TFCAP_OPTIMIZER_ROUND_ROBIN, TFCAP_OPTIMIZER_EXACT};
  char *memory = test_alloc(device, TFCAP_MEMORY_DEVICE, 64);
  for (int seed = 0; seed < rounds(device, 100, 2000); seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint)seed);
    uint32_t count = 1 + g_rand_int(random) % 64, streams = g_rand_int(random) % 9, culprit = 0;
    g_autoptr(GArray) edges = random_edges(random, count);
    g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
    g_auto(schedule) plan = {0};
    const edge *all = (edge *)edges->data;
    cudaGraph_t native = NULL;
    for (uint32_t i = 0; i < count; i++)
      assert_ok(g_rand_boolean(random)
                    ? tfcap_memset(tfcap_add(graph, NULL), memory + i, (int)i, 1)
                    : tfcap_on(tfcap_add(graph, NULL), fill_with_index, memory + i));
    for (guint e = 0; e < edges->len; e++)
      assert_ok(
          tfcap_precede(tfcap_get_task(graph, all[e].from), tfcap_get_task(graph, all[e].to)));
    assert_ok(
        tfcap_set_optimizer(graph, optimizers[(size_t)seed % G_N_ELEMENTS(optimizers)], streams));
    assert_ok(tfcap_native_graph(graph, &native));
    assert_ok(schedule_make(optimizers[(size_t)seed % G_N_ELEMENTS(optimizers)], streams, count,
                            all, edges->len, &plan, &culprit));
    check_native_edges(native, &plan);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_gpu_test("recaptures-one-task", recaptures_one_task);
  add_gpu_test("takes-forks-and-allocations", takes_forks_and_allocations);
  add_gpu_test("branches-get-their-own-streams", branches_get_their_own_streams);
  add_gpu_test("names-the-callback-that-leaves-a-fork", names_the_callback_that_leaves_a_fork);
  add_gpu_test("survives-bad-callbacks", survives_bad_callbacks);
  add_gpu_test("broken-captures-leak-nothing", broken_captures_leak_nothing);
  add_gpu_test("holds-no-memory-for-past-recaptures", holds_no_memory_for_past_recaptures);
  add_gpu_test("refuses-a-capturing-stream", refuses_a_capturing_stream);
  add_gpu_test("hands-out-native-objects", hands_out_native_objects);
  add_gpu_test("native-edges-match-the-schedule", native_edges_match_the_schedule);
  return g_test_run();
}
