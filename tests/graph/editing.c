/* Switching tasks off, and taking tasks and edges away. */
#include "graph/tasks.h"

static void switching_never_instantiates(tfcap_device *device) {
  enum { KINDS = 4 };
  int *cells = shared_ints(device, KINDS + 1), *one = &cells[KINDS];
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  set_step(append_task(graph, "kernel"), device, &cells[0], 1, 1);
  assert_ok(tfcap_memcpy(append_task(graph, "copy"), &cells[1], one, sizeof *one));
  assert_ok(tfcap_memset(append_task(graph, "memset"), &cells[2], 1, 1));
  assert_ok(tfcap_host(append_task(graph, "host"), increment, &cells[3]));
  *one = 1;
  /* The first run has them all off. */
  for (unsigned round = 0; round < 2U << KINDS; round++) {
    memset(cells, 0, KINDS * sizeof *cells);
    for (size_t k = 0; k < KINDS; k++)
      assert_ok(tfcap_enable(tfcap_get_task(graph, k), round >> k & 1));
    run_and_wait(graph);
    for (size_t k = 0; k < KINDS; k++) {
      g_assert_cmpint(cells[k], ==, round >> k & 1);
      g_assert_cmpint(tfcap_task_is_enabled(tfcap_get_task(graph, k)), ==, round >> k & 1);
    }
  }
  g_assert_cmpuint(counters_of(graph).instantiations, ==, 1);
  g_assert_cmpuint(counters_of(graph).exec_updates, ==, 0);
}

static void a_task_that_is_off_still_orders_its_neighbours(tfcap_device *device) {
  int *cells = shared_ints(device, 2);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  gate *held = set_gate(append_task(graph, NULL));
  set_step(append_task(graph, NULL), device, cells, 10, 1);
  set_step(append_task(graph, NULL), device, cells, 10, 9);
  assert_ok(tfcap_memset(append_task(graph, NULL), cells, 0, sizeof *cells));
  assert_ok(tfcap_memcpy(append_task(graph, NULL), cells, cells + 1, sizeof *cells));
  set_step(append_task(graph, NULL), device, cells, 10, 2);
  for (size_t i = 2; i <= 4; i++) assert_ok(tfcap_enable(tfcap_get_task(graph, i), false));
  assert_ok(tfcap_run(graph, NULL));
  g_usleep(20000);
  gate_open(held);
  assert_ok(tfcap_wait(graph));
  g_assert_cmpint(*cells, ==, 12);
  g_assert_cmpuint(count_in_native(graph, "disabled"), ==, 3);
}

static void a_setter_leaves_a_task_off(tfcap_device *device) {
  int *cell = shared_ints(device, 1);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *task = tfcap_add(graph, NULL);
  set_step(task, device, cell, 10, 1);
  run_and_wait(graph);
  assert_ok(tfcap_enable(task, false));
  set_step(task, device, cell, 10, 2);
  run_and_wait(graph);
  assert_ok(tfcap_enable(task, true));
  run_and_wait(graph);
  g_assert_cmpint(*cell, ==, 12);
}

static void a_removed_task_stays_in_launches_in_flight(tfcap_device *device) {
  int *cells = shared_ints(device, 2), *released = cells + 1;
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *first = append_task(graph, NULL), *removed = append_task(graph, NULL),
             *last = append_task(graph, NULL);
  gate *held = set_gate(first);
  set_small_step(removed, cells, 10, 1);
  assert_ok(tfcap_own(removed, released, increment));
  set_step(last, device, cells, 10, 2);
  assert_ok(tfcap_run(graph, NULL));
  assert_ok(tfcap_remove(removed));
  g_assert_true(tfcap_num_tasks(graph) == 2 && tfcap_get_task(graph, 1) == last);
  g_assert_cmpuint(tfcap_task_predecessors(last, NULL, 0) + tfcap_task_successors(first, NULL, 0),
                   ==, 0);
  g_assert_cmpint(*released, ==, 0);
  gate_open(held);
  run_and_wait(graph);
  g_assert_cmpint(*cells, ==, 122);
  g_assert_cmpint(*released, ==, 1);

  assert_ok(tfcap_remove(first));
  assert_ok(tfcap_remove(last));
  run_and_wait(graph);
  g_assert_cmpint(*cells, ==, 122);
  g_assert_cmpuint(count_in_native(graph, "label"), ==, 0);
}

static void unlinking_mends_a_cycle(tfcap_device *device) {
  int *cell = shared_ints(device, 1);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *a = append_task(graph, "a"), *b = append_task(graph, "b");
  set_step(a, device, cell, 10, 1);
  set_step(b, device, cell, 10, 2);
  run_and_wait(graph);
  assert_fails(tfcap_unlink(b, a), TFCAP_ERROR_INVALID, "task 'b': it has no edge to task 'a'");
  assert_ok(tfcap_precede(b, a));
  assert_fails(tfcap_run(graph, NULL), TFCAP_ERROR_INVALID, "task '?': it is on a cycle");
  assert_ok(tfcap_unlink(a, b));
  run_and_wait(graph);
  g_assert_cmpint(*cell, ==, 1221);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("switching-never-instantiates", switching_never_instantiates);
  add_test("a-task-that-is-off-still-orders-its-neighbours",
           a_task_that_is_off_still_orders_its_neighbours);
  add_test("a-setter-leaves-a-task-off", a_setter_leaves_a_task_off);
  add_test("a-removed-task-stays-in-launches-in-flight",
           a_removed_task_stays_in_launches_in_flight);
  add_test("unlinking-mends-a-cycle", unlinking_mends_a_cycle);
  return g_test_run();
}
