/* Updates give the right result, by the cheapest step. */
#include "graph/tasks.h"
#include "support/heap.h"

static void set_unary(tfcap_task *task, tfcap_function *function, int *cell, unsigned blocks) {
  tfcap_arg arg = TFCAP_ARG(int *, cell, cell);
  assert_ok(tfcap_kernel(
      task, &(tfcap_launch){sizeof(tfcap_launch), function, {blocks}, {1}, 0, &arg, 1}));
}

static void takes_the_cheapest_step(tfcap_device *device) {
  int *cell = shared_ints(device, 1);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *a = tfcap_add(graph, "a"), *b = tfcap_add(graph, "b"), *c = tfcap_add(graph, "c");
  set_step(a, device, cell, 0, 1);
  set_step(b, device, cell, 10, 2);
  set_step(c, device, cell, 10, 3);
  assert_ok(tfcap_precede(a, b));
  assert_ok(tfcap_precede(b, c));
  run_and_wait(graph);
  assert_ok(tfcap_precede(a, b));
  run_and_wait(graph);
  assert_steps(graph, 0, 0, 0, 1);

  set_step(b, device, cell, 10, 9);
  set_step(b, device, cell, 10, 7);
  run_and_wait(graph);
  g_assert_cmpint(*cell, ==, 173);
  assert_steps(graph, 1, 0, 0, 1);

  assert_ok(tfcap_noop(c));
  run_and_wait(graph);
  g_assert_cmpint(*cell, ==, 17);
  assert_steps(graph, 2, 0, 0, 1);

  /* The new edge is implied, so the executable keeps its shape; `c` has to come back to life. */
  assert_ok(tfcap_precede(a, c));
  set_step(c, device, cell, 10, 4);
  run_and_wait(graph);
  g_assert_cmpint(*cell, ==, 174);
  assert_steps(graph, 2, 0, 1, 1);

  set_unary(c, test_kernel(device, "negate"), cell, 1);
  run_and_wait(graph);
  g_assert_cmpint(*cell, ==, -17);
  assert_steps(graph, 3, 0, 1, 1);

  assert_ok(tfcap_host(c, increment, cell));
  run_and_wait(graph);
  g_assert_cmpint(*cell, ==, 18);
  assert_steps(graph, 3, 0, 1, 2);
}

/* The two schedules have the same shape: the first puts task 0 before task 2, and the second task
 * 1. */
static void a_mirrored_schedule_keeps_tasks_apart(tfcap_device *device) {
  int *cells = shared_ints(device, 3);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  for (int i = 0; i < 3; i++) set_step(tfcap_add(graph, NULL), device, cells + i, 1, 1);
  assert_ok(tfcap_set_optimizer(graph, TFCAP_OPTIMIZER_AUTO, 2));
  run_and_wait(graph);
  assert_ok(tfcap_precede(tfcap_get_task(graph, 1), tfcap_get_task(graph, 2)));
  run_and_wait(graph);
  set_step(tfcap_get_task(graph, 0), device, cells, 1, 10);
  run_and_wait(graph);
  g_assert_cmpmem(cells, 3 * sizeof(int), ((int[]){12, 3, 3}), 3 * sizeof(int));
}

static void sizes_come_and_go(tfcap_device *device) {
  static const size_t sizes[] = {0, 1, 0, 40 << 20, 1, 0, 0, 4097, 40 << 20};
  const size_t room = (40 << 20) + 1;
  unsigned char *host = test_alloc(device, TFCAP_MEMORY_PINNED, room);
  unsigned char *memory = test_alloc(device, TFCAP_MEMORY_DEVICE, room);
  int *blocks = shared_ints(device, 1);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *fill = tfcap_add(graph, "fill"), *copy = tfcap_add(graph, "copy");
  tfcap_task *kernel = tfcap_add(graph, "kernel");
  assert_ok(tfcap_precede(fill, copy));
  for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
    memset(host, 0, room);
    *blocks = 0;
    assert_ok(tfcap_memset(fill, memory, (int)i + 1, sizes[i]));
    assert_ok(tfcap_memcpy(copy, host, memory, sizes[i]));
    set_unary(kernel, test_kernel(device, "count"), blocks, (unsigned)MIN(sizes[i], 5000));
    run_and_wait(graph);
    g_assert_cmpint(host[sizes[i]], ==, 0);
    g_assert_cmpint(*blocks, ==, MIN(sizes[i], 5000));
    if (sizes[i]) g_assert_true(host[0] == i + 1 && memcmp(host, host + 1, sizes[i] - 1) == 0);
  }
}

static void emptied_tasks_keep_the_order(tfcap_device *device) {
  int *cell = shared_ints(device, 3), *spare = test_alloc(device, TFCAP_MEMORY_DEVICE, 8);
  for (int kind = 0; kind < 6; kind++) {
    g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
    for (int i = 0; i < 9; i++) {
      tfcap_task *task = tfcap_add(graph, NULL);
      set_step(task, device, cell, 10, i + 1);
      if (i > 0) assert_ok(tfcap_precede(tfcap_get_task(graph, i - 1), task));
    }
    tfcap_task *middle = tfcap_get_task(graph, 4);
    if (kind == 1) assert_ok(tfcap_memset(middle, spare, 0, 4));
    if (kind > 1)
      assert_ok(
          TFCAP_COPY(middle, kind & 1 ? spare : cell + 1, kind > 3 ? spare + 1 : cell + 2, 1));
    assert_ok(tfcap_prepare(graph));
    assert_ok(tfcap_noop(middle));
    for (int round = 0; round < 20; round++) {
      *cell = 0;
      run_and_wait(graph);
      g_assert_cmpint(*cell, ==, 12346789);
    }
  }
}

static void copies_change_their_kinds_of_memory(tfcap_device *device) {
  int pageable[2] = {0};
  int *places[] = {pageable, shared_ints(device, 2), test_alloc(device, TFCAP_MEMORY_DEVICE, 8)};
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *task = tfcap_add(graph, "copy");
  for (int pair = 1; pair <= 18; pair++) {
    int *from = places[pair % 3], *to = places[pair / 3 % 3] + 1, copied = 0;
    copy_now(device, from, &pair, sizeof pair);
    assert_ok(TFCAP_COPY(task, to, from, 1));
    run_and_wait(graph);
    copy_now(device, &copied, to, sizeof copied);
    g_assert_cmpint(copied, ==, pair);
  }
}

static void leaves_launches_in_flight_alone(tfcap_device *device) {
  int *cell = shared_ints(device, 1), released = 0;
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *wait = tfcap_add(graph, "gate"), *step = tfcap_add(graph, "step");
  gate *held = set_gate(wait);
  assert_ok(tfcap_precede(wait, step));
  for (int digit = 1; digit <= 2; digit++) {
    set_step(step, device, cell, 10, digit);
    assert_ok(tfcap_own(step, &released, increment));
    assert_ok(tfcap_run(graph, NULL));
  }
  g_assert_cmpint(released, ==, 0);
  gate_open(held);
  /* A new executable on another stream still comes after the old one's launches. */
  tfcap_task *last = tfcap_add(graph, "last");
  tfcap_stream stream = NULL;
  set_step(last, device, cell, 10, 3);
  assert_ok(tfcap_precede(step, last));
  assert_ok(tfcap_graph_stream(graph, &stream));
  assert_ok(tfcap_run(graph, stream));
  assert_ok(tfcap_wait(graph));
  g_assert_cmpint(*cell, ==, 1223);
  g_assert_cmpint(released, ==, 1);
  tfcap_clear(graph);
  g_assert_cmpint(released, ==, 2);
}

static void keeps_replaced_modules_for_their_launches(tfcap_device *device) {
  int *cell = shared_ints(device, 1);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *task = tfcap_add(graph, "digit");
  for (int digit = 1; digit <= 3; digit++) {
    g_autofree char *text =
        g_strdup_printf("__global__ void k(int *c) { *c = *c * 10 + %d; }", digit);
    tfcap_source source = {sizeof source, text, .kernels = (const char *[]){"k", NULL}};
    g_autoptr(tfcap_module) module = NULL;
    tfcap_function *function = NULL;
    assert_ok(tfcap_compile(device, &source, &module));
    assert_ok(tfcap_module_function(module, "k", &function));
    set_unary(task, function, cell, 1);
    g_clear_pointer(&module, tfcap_module_unref);
    assert_ok(tfcap_run(graph, NULL));
  }
  assert_ok(tfcap_noop(task));
  run_and_wait(graph);
  run_and_wait(graph);
  g_assert_cmpint(*cell, ==, 123);
}

static void copies_its_arguments(tfcap_device *device) {
  int *cell = shared_ints(device, 1), *target = cell, factor = 0, term = 5;
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_arg args[] = {{sizeof *args, .value = &target, sizeof target},
                      {sizeof *args, .value = &factor, sizeof factor},
                      {sizeof *args, .value = &term, sizeof term}};
  tfcap_launch launch = {sizeof launch, test_kernel(device, "step"), {1}, {1}, 0, args, 3};
  assert_ok(tfcap_kernel(tfcap_add(graph, NULL), &launch));
  target = NULL, term = 6;
  memset(args, 0xff, sizeof args);
  memset(&launch, 0xff, sizeof launch);
  run_and_wait(graph);
  g_assert_cmpint(*cell, ==, 5);
}

/* A chain grows, and its tasks change kind, at random; a model on the host says what it gives. */
static void mixes_with_changes_of_topology(tfcap_device *device) {
  enum { MOST = 24 };
  typedef struct {
    int factor, term;
  } effect;
  int *cell = shared_ints(device, 1);
  int *seven = test_alloc(device, TFCAP_MEMORY_DEVICE, sizeof *seven);
  copy_now(device, seven, &(int){7}, sizeof *seven);
  effect model[MOST] = {{0}};
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  for (int round = 0; round < 1500; round++) {
    size_t count = tfcap_num_tasks(graph), index = g_rand_int(random) % MAX(count, 1);
    if (count == 0 || g_rand_int(random) % 20 == 0) {
      if (count == MOST) tfcap_clear(graph);
      index = count % MOST;
      tfcap_task *added = tfcap_add(graph, NULL);
      if (index > 0) assert_ok(tfcap_precede(tfcap_get_task(graph, index - 1), added));
    }
    tfcap_task *task = tfcap_get_task(graph, index);
    switch (g_rand_int(random) % 12) {
    case 0:
      assert_ok(tfcap_noop(task));
      model[index] = (effect){1, 0};
      break;
    case 1:
      assert_ok(tfcap_host(task, increment, cell));
      model[index] = (effect){1, 1};
      break;
    case 2:
      assert_ok(tfcap_memset(task, cell, 0, 4));
      model[index] = (effect){0, 0};
      break;
    case 3:
      assert_ok(TFCAP_COPY(task, cell, seven, 1));
      model[index] = (effect){0, 7};
      break;
    default: model[index] = (effect){-1, round}; set_step(task, device, cell, -1, round);
    }
    if (index > 1 && round % 9 == 0) assert_ok(tfcap_precede(tfcap_get_task(graph, 0), task));
    if (round % 31 == 0)
      assert_ok(tfcap_set_optimizer(graph, round % 2 ? TFCAP_OPTIMIZER_EXACT : 0, 0));
    if (g_rand_boolean(random)) continue;
    int expected = *cell = 1;
    for (size_t i = 0; i < tfcap_num_tasks(graph); i++)
      expected = expected * model[i].factor + model[i].term;
    run_and_wait(graph);
    g_assert_cmpint(*cell, ==, expected);
  }
  tfcap_counters counters = counters_of(graph);
  g_assert_true(counters.node_updates && counters.exec_updates && counters.instantiations);
}

static void holds_no_memory_for_past_updates(tfcap_device *device) {
  enum { UPDATES = 100000, WARM = 5000 };
  int *cell = shared_ints(device, 1), released = 0;
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *task = tfcap_add(graph, NULL);
  size_t warm = 0;
  for (int i = 0; i < UPDATES; i++) {
    set_step(task, device, cell, 1, i % 3);
    assert_ok(tfcap_own(task, &released, increment));
    assert_ok(tfcap_run(graph, NULL));
    if (i % 500 == 499) assert_ok(tfcap_wait(graph));
    if (i == WARM - 1) warm = heap_in_use();
  }
  g_assert_cmpint(*cell, ==, UPDATES - 1);
  g_assert_cmpint(released, ==, UPDATES - 1);
  g_assert_cmpuint(heap_in_use(), <, warm + (size_t)8 * UPDATES);
  assert_steps(graph, UPDATES - 1, 0, 0, 1);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("takes-the-cheapest-step", takes_the_cheapest_step);
  add_test("a-mirrored-schedule-keeps-tasks-apart", a_mirrored_schedule_keeps_tasks_apart);
  add_test("sizes-come-and-go", sizes_come_and_go);
  add_test("emptied-tasks-keep-the-order", emptied_tasks_keep_the_order);
  add_test("copies-change-their-kinds-of-memory", copies_change_their_kinds_of_memory);
  add_test("leaves-launches-in-flight-alone", leaves_launches_in_flight_alone);
  add_test("keeps-replaced-modules", keeps_replaced_modules_for_their_launches);
  add_test("copies-its-arguments", copies_its_arguments);
  add_test("mixes-with-changes-of-topology", mixes_with_changes_of_topology);
  add_test("holds-no-memory-for-past-updates", holds_no_memory_for_past_updates);
  return g_test_run();
}
