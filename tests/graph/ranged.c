/* Ranged tasks with their bodies as text. */
#include "graph/tasks.h"

/* More elements than their launch has threads, so that each thread takes several at once. */
enum { WIDE_COUNT = 270003 };

static void single_task_runs_once(tfcap_device *device) {
  int *cell = shared_ints(device, 1);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_body *body =
      BODY("atomicAdd(cell, twice(n));", TFCAP_ARG(int *, cell, cell), TFCAP_ARG(int16_t, n, 21));
  body->declarations = "__device__ int twice(int n) { return 2 * n; }";
  assert_ok(tfcap_single_task(tfcap_add(graph, NULL), body));
  run_and_wait(graph);
  g_assert_cmpint(*cell, ==, 42);
}

static void indices_take_any_step(tfcap_device *device) {
  enum { SPAN = 2000 };
  static const int64_t ranges[][3] = {{0, 1000, 1},   {5, 5, 1},         {5, 5, -3},
                                      {-7, 900, 7},   {999, -1, -1},     {3, 4, 100},
                                      {0, -999, -10}, {0, 1, INT64_MAX}, {0, -1, INT64_MIN}};
  int *visits = shared_ints(device, SPAN), expected[SPAN];
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *task = tfcap_add(graph, "loop");
  const tfcap_body *body =
      BODY("atomicAdd(&middle[i], 1);", TFCAP_ARG(int *, middle, visits + SPAN / 2));
  for (size_t r = 0; r < G_N_ELEMENTS(ranges); r++) {
    const int64_t *range = ranges[r];
    memset(visits, 0, sizeof expected);
    memset(expected, 0, sizeof expected);
    for (int64_t i = range[0]; range[2] > 0 ? i < range[1] : i > range[1]; i += range[2])
      expected[SPAN / 2 + i]++;
    assert_ok(tfcap_for_each_index(task, range[0], range[1], range[2], body));
    run_and_wait(graph);
    g_assert_cmpmem(visits, sizeof expected, expected, sizeof expected);
  }
  assert_steps(graph, G_N_ELEMENTS(ranges) - 1, 0, 0, 1);
  assert_fails(tfcap_for_each_index(task, 0, 9, 0, body), TFCAP_ERROR_INVALID,
               "task 'loop': steps of 0 *");
  assert_fails(tfcap_for_each_index(task, 0, 9, -1, body), TFCAP_ERROR_INVALID,
               "task 'loop': steps of -1 do not lead from 0 to 9");
  assert_fails(tfcap_for_each_index(task, 9, 0, 1, body), TFCAP_ERROR_INVALID,
               "task 'loop': steps of 1 *");
}

static void indices_are_64_bit(tfcap_device *device) {
  int *seen = shared_ints(device, 1),
      *counted = test_alloc(device, TFCAP_MEMORY_DEVICE, sizeof(int));
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *task = tfcap_add(graph, NULL);
  assert_ok(tfcap_for_each_index(
      task, INT64_MIN, INT64_MAX, INT64_C(1) << 62,
      BODY("atomicOr(seen, 1 << (i >> 62) + 2);", TFCAP_ARG(int *, seen, seen))));
  run_and_wait(graph);
  g_assert_cmphex(*seen, ==, 0xf);
  /* A GPU is quick enough to go through more indices than 32 bits hold. */
  int millions = rounds(device, 20, 5000);
  assert_ok(tfcap_for_each_index(
      task, 0, millions * INT64_C(1000000), 1,
      BODY("if (i % 1000000 == 999999) atomicAdd(n, 1);", TFCAP_ARG(int *, n, counted))));
  run_and_wait(graph);
  copy_now(device, seen, counted, sizeof *seen);
  g_assert_cmpint(*seen, ==, millions);
}

/* One task changes kind again and again, over sizes and alignments that take both code paths. */
static void elements_at_any_count_and_alignment(tfcap_device *device) {
  enum { ROOM = WIDE_COUNT + 9 };
  static const size_t counts[] = {1, 0, 3, 4, 17, 1025, 0, WIDE_COUNT};
  int *ints = shared_ints(device, ROOM);
  guint8 *bytes = test_alloc(device, TFCAP_MEMORY_PINNED, ROOM);
  double *reals = test_alloc(device, TFCAP_MEMORY_PINNED, ROOM * sizeof *reals);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *task = tfcap_add(graph, NULL);
  for (size_t round = 0; round < 2 * G_N_ELEMENTS(counts); round++) {
    size_t count = counts[round / 2], skip = round % 2;
    memset(ints, 0, ROOM * sizeof *ints);
    memset(bytes, 0, ROOM);
    memset(reals, 0, ROOM * sizeof *reals);
    assert_ok(tfcap_for_each(task, "int", ints + skip, count,
                             BODY("x += &x - base + 1;", TFCAP_ARG(int *, base, ints))));
    run_and_wait(graph);
    assert_ok(tfcap_transform(task, "uint8_t", bytes + skip, "int", ints + skip, count,
                              BODY("return x % m;", TFCAP_ARG(int, m, 251))));
    run_and_wait(graph);
    assert_ok(tfcap_transform2(task, "double", reals + skip, "int", ints + skip, "uint8_t",
                               bytes + skip, count,
                               BODY("return a * x + y;", TFCAP_ARG(double, a, 0.5))));
    run_and_wait(graph);
    assert_ok(tfcap_for_each(task, "uint8_t", bytes + skip, count,
                             BODY("x ^= &x - base;", TFCAP_ARG(uint8_t *, base, bytes))));
    run_and_wait(graph);
    for (size_t i = 0; i < ROOM; i++) {
      int value = i >= skip && i < skip + count ? (int)i + 1 : 0;
      g_assert_true(ints[i] == value && bytes[i] == (value ? (guint8)(value % 251 ^ i) : 0) &&
                    reals[i] == 0.5 * value + value % 251);
    }
  }
  g_assert_cmpuint(counters_of(graph).instantiations, ==, 1);
}

static void parallel_tasks_keep_each_others_fields(tfcap_device *device) {
  const size_t count = (size_t)rounds(device, WIDE_COUNT, 4000000);
  void *pairs = test_alloc(device, TFCAP_MEMORY_DEVICE, 2 * count);
  g_autofree guint8 *got = g_malloc(2 * count);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_body body = {sizeof body, .declarations = "struct pair { unsigned char a, b; };"};
  for (int i = 0; i < 2; i++) {
    body.text = i ? "x.b++;" : "x.a++;";
    assert_ok(tfcap_for_each(tfcap_add(graph, NULL), "pair", pairs, count, &body));
  }
  for (int i = 0; i < 9; i++) run_and_wait(graph);
  copy_now(device, got, pairs, 2 * count);
  for (size_t i = 0; i < 2 * count; i++) g_assert_cmpint(got[i], ==, 9);
}

static void a_body_that_only_reads_stores_nothing(tfcap_device *device) {
  /* Clang's analyzer takes many minutes if the initializer reaches the end of so long an array. */
  static const guint8 read_only[WIDE_COUNT] = {1, [500] = 20, [1000] = 21};
  int *sum = shared_ints(device, 1);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  assert_ok(tfcap_for_each(tfcap_add(graph, NULL), "uint8_t", (void *)read_only, sizeof read_only,
                           BODY("atomicAdd(sum, x + 1);", TFCAP_ARG(int *, sum, sum))));
  run_and_wait(graph);
  g_assert_cmpint(*sum, ==, 42 + WIDE_COUNT);
}

static void narrow_elements_may_change_in_part(tfcap_device *device) {
  enum { COUNT = WIDE_COUNT };
  int16_t *items = test_alloc(device, TFCAP_MEMORY_PINNED, (COUNT + 2) * sizeof *items);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  for (int i = 0; i < COUNT + 2; i++) items[i] = (int16_t)(i % 9973);
  assert_ok(tfcap_for_each(tfcap_add(graph, NULL), "int16_t", items + 1, COUNT,
                           PLAIN_BODY("if (x % 11 != 0) x = -x;")));
  run_and_wait(graph);
  for (int i = 0; i < COUNT + 2; i++) {
    const int before = i % 9973;
    g_assert_cmpint(items[i], ==, before % 11 && i <= COUNT ? -before : before);
  }
}

/* This runs only on the CPU device, because NVRTC does not know _Float16. */
static void a_zero_keeps_its_new_sign(tfcap_device *device) {
  uint16_t *items = test_alloc(device, TFCAP_MEMORY_PINNED, WIDE_COUNT * sizeof *items);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  memset(items, 0, WIDE_COUNT * sizeof *items);
  assert_ok(
      tfcap_for_each(tfcap_add(graph, NULL), "_Float16", items, WIDE_COUNT, PLAIN_BODY("x = -x;")));
  run_and_wait(graph);
  for (int i = 0; i < WIDE_COUNT; i++) g_assert_cmphex(items[i], ==, 0x8000);
}

static void a_new_task_reads_included_files_again(tfcap_device *device) {
  int *cells = shared_ints(device, 2);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  for (int i = 0; i < 2; i++) {
    g_autofree char *include = g_strdup_printf(
        "#include \"%s\"", test_file("value.h", i ? "enum { V = 8 };" : "enum { V = 7 };"));
    const tfcap_body body = {sizeof body, "x = V;", .declarations = include};
    assert_ok(tfcap_for_each(tfcap_add(graph, NULL), "int", &cells[i], 1, &body));
  }
  run_and_wait(graph);
  g_assert_true(cells[0] == 7 && cells[1] == 8);
}

static void bad_bodies_change_nothing(tfcap_device *device) {
  int *cell = shared_ints(device, 1);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *task = tfcap_add(graph, "t");
  tfcap_arg seven = TFCAP_ARG(int, n, 7), wide = {sizeof wide, "double", "n", cell, sizeof *cell};
  assert_ok(tfcap_for_each(task, "int", cell, 1, BODY("x = n;", seven)));
  assert_fails(tfcap_for_each(task, "int", cell, 1, BODY("\nx = m;", seven)), TFCAP_ERROR_COMPILE,
               "task 't': *body?2*");
  assert_fails(tfcap_for_each(task, "int", cell, 1, BODY("x = n;", wide)), TFCAP_ERROR_INVALID,
               "task 't': argument 'n' has 4 bytes, and the kernel takes 8");
  assert_fails(tfcap_for_each(task, "int", cell, 1, BODY("", TFCAP_ARG(int, x, 1))),
               TFCAP_ERROR_INVALID, "task 't': *called 'x'*");
  assert_fails(tfcap_for_each(task, "int", NULL, 1, BODY("x = n;", seven)), TFCAP_ERROR_INVALID,
               "task 't': an array is NULL");
  assert_fails(tfcap_for_each(task, "int", cell, (uint64_t)-1, PLAIN_BODY("x++;")),
               TFCAP_ERROR_INVALID, "task 't': the count of elements is -1");
  assert_fails(tfcap_memset(task, cell, 0, (size_t)-4), TFCAP_ERROR_INVALID,
               "task 't': the count of bytes is -4");
  assert_fails(tfcap_memcpy(task, cell, cell, (size_t)-4), TFCAP_ERROR_INVALID,
               "task 't': the count of bytes is -4");
  run_and_wait(graph);
  g_assert_cmpint(*cell, ==, 7);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("single-task-runs-once", single_task_runs_once);
  add_test("indices-take-any-step", indices_take_any_step);
  add_test("indices-are-64-bit", indices_are_64_bit);
  add_test("elements-at-any-count-and-alignment", elements_at_any_count_and_alignment);
  add_test("parallel-tasks-keep-each-others-fields", parallel_tasks_keep_each_others_fields);
  add_cpu_test("a-body-that-only-reads-stores-nothing", a_body_that_only_reads_stores_nothing);
  add_test("narrow-elements-may-change-in-part", narrow_elements_may_change_in_part);
  add_cpu_test("a-zero-keeps-its-new-sign", a_zero_keeps_its_new_sign);
  add_test("a-new-task-reads-included-files-again", a_new_task_reads_included_files_again);
  add_test("bad-bodies-change-nothing", bad_bodies_change_nothing);
  return g_test_run();
}
