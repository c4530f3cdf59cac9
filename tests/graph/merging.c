/* Which tasks share a launch under the auto optimizer, and what updating them costs. */
#include "graph/tasks.h"

static void add_small_steps(tfcap_graph *graph, int *cells, int count, tfcap_task *after) {
  for (int i = 0; i < count; i++) {
    tfcap_task *task = tfcap_add(graph, NULL);
    set_small_step(task, &cells[i], 1, i);
    if (after) assert_ok(tfcap_precede(after, task));
  }
}

static void only_auto_merges(tfcap_device *device) {
  enum { TASKS = 40 };
  static const tfcap_optimizer all[] = {TFCAP_OPTIMIZER_AUTO, TFCAP_OPTIMIZER_EXACT,
                                        TFCAP_OPTIMIZER_ROUND_ROBIN, TFCAP_OPTIMIZER_SEQUENTIAL};
  int *cells = shared_ints(device, TASKS);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  add_small_steps(graph, cells, TASKS, NULL);
  for (int round = 0; round < (int)G_N_ELEMENTS(all); round++) {
    assert_ok(tfcap_set_optimizer(graph, all[round], 0));
    run_and_wait(graph);
    g_assert_cmpuint(count_in_native(graph, "kernel"), ==, round ? TASKS : 1);
    g_assert_cmpuint(count_in_native(graph, "kernel of 40 merged tasks"), ==, round == 0);
    for (int i = 0; i < TASKS; i++) g_assert_cmpint(cells[i], ==, (gint64)i * (round + 1));
  }
}

static void kernels_and_large_tasks_stay_alone(tfcap_device *device) {
  enum { EACH = 8, LARGE = 100000 };
  int *cells = shared_ints(device, (size_t)EACH * (LARGE + 1));
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  for (size_t i = 0; i < EACH; i++) {
    set_step(tfcap_add(graph, NULL), device, &cells[i], 1, 1);
    assert_ok(tfcap_for_each(tfcap_add(graph, NULL), "int", cells + EACH + i * LARGE, LARGE,
                             PLAIN_BODY("x++;")));
  }
  run_and_wait(graph);
  g_assert_cmpuint(count_in_native(graph, "kernel\""), ==, EACH + EACH);
  for (int i = 0; i < EACH * (LARGE + 1); i++) g_assert_cmpint(cells[i], ==, 1);
}

static void bodies_that_depend_on_their_launch_stay_alone(tfcap_device *device) {
  enum { TASKS = 4 };
  g_autofree char *include = g_strdup_printf(
      "#include \"%s\"", test_file("place.h", "__device__ int place() { return blockIdx.x; }"));
  const struct {
    const char *text, *type, *declarations;
  } cases[] = {{"*cell = gridDim.x + blockIdx.x;", "int *"},
               {"const int *__restrict__ from = cell; *cell = *from | 1;", "int *"},
               {"*cell |= 1;", "int *__restrict__"},
               {"*cell = place() + 1;", "int *", include}};
  for (size_t round = 0; round < G_N_ELEMENTS(cases); round++) {
    int *cells = shared_ints(device, TASKS);
    g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
    for (int *cell = cells; cell < cells + TASKS; cell++) {
      const tfcap_arg arg = {sizeof arg, cases[round].type, "cell", &cell, sizeof cell};
      const tfcap_body body = {sizeof body, cases[round].text, &arg, 1, cases[round].declarations};
      assert_ok(tfcap_single_task(tfcap_add(graph, NULL), &body));
    }
    run_and_wait(graph);
    g_assert_cmpuint(count_in_native(graph, "merged"), ==, 0);
    for (int i = 0; i < TASKS; i++) g_assert_cmpint(cells[i], ==, 1);
  }
}

static void no_task_gets_a_slow_one_to_wait_for(tfcap_device *device) {
  int *cells = shared_ints(device, 19);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *first = tfcap_add(graph, "first"), *last = tfcap_add(graph, "last");
  set_step(first, device, &cells[18], 1, 1);
  add_small_steps(graph, cells, 5, NULL);
  add_small_steps(graph, cells + 5, 6, first);
  add_small_steps(graph, cells + 11, 7, NULL);
  for (size_t i = 1; i <= 7; i++)
    assert_ok(tfcap_precede(tfcap_get_task(graph, tfcap_num_tasks(graph) - i), last));
  g_assert_cmpuint(count_in_native(graph, "of 5 merged"), ==, 1);
  g_assert_cmpuint(count_in_native(graph, "of 6 merged"), ==, 1);
  g_assert_cmpuint(count_in_native(graph, "of 7 merged"), ==, 1);
  g_assert_cmpuint(count_in_native(graph, "->"), ==, 2);
}

static void a_long_chain_keeps_its_order(tfcap_device *device) {
  enum { TASKS = 1000 };
  int *cell = shared_ints(device, 1), expected = 0;
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  for (int i = 0; i < TASKS; i++) set_small_step(append_task(graph, NULL), cell, -1, i * i);
  for (int round = 0; round < 3; round++) {
    run_and_wait(graph);
    for (int i = 0; i < TASKS; i++) expected = i * i - expected;
    g_assert_cmpint(*cell, ==, expected);
  }
  g_assert_cmpuint(count_in_native(graph, "kernel"), <=, 8);
}

/* Each task of the grid reads, backwards, what two tasks of the level before have written. */
static void run_grid_of_tasks(tfcap_device *device, int count) {
  enum { WIDTH = 4, LEVELS = 12 };
  const size_t bytes = sizeof(int) * WIDTH * (LEVELS + 1) * (size_t)count;
  int(*rows)[count] = test_alloc(device, TFCAP_MEMORY_DEVICE, bytes);
  g_autofree int *expected = g_malloc0(bytes), *got = g_malloc(bytes);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  for (size_t t = 0; t < (size_t)WIDTH * LEVELS; t++) {
    const size_t other = t - t % WIDTH + (t + 1) % WIDTH;
    tfcap_task *task = tfcap_add(graph, NULL);
    assert_ok(tfcap_for_each_index(
        task, 0, count, 1,
        BODY("out[i] += (a[last - i] + b[i] + i) % 1009;", TFCAP_ARG(int, last, count - 1),
             TFCAP_ARG(int *, out, rows[t + WIDTH]), TFCAP_ARG(int *, a, rows[t]),
             TFCAP_ARG(int *, b, rows[other]))));
    if (t < WIDTH) continue;
    assert_ok(tfcap_precede(tfcap_get_task(graph, t - WIDTH), task));
    assert_ok(tfcap_precede(tfcap_get_task(graph, other - WIDTH), task));
  }
  g_assert_cmpuint(count_in_native(graph, "of 48 merged"), ==, 1);
  for (int round = rounds(device, 5, 200); round > 0; round--) {
    assert_ok(tfcap_run(graph, NULL));
    for (int t = 0; t < WIDTH * LEVELS; t++)
      for (int i = 0, other = t - t % WIDTH + (t + 1) % WIDTH; i < count; i++)
        expected[(t + WIDTH) * count + i] +=
            (expected[t * count + count - 1 - i] + expected[other * count + i] + i) % 1009;
  }
  assert_ok(tfcap_wait(graph));
  copy_now(device, got, rows, bytes);
  g_assert_cmpmem(got, bytes, expected, bytes);
}

/* On a GPU, the first count fits into one wide block, and the second takes several usual ones. */
static void ranged_tasks_wait_for_each_other(tfcap_device *device) {
  run_grid_of_tasks(device, 1000);
  run_grid_of_tasks(device, 2500);
}

/* A member that grows past one block changes the blocks of all the others. */
static void a_chain_keeps_its_order_as_a_member_grows(tfcap_device *device) {
  enum { TASKS = 12, GROWN = 5, USUAL = 200, ROOM = 300001 };
  static const int counts[] = {USUAL, 1024, 1025, ROOM, 0, 33};
  int *cells = shared_ints(device, ROOM);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  for (int t = 0; t < TASKS; t++) append_task(graph, NULL);
  for (size_t round = 0; round < G_N_ELEMENTS(counts); round++) {
    memset(cells, 0, ROOM * sizeof *cells);
    for (int t = 0; t < TASKS; t++)
      assert_ok(tfcap_for_each(tfcap_get_task(graph, (size_t)t), "int", cells + TASKS - t,
                               (uint64_t)MIN(t == GROWN ? counts[round] : USUAL, ROOM - TASKS),
                               BODY("x = 2 * x + t;", TFCAP_ARG(int, t, t))));
    run_and_wait(graph);
    for (int i = 0; i < ROOM; i++) {
      int expected = 0;
      for (int t = MAX(TASKS - i, 0); t < TASKS; t++)
        if (i - (TASKS - t) < MIN(t == GROWN ? counts[round] : USUAL, ROOM - TASKS))
          expected = 2 * expected + t;
      g_assert_cmpint(cells[i], ==, expected);
    }
  }
  g_assert_cmpuint(counters_of(graph).instantiations, ==, 1);
}

static void updating_a_member_sets_one_node(tfcap_device *device) {
  enum { TASKS = 8, ROOM = 40000 };
  static const uint64_t counts[] = {ROOM, 0, 1, 700};
  int *cells = shared_ints(device, (size_t)TASKS * ROOM);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  for (size_t t = 0; t < TASKS; t++)
    assert_ok(
        tfcap_for_each(tfcap_add(graph, NULL), "int", cells + t * ROOM, 10, PLAIN_BODY("x++;")));
  run_and_wait(graph);
  tfcap_task *changed = tfcap_get_task(graph, 0);
  for (size_t round = 0; round < 2 * G_N_ELEMENTS(counts); round++) {
    const bool is_on = round % 2;
    memset(cells, 0, sizeof(int) * TASKS * ROOM);
    assert_ok(is_on ? TFCAP_OK
                    : tfcap_for_each(changed, "int", cells, counts[round / 2], PLAIN_BODY("x++;")));
    assert_ok(tfcap_enable(changed, is_on));
    run_and_wait(graph);
    for (size_t i = 0; i < (size_t)TASKS * ROOM; i++)
      g_assert_cmpint(cells[i], ==, i < ROOM ? is_on && i < counts[round / 2] : i % ROOM < 10);
    g_assert_cmpuint(count_in_native(graph, "0 (off), 1, "), ==, !is_on);
    assert_steps(graph, round + 1, 0, 0, 1);
  }
}

static void launches_in_flight_keep_their_arguments(tfcap_device *device) {
  int *cells = shared_ints(device, 4);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *first = tfcap_add(graph, NULL);
  gate *held = set_gate(first);
  add_small_steps(graph, cells, 4, first);
  for (int digit = 1; digit <= 3; digit++) {
    set_small_step(tfcap_get_task(graph, 1), cells, 10, digit);
    assert_ok(tfcap_run(graph, NULL));
  }
  gate_open(held);
  assert_ok(tfcap_wait(graph));
  g_assert_cmpint(*cells, ==, 123);
}

static void a_member_with_new_work_leaves_once(tfcap_device *device) {
  int *cells = shared_ints(device, 6);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  add_small_steps(graph, cells, 6, NULL);
  run_and_wait(graph);
  for (int digit = 1; digit <= 4; digit++) {
    if (digit % 2)
      set_step(tfcap_get_task(graph, 0), device, cells, 10, digit);
    else
      set_small_step(tfcap_get_task(graph, 0), cells, 10, digit);
    run_and_wait(graph);
  }
  g_assert_cmpint(cells[0], ==, 1234);
  g_assert_cmpint(cells[5], ==, 25);
  assert_steps(graph, 3, 0, 0, 2);
  g_assert_cmpuint(count_in_native(graph, "of 5 merged"), ==, 1);
}

/* On a GPU that has programmatic edges, these tasks are linked by them. */
static void a_chain_of_large_tasks_keeps_its_order(tfcap_device *device) {
  enum { TASKS = 9, COUNT = 200000 };
  int *arrays[] = {test_alloc(device, TFCAP_MEMORY_DEVICE, COUNT * sizeof(int)),
                   test_alloc(device, TFCAP_MEMORY_DEVICE, COUNT * sizeof(int))};
  g_autofree int *got = g_new(int, COUNT);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  assert_ok(tfcap_memset(tfcap_add(graph, NULL), arrays[0], 0, COUNT * sizeof(int)));
  for (int t = 0; t < TASKS; t++)
    assert_ok(tfcap_for_each_index(append_task(graph, NULL), 0, COUNT, 1,
                                   BODY("out[i] = in[199999 - i] + 1;",
                                        TFCAP_ARG(int *, in, arrays[t % 2]),
                                        TFCAP_ARG(int *, out, arrays[1 - t % 2]))));
  for (int round = 0; round < 4; round++) {
    for (size_t t = 4; t <= 5; t++) assert_ok(tfcap_enable(tfcap_get_task(graph, t), round % 2));
    run_and_wait(graph);
    copy_now(device, got, arrays[1], COUNT * sizeof(int));
    for (int i = 0; i < COUNT; i++) g_assert_cmpint(got[i], ==, round % 2 ? TASKS : TASKS - 2);
  }
  g_assert_cmpuint(counters_of(graph).instantiations, ==, 1);
}

/* The node before all tasks and the one after them must not disturb updates, of a task or of the
 * whole graph. */
static void a_large_wide_graph_gets_one_start_and_one_end(tfcap_device *device) {
  enum { TASKS = 200 };
  int *cells = shared_ints(device, TASKS);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device), empty = tfcap_graph_new(device);
  for (int i = 0; i < 2; i++) assert_ok(tfcap_compose(tfcap_add(graph, NULL), empty));
  for (int i = 0; i < TASKS; i++) set_step(tfcap_add(graph, NULL), device, &cells[i], 10, 1);
  for (size_t i = 0; i < 2; i++)
    assert_ok(tfcap_precede(tfcap_get_task(graph, i), tfcap_get_task(graph, 2)));
  run_and_wait(graph);
  g_assert_cmpuint(count_in_native(graph, "\"start\"") + count_in_native(graph, "\"end\""), ==, 2);
  set_step(tfcap_get_task(graph, 2), device, cells, 10, 2);
  run_and_wait(graph);
  assert_ok(tfcap_remove(tfcap_add(graph, NULL)));
  run_and_wait(graph);
  assert_steps(graph, 1, 0, 1, 1);
  assert_ok(tfcap_set_optimizer(graph, TFCAP_OPTIMIZER_EXACT, 0));
  run_and_wait(graph);
  g_assert_cmpuint(count_in_native(graph, "\"start\"") + count_in_native(graph, "\"end\""), ==, 0);
  for (int i = 0; i < TASKS; i++) g_assert_cmpint(cells[i], ==, i ? 1111 : 1222);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("only-auto-merges", only_auto_merges);
  add_test("kernels-and-large-tasks-stay-alone", kernels_and_large_tasks_stay_alone);
  add_test("bodies-that-depend-on-their-launch-stay-alone",
           bodies_that_depend_on_their_launch_stay_alone);
  add_test("no-task-gets-a-slow-one-to-wait-for", no_task_gets_a_slow_one_to_wait_for);
  add_test("a-long-chain-keeps-its-order", a_long_chain_keeps_its_order);
  add_test("ranged-tasks-wait-for-each-other", ranged_tasks_wait_for_each_other);
  add_test("a-chain-keeps-its-order-as-a-member-grows", a_chain_keeps_its_order_as_a_member_grows);
  add_test("updating-a-member-sets-one-node", updating_a_member_sets_one_node);
  add_test("launches-in-flight-keep-their-arguments", launches_in_flight_keep_their_arguments);
  add_test("a-member-with-new-work-leaves-once", a_member_with_new_work_leaves_once);
  add_test("a-chain-of-large-tasks-keeps-its-order", a_chain_of_large_tasks_keeps_its_order);
  add_test("a-large-wide-graph-gets-one-start-and-one-end",
           a_large_wide_graph_gets_one_start_and_one_end);
  return g_test_run();
}
