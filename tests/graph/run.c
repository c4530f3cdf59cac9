/* Building, running and looking at task graphs. */
#include "graph/tasks.h"

static void every_kind_in_order(tfcap_device *device) {
  int *host = shared_ints(device, 4), *cells = test_alloc(device, TFCAP_MEMORY_DEVICE, 8);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *last = tfcap_add(graph, "host"), *down = tfcap_add(graph, "down");
  tfcap_task *step = tfcap_add(graph, "step"), *up = tfcap_add(graph, "up");
  tfcap_task *fill = tfcap_add(graph, "fill"), *barrier = tfcap_add(graph, NULL);
  host[0] = 20;
  assert_ok(TFCAP_COPY(up, cells, host, 1));
  assert_ok(tfcap_memset(fill, cells + 1, 1, sizeof *cells));
  set_step(step, device, cells, 2, 1);
  assert_ok(TFCAP_COPY(down, host + 2, cells, 2));
  assert_ok(tfcap_host(last, increment, host + 2));
  tfcap_task *edges[][2] = {
      {up, step}, {step, barrier}, {fill, barrier}, {barrier, down}, {down, last}};
  for (size_t i = 0; i < G_N_ELEMENTS(edges); i++)
    assert_ok(tfcap_precede(edges[i][0], edges[i][1]));
  run_and_wait(graph);
  g_assert_cmpint(host[2], ==, 42);
  g_assert_cmphex(host[3], ==, 0x01010101);
  g_assert_cmpuint(counters_of(graph).launches, ==, 1);
  assert_steps(graph, 0, 0, 0, 1);
}

static void random_graphs_keep_their_edges(tfcap_device *device) {
  enum { MOST = 60 };
  static const tfcap_optimizer optimizers[] = {TFCAP_OPTIMIZER_AUTO, TFCAP_OPTIMIZER_SEQUENTIAL,
                                               TFCAP_OPTIMIZER_ROUND_ROBIN, TFCAP_OPTIMIZER_EXACT};
  int *stamps = test_alloc(device, TFCAP_MEMORY_DEVICE, (MOST + 1) * sizeof(int)), when[MOST];
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  for (guint seed = 0; seed < 200; seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    uint32_t count = 1 + g_rand_int(random) % MOST;
    g_autoptr(GArray) edges = random_edges(random, count);
    const edge *all = (edge *)edges->data;
    tfcap_clear(graph);
    for (uint32_t i = 0; i < count; i++) {
      tfcap_arg args[] = {TFCAP_ARG(int *, clock, stamps + MOST), TFCAP_ARG(int *, at, stamps + i)};
      tfcap_launch launch = {sizeof launch, test_kernel(device, "stamp"), {1}, {1}, 0, args, 2};
      assert_ok(tfcap_kernel(tfcap_add(graph, NULL), &launch));
    }
    for (guint e = 0; e < edges->len; e++)
      assert_ok(
          tfcap_precede(tfcap_get_task(graph, all[e].from), tfcap_get_task(graph, all[e].to)));
    assert_ok(
        tfcap_set_optimizer(graph, optimizers[(size_t)seed % G_N_ELEMENTS(optimizers)], seed % 7));
    run_and_wait(graph);
    copy_now(device, when, stamps, sizeof when);
    for (guint e = 0; e < edges->len; e++) g_assert_cmpint(when[all[e].from], <, when[all[e].to]);
  }
}

static void is_asynchronous(tfcap_device *device) {
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  gate *held = set_gate(tfcap_add(graph, "gate"));
  assert_ok(tfcap_poll(graph));
  assert_ok(tfcap_set_flags(graph, TFCAP_FLAG_SLEEP | TFCAP_FLAG_TIME));
  assert_ok(tfcap_run(graph, NULL));
  g_assert_cmpint(tfcap_poll(graph), ==, TFCAP_AGAIN);
  g_usleep(2000);
  gate_open(held);
  assert_ok(tfcap_wait(graph));
  assert_ok(tfcap_poll(graph));
  g_assert_cmpuint(counters_of(graph).timed_launches, ==, 1);
  g_assert_cmpuint(counters_of(graph).device_ns, >, 0);
}

static void follows_another_graph(tfcap_device *device) {
  int *cell = shared_ints(device, 1);
  g_autoptr(tfcap_graph) first = tfcap_graph_new(device), second = tfcap_graph_new(device);
  tfcap_task *wait = tfcap_add(first, "gate"), *earlier = tfcap_add(first, "earlier");
  tfcap_task *later = tfcap_add(second, "later");
  gate *held = set_gate(wait);
  set_step(earlier, device, cell, 10, 1);
  set_step(later, device, cell, 10, 2);
  assert_ok(tfcap_precede(wait, earlier));
  assert_ok(tfcap_follow(later, earlier));
  assert_fails(tfcap_follow(earlier, wait), TFCAP_ERROR_INVALID, "task 'earlier': *another graph*");
  tfcap_stream streams[2];
  assert_ok(tfcap_graph_stream(first, &streams[0]));
  assert_ok(tfcap_graph_stream(second, &streams[1]));
  assert_ok(tfcap_prepare(second));
  assert_ok(tfcap_run(first, streams[0]));
  assert_ok(tfcap_run(second, streams[1]));
  g_usleep(5000);
  gate_open(held);
  assert_ok(tfcap_wait(second));
  g_assert_cmpint(*cell, ==, 12);

  g_clear_pointer(&first, tfcap_graph_free);
  run_and_wait(second);
  g_assert_cmpint(*cell, ==, 122);
}

static void tells_what_it_holds(tfcap_device *device) {
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  g_assert_true(tfcap_empty(graph));
  run_and_wait(graph);
  tfcap_task *a = tfcap_add(graph, "a"), *b = tfcap_add(graph, NULL), *c = tfcap_add(graph, "c");
  assert_ok(tfcap_precede(a, c));
  assert_ok(tfcap_precede(a, b));
  assert_ok(tfcap_precede(a, c));
  assert_ok(tfcap_memset(b, NULL, 0, 0));
  assert_ok(tfcap_task_set_name(c, tfcap_task_name(a)));
  tfcap_task *found[2] = {NULL};
  g_assert_cmpuint(tfcap_task_successors(a, found, 1), ==, 2);
  g_assert_true(found[0] == c && found[1] == NULL);
  g_assert_cmpuint(tfcap_task_predecessors(b, found, 2), ==, 1);
  g_assert_true(found[0] == a);
  g_assert_cmpuint(tfcap_task_predecessors(a, NULL, 0), ==, 0);
  g_assert_cmpuint(tfcap_num_tasks(graph), ==, 3);
  g_assert_cmpstr(tfcap_task_name(b), ==, "");
  g_assert_cmpstr(tfcap_task_name(c), ==, "a");
  g_assert_cmpint(tfcap_task_kind(b), ==, TFCAP_KIND_MEMSET);
  g_assert_null(tfcap_get_task(graph, 3));

  assert_ok(tfcap_set_optimizer(graph, TFCAP_OPTIMIZER_ROUND_ROBIN, 0));
  g_assert_cmpint(tfcap_get_optimizer(graph), ==, TFCAP_OPTIMIZER_ROUND_ROBIN);
  g_assert_cmpuint(tfcap_num_streams(graph), ==, 4);
  tfcap_clear(graph);
  g_assert_true(tfcap_empty(graph));
}

static void edges_count_once_between_wide_layers(tfcap_device *device) {
  const size_t width = 40;
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  for (size_t i = 0; i < 2 * width; i++) tfcap_add(graph, NULL);
  for (size_t pair = 0; pair < 2 * width * width; pair++)
    assert_ok(tfcap_precede(tfcap_get_task(graph, pair / width % width),
                            tfcap_get_task(graph, width + pair % width)));
  for (size_t i = 0; i < width; i++)
    g_assert_cmpuint(tfcap_task_successors(tfcap_get_task(graph, i), NULL, 0), ==, width);
}

static void dumps_dot(tfcap_device *device) {
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *a = tfcap_add(graph, "say \"hi\" \\N &lt;"), *b = tfcap_add(graph, NULL);
  tfcap_task *c = tfcap_add(graph, "c");
  set_step(b, device, shared_ints(device, 1), 1, 1);
  assert_ok(tfcap_precede(a, b));
  assert_ok(tfcap_precede(a, c));
  g_autofree char *user = NULL, *wide = NULL, *narrow = NULL;
  assert_ok(tfcap_dump(graph, &user));
  assert_matches(user, "*n0 [label=\"say \\\"hi\\\" \\\\N &amp;lt;\\nnoop\"]*n0 -> n1;*n0 -> n2;*");
  assert_ok(tfcap_dump_native(graph, &wide));
  assert_matches(wide, "*\"1\\nkernel\"*n0 -> n1;*n0 -> n2;*");
  assert_ok(tfcap_set_optimizer(graph, TFCAP_OPTIMIZER_ROUND_ROBIN, 1));
  assert_ok(tfcap_dump_native(graph, &narrow));
  assert_matches(narrow, "*n0 -> n1;*n1 -> n2;*");
  g_assert_null(strstr(narrow, "n0 -> n2"));
}

static void errors_name_the_task(tfcap_device *device) {
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device), other = tfcap_graph_new(device);
  int *cell = shared_ints(device, 1);
  tfcap_task *top = tfcap_add(graph, "top"), *left = tfcap_add(graph, "side");
  tfcap_task *right = tfcap_add(graph, "side"), *bottom = tfcap_add(graph, NULL);
  set_step(bottom, device, cell, 1, 1);
  tfcap_task *edges[][2] = {{top, left}, {top, right}, {left, bottom}, {right, bottom}};
  for (size_t i = 0; i < G_N_ELEMENTS(edges); i++)
    assert_ok(tfcap_precede(edges[i][0], edges[i][1]));

  assert_fails(tfcap_precede(top, tfcap_add(other, "stranger")), TFCAP_ERROR_INVALID,
               "task 'top': task 'stranger' is in another graph");
  assert_fails(tfcap_precede(top, top), TFCAP_ERROR_INVALID, "task 'top': *cycle");
  assert_fails(tfcap_memcpy(bottom, NULL, cell, 4), TFCAP_ERROR_INVALID, "task 3: *NULL");
  assert_fails(tfcap_copy(bottom, cell, cell, SIZE_MAX, 4), TFCAP_ERROR_INVALID,
               "task 3: *overflow*");
  assert_fails(tfcap_noop(NULL), TFCAP_ERROR_INVALID, "tfcap_noop: task is NULL");
  assert_fails(tfcap_set_optimizer(graph, 9, 0), TFCAP_ERROR_INVALID, "*no optimizer 9");
  assert_ok(tfcap_set_optimizer(graph, TFCAP_OPTIMIZER_LINEAR, 0));
  assert_fails(tfcap_run(graph, NULL), TFCAP_ERROR_INVALID,
               "task 'top': *chain*2 branches start here");
  assert_ok(tfcap_set_optimizer(graph, TFCAP_OPTIMIZER_AUTO, 0));
  run_and_wait(graph);
  g_assert_cmpint(*cell, ==, 1);

  assert_ok(tfcap_precede(left, right));
  assert_ok(tfcap_precede(right, left));
  assert_fails(tfcap_run(graph, NULL), TFCAP_ERROR_INVALID, "task 'side': it is on a cycle");
  tfcap_clear(graph);
  set_step(tfcap_add(graph, NULL), device, cell, 1, 1);
  run_and_wait(graph);
  g_assert_cmpint(*cell, ==, 2);
}

static void bad_launches_change_nothing(tfcap_device *device) {
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  int *cell = shared_ints(device, 1);
  tfcap_task *task = tfcap_add(graph, "k");
  tfcap_function *count = test_kernel(device, "count");
  tfcap_arg arg = TFCAP_ARG(int *, cell, cell), narrow = TFCAP_ARG(int, cell, 0);
  const size_t size = sizeof(tfcap_launch);
  const struct {
    tfcap_launch launch;
    const char *message;
  } cases[] = {
      {{size, count, {1}, {0}, 0, &arg, 1}, "task 'k': the block's x size is 0*"},
      {{size, count, {1}, {64, 64}, 0, &arg, 1}, "task 'k': a block of 4096 threads*"},
      {{size, count, {1, 70000}, {1}, 0, &arg, 1}, "task 'k': the grid's y size is 70000*"},
      {{size, count, {1}, {1}, 0, &arg, 0}, "task 'k': the kernel takes 1 arguments, not 0"},
      {{size, count, {1}, {1}, 0, &narrow, 1}, "task 'k': argument 'cell' has 4 bytes*takes 8"},
      {{size, NULL, {1}, {1}}, "task 'k': *no function"},
      {{0}, "task 'k': *size field*"},
  };
  assert_ok(tfcap_kernel(task, &(tfcap_launch){size, count, {2, 3}, {4, 0, 5}, 0, &arg, 1}));
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
    assert_fails(tfcap_kernel(task, &cases[i].launch), TFCAP_ERROR_INVALID, cases[i].message);
  run_and_wait(graph);
  g_assert_cmpint(*cell, ==, 120);
}

static int do_nothing(tfcap_stream stream G_GNUC_UNUSED, void *data G_GNUC_UNUSED) { return 0; }

static void refuses_gpu_work_by_name(tfcap_device *device) {
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  struct CUgraph_st *native = NULL;
  assert_fails(tfcap_on(tfcap_add(graph, "fft"), do_nothing, NULL), TFCAP_ERROR_UNSUPPORTED,
               "task 'fft': a stream callback needs a GPU*");
  assert_fails(tfcap_capture(graph, &native), TFCAP_ERROR_UNSUPPORTED, "*needs a GPU*");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("every-kind-in-order", every_kind_in_order);
  add_test("random-graphs-keep-their-edges", random_graphs_keep_their_edges);
  add_test("is-asynchronous", is_asynchronous);
  add_test("follows-another-graph", follows_another_graph);
  add_test("tells-what-it-holds", tells_what_it_holds);
  add_cpu_test("edges-count-once-between-wide-layers", edges_count_once_between_wide_layers);
  add_test("dumps-dot", dumps_dot);
  add_test("errors-name-the-task", errors_name_the_task);
  add_test("bad-launches-change-nothing", bad_launches_change_nothing);
  add_cpu_test("refuses-gpu-work-by-name", refuses_gpu_work_by_name);
  return g_test_run();
}
