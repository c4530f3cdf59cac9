#include "graph/tasks.h"

static const char source_text[] =
    "__global__ void step(int *cell, int factor, int term) { *cell = *cell * factor + term; }\n"
    "__global__ void negate(int *cell) { *cell = -*cell; }\n"
    "__global__ void stamp(int *clock, int *when) { *when = atomicAdd(clock, 1); }\n"
    "__global__ void count(int *cell) { atomicAdd(cell, 1); }\n";

static tfcap_module *module;

static void drop_module(void *unused G_GNUC_UNUSED) {
  g_clear_pointer(&module, tfcap_module_unref);
}

tfcap_function *test_kernel(tfcap_device *device, const char *name) {
  if (!module) {
    const char *kernels[] = {"step", "negate", "stamp", "count", NULL};
    tfcap_source source = {sizeof source, source_text, .kernels = kernels};
    assert_ok(tfcap_compile(device, &source, &module));
    g_test_queue_destroy(drop_module, NULL);
  }
  tfcap_function *function = NULL;
  assert_ok(tfcap_module_function(module, name, &function));
  return function;
}

void set_step(tfcap_task *task, tfcap_device *device, int *cell, int factor, int term) {
  tfcap_arg args[] = {TFCAP_ARG(int *, cell, cell), TFCAP_ARG(int, factor, factor),
                      TFCAP_ARG(int, term, term)};
  tfcap_launch launch = {sizeof launch, test_kernel(device, "step"), {1}, {1}, 0, args, 3};
  assert_ok(tfcap_kernel(task, &launch));
}

void set_small_step(tfcap_task *task, int *cell, int factor, int term) {
  assert_ok(
      tfcap_single_task(task, BODY("*cell = *cell * factor + term;", TFCAP_ARG(int *, cell, cell),
                                   TFCAP_ARG(int, factor, factor), TFCAP_ARG(int, term, term))));
}

void increment(void *cell) { g_atomic_int_inc((int *)cell); }

int result_of(tfcap_graph *graph, int *cell) {
  *cell = 0;
  run_and_wait(graph);
  return *cell;
}

tfcap_task *append_task(tfcap_graph *graph, const char *name) {
  tfcap_task *added = tfcap_add(graph, name);
  const size_t count = tfcap_num_tasks(graph);
  if (count > 1) assert_ok(tfcap_precede(tfcap_get_task(graph, count - 2), added));
  return added;
}

guint count_in_native(tfcap_graph *graph, const char *part) {
  char *dot = NULL;
  guint count = 0;
  assert_ok(tfcap_dump_native(graph, &dot));
  for (const char *at = strstr(dot, part); at; at = strstr(at + 1, part)) count++;
  tfcap_text_free(dot);
  return count;
}

int *shared_ints(tfcap_device *device, size_t count) {
  return test_alloc(device, TFCAP_MEMORY_PINNED, count * sizeof(int));
}

struct gate {
  int open;
};

static void wait_at_gate(void *data) {
  while (!g_atomic_int_get(&((gate *)data)->open)) g_usleep(100);
}

gate *set_gate(tfcap_task *task) {
  gate *self = g_new0(gate, 1);
  g_test_queue_free(self);
  assert_ok(tfcap_host(task, wait_at_gate, self));
  return self;
}

void gate_open(gate *self) { g_atomic_int_set(&self->open, 1); }

GArray *random_edges(GRand *random, uint32_t num_tasks) {
  GArray *edges = g_array_new(FALSE, FALSE, sizeof(edge));
  g_autofree uint32_t *label = g_new0(uint32_t, num_tasks);
  for (uint32_t i = 0; i < num_tasks; i++) {
    uint32_t other = g_rand_int(random) % (i + 1);
    label[i] = label[other];
    label[other] = i;
  }
  double density = g_rand_double(random) * g_rand_double(random) * g_rand_double(random);
  uint32_t reach = 1 + g_rand_int(random) % MAX(num_tasks, 1);
  for (uint32_t to = 0; to < num_tasks; to++)
    for (uint32_t from = to > reach ? to - reach : 0; from < to; from++)
      if (g_rand_double(random) < density)
        g_array_append_vals(edges, &(edge){label[from], label[to]}, 1);
  return edges;
}
