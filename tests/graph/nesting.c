/* Graphs as the work of tasks: compose, if and while. */
#include "graph/tasks.h"

/* Appends these digits to the cell, a task for each. */
static tfcap_graph *digits_new(tfcap_device *device, int *cell, const char *digits) {
  tfcap_graph *graph = tfcap_graph_new(device);
  for (; *digits; digits++) set_step(append_task(graph, NULL), device, cell, 10, *digits - '0');
  return graph;
}

static void changes_of_a_body_reach_all_its_uses(tfcap_device *device) {
  int *cell = shared_ints(device, 1);
  g_autoptr(tfcap_graph) body = digits_new(device, cell, "12"),
                         middle = digits_new(device, cell, "3"), outer = tfcap_graph_new(device);
  assert_ok(tfcap_compose(append_task(middle, NULL), body));
  assert_ok(tfcap_compose(append_task(outer, NULL), body));
  assert_ok(tfcap_compose(append_task(outer, NULL), middle));
  g_assert_cmpint(result_of(outer, cell), ==, 12312);

  set_step(tfcap_get_task(body, 1), device, cell, 10, 7);
  g_assert_cmpint(result_of(body, cell), ==, 17);
  g_assert_cmpint(result_of(middle, cell), ==, 317);
  g_assert_cmpint(result_of(outer, cell), ==, 17317);
  assert_ok(tfcap_enable(tfcap_get_task(outer, 1), false));
  g_assert_cmpint(result_of(outer, cell), ==, 17);
  assert_ok(tfcap_enable(tfcap_get_task(outer, 1), true));
  g_assert_cmpint(result_of(outer, cell), ==, 17317);
  g_assert_cmpuint(counters_of(outer).instantiations, ==, 1);

  set_step(append_task(body, NULL), device, cell, 10, 8);
  g_assert_cmpint(result_of(outer, cell), ==, 1783178);
  tfcap_clear(body);
  g_assert_cmpint(result_of(outer, cell), ==, 3);
}

static void a_body_may_be_freed_first(tfcap_device *device) {
  int *cell = shared_ints(device, 1);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_graph *body = digits_new(device, cell, "12");
  gate *held = set_gate(append_task(graph, NULL));
  tfcap_task *task = append_task(graph, NULL);
  assert_ok(tfcap_compose(task, body));
  tfcap_graph_free(body);
  assert_ok(tfcap_run(graph, NULL));
  set_step(task, device, cell, 10, 3);
  gate_open(held);
  run_and_wait(graph);
  g_assert_cmpint(*cell, ==, 123);
}

static void if_reads_its_flag_when_its_turn_comes(tfcap_device *device) {
  int *cell = shared_ints(device, 1), *flags = shared_ints(device, 2);
  g_autoptr(tfcap_graph) yes = digits_new(device, cell, "12"), no = digits_new(device, cell, "3"),
                         graph = tfcap_graph_new(device);
  set_step(append_task(graph, "toggle"), device, flags, -1, 1);
  tfcap_task *choice = append_task(graph, "choice");
  set_step(append_task(graph, NULL), device, cell, 10, 9);
  assert_ok(tfcap_if(choice, flags, yes, no));
  g_assert_cmpint(result_of(graph, cell), ==, 129);
  g_assert_cmpint(result_of(graph, cell), ==, 39);
  assert_ok(tfcap_if(choice, flags + 1, yes, no));
  set_step(tfcap_get_task(no, 0), device, cell, 10, 4);
  g_assert_cmpint(result_of(graph, cell), ==, 49);
  assert_ok(tfcap_enable(choice, false));
  g_assert_cmpint(result_of(graph, cell), ==, 9);
  g_assert_cmpuint(counters_of(graph).instantiations, ==, 1);

  assert_ok(tfcap_enable(choice, true));
  assert_ok(tfcap_if(choice, flags + 1, yes, NULL));
  g_assert_cmpint(result_of(graph, cell), ==, 9);
  flags[1] = -256;
  g_assert_cmpint(result_of(graph, cell), ==, 129);
}

static void loops_nest_and_may_never_run(tfcap_device *device) {
  int *cell = shared_ints(device, 1), *left = shared_ints(device, 2);
  g_autoptr(tfcap_graph) inner = digits_new(device, cell, "2"),
                         outer = digits_new(device, cell, "1"), graph = tfcap_graph_new(device);
  set_step(tfcap_add(inner, NULL), device, &left[1], 1, -1);
  set_step(append_task(outer, NULL), device, &left[1], 0, 2);
  assert_ok(tfcap_while(append_task(outer, "inner"), &left[1], inner));
  set_step(tfcap_add(outer, NULL), device, &left[0], 1, -1);
  assert_ok(tfcap_while(tfcap_add(graph, "outer"), &left[0], outer));
  g_assert_cmpint(result_of(graph, cell), ==, 0);
  left[0] = 3;
  g_assert_cmpint(result_of(graph, cell), ==, 122122122);
  left[0] = 2;
  set_step(tfcap_get_task(outer, 1), device, &left[1], 0, 1);
  g_assert_cmpint(result_of(graph, cell), ==, 1212);
  g_assert_cmpuint(counters_of(graph).instantiations, ==, 1);
  g_assert_cmpuint(count_in_native(graph, "conditional"), ==, 2);
}

/* On a GPU that has programmatic edges, they link all the kernels of this body and the test of its
 * flag. */
static void a_loop_of_ranges_and_reductions_keeps_its_order(tfcap_device *device) {
  enum { COUNT = 70001 };
  const int steps = rounds(device, 5, 100);
  uint32_t *items = test_alloc(device, TFCAP_MEMORY_DEVICE, (COUNT + 1) * sizeof *items), got = 0;
  g_autofree uint32_t *expected = g_new0(uint32_t, COUNT + 1);
  int *left = shared_ints(device, 1);
  g_autoptr(tfcap_graph) body = tfcap_graph_new(device), graph = tfcap_graph_new(device);
  assert_ok(tfcap_for_each_index(append_task(body, NULL), 0, COUNT, 1,
                                 BODY("items[i] = 3 * items[i] + (*sum >> 3) + i;",
                                      TFCAP_ARG(uint32_t *, items, items),
                                      TFCAP_ARG(uint32_t *, sum, items + COUNT))));
  tfcap_task *sum = append_task(body, NULL);
  assert_ok(tfcap_reduce(sum, "uint32_t", items + COUNT, items, COUNT, NULL, NULL));
  set_small_step(append_task(body, NULL), left, 1, -1);
  assert_ok(tfcap_while(tfcap_add(graph, NULL), left, body));
  for (int round = 0; round < 4; round++) {
    const bool sums = round % 2;
    *left = steps;
    assert_ok(tfcap_enable(sum, sums));
    run_and_wait(graph);
    for (int step = 0; step < steps; step++) {
      uint32_t total = 0;
      for (uint32_t i = 0; i < COUNT; i++)
        total += expected[i] = 3 * expected[i] + (expected[COUNT] >> 3) + i;
      if (sums) expected[COUNT] = total;
    }
    copy_now(device, &got, items + COUNT, sizeof got);
    g_assert_cmpuint(got, ==, expected[COUNT]);
    g_assert_cmpint(*left, ==, 0);
  }
  const guint linked = count_in_native(graph, "dashed");
  g_assert_true(linked == 0 || linked == 4);
  g_assert_cmpuint(counters_of(graph).instantiations, ==, 1);
}

static void a_graph_cannot_contain_itself(tfcap_device *device) {
  int *flag = shared_ints(device, 1);
  g_autoptr(tfcap_graph) a = tfcap_graph_new(device), b = tfcap_graph_new(device),
                         c = tfcap_graph_new(device);
  tfcap_task *task = tfcap_add(c, "knot");
  assert_ok(tfcap_compose(tfcap_add(a, NULL), b));
  assert_ok(tfcap_if(tfcap_add(b, NULL), flag, c, NULL));
  assert_fails(tfcap_compose(task, c), TFCAP_ERROR_INVALID, "task 'knot': *would contain itself");
  assert_fails(tfcap_while(task, flag, a), TFCAP_ERROR_INVALID,
               "task 'knot': *would contain itself");
  g_assert_cmpint(tfcap_task_kind(task), ==, TFCAP_KIND_NOOP);
  run_and_wait(a);
  assert_ok(tfcap_noop(tfcap_get_task(a, 0)));
  assert_ok(tfcap_compose(task, a));
  run_and_wait(b);
}

static void do_nothing(void *unused G_GNUC_UNUSED) {}

static void errors_name_the_way_to_the_task(tfcap_device *device) {
  int *cell = shared_ints(device, 1), *flag = shared_ints(device, 1);
  g_autoptr(tfcap_graph) body = tfcap_graph_new(device), graph = tfcap_graph_new(device);
  tfcap_task *loop = tfcap_add(graph, "loop"), *print = append_task(body, "print"),
             *stop = append_task(body, "stop");
  assert_fails(tfcap_while(loop, NULL, body), TFCAP_ERROR_INVALID, "task 'loop': its flag is NULL");
  assert_fails(tfcap_while(loop, flag, NULL), TFCAP_ERROR_INVALID, "task 'loop': its body is NULL");
  assert_ok(tfcap_while(loop, flag, body));
  assert_ok(tfcap_host(print, do_nothing, NULL));
  assert_fails(tfcap_run(graph, NULL), TFCAP_ERROR_UNSUPPORTED,
               "task 'loop': task 'print': the body of an if or a while cannot have a host task");
  set_step(print, device, cell, 10, 1);
  assert_ok(tfcap_precede(stop, print));
  assert_fails(tfcap_run(graph, NULL), TFCAP_ERROR_INVALID,
               "task 'loop': task '*': it is on a cycle");
  assert_ok(tfcap_unlink(stop, print));
  set_step(stop, device, flag, 0, 0);
  *flag = 1;
  g_assert_cmpint(result_of(graph, cell), ==, 1);
}

static void pageable_memory_is_refused(tfcap_device *device) {
  int *flag = shared_ints(device, 1), pageable = 0;
  g_autoptr(tfcap_graph) body = tfcap_graph_new(device), graph = tfcap_graph_new(device);
  tfcap_task *loop = tfcap_add(graph, "loop");
  assert_fails(tfcap_while(loop, &pageable, body), TFCAP_ERROR_INVALID,
               "task 'loop': its flag is in neither *");
  assert_ok(tfcap_memcpy(tfcap_add(body, "copy"), &pageable, flag, sizeof pageable));
  assert_ok(tfcap_while(loop, flag, body));
  g_assert_cmpint(tfcap_run(graph, NULL), !=, TFCAP_OK);
  assert_matches(tfcap_last_error(), "task 'loop': *");
}

static void nesting_has_a_limit(tfcap_device *device) {
  int *cell = shared_ints(device, 1);
  g_autoptr(tfcap_graph) graph = digits_new(device, cell, "7");
  for (int depth = 0; depth <= TFCAP_MAX_NESTING; depth++) {
    g_autoptr(tfcap_graph) body = graph;
    g_assert_cmpint(result_of(body, cell), ==, 7);
    graph = tfcap_graph_new(device);
    assert_ok(tfcap_compose(tfcap_add(graph, NULL), body));
  }
  assert_fails(tfcap_run(graph, NULL), TFCAP_ERROR_LIMIT, "task 0: graphs nest at most 64 deep");
}

static void the_picture_has_each_body_once(tfcap_device *device) {
  g_autoptr(tfcap_graph) body = tfcap_graph_new(device), graph = tfcap_graph_new(device);
  char *dot = NULL;
  assert_ok(tfcap_enable(tfcap_add(body, "inner"), false));
  assert_ok(tfcap_compose(append_task(graph, "a"), body));
  assert_ok(tfcap_while(append_task(graph, "b"), shared_ints(device, 1), body));
  assert_ok(tfcap_dump(graph, &dot));
  assert_matches(
      dot,
      "*a?ncompose*n0 -> n2*b?nwhile*n1 -> n2*n0 -> n1;\n  n2 [label=\"inner?nnoop, off\"];\n}\n");
  tfcap_text_free(dot);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("changes-of-a-body-reach-all-its-uses", changes_of_a_body_reach_all_its_uses);
  add_test("a-body-may-be-freed-first", a_body_may_be_freed_first);
  add_test("if-reads-its-flag-when-its-turn-comes", if_reads_its_flag_when_its_turn_comes);
  add_test("loops-nest-and-may-never-run", loops_nest_and_may_never_run);
  add_test("a-loop-of-ranges-and-reductions-keeps-its-order",
           a_loop_of_ranges_and_reductions_keeps_its_order);
  add_test("a-graph-cannot-contain-itself", a_graph_cannot_contain_itself);
  add_test("errors-name-the-way-to-the-task", errors_name_the_way_to_the_task);
  add_gpu_test("pageable-memory-is-refused", pageable_memory_is_refused);
  add_test("nesting-has-a-limit", nesting_has_a_limit);
  add_cpu_test("the-picture-has-each-body-once", the_picture_has_each_body_once);
  return g_test_run();
}
