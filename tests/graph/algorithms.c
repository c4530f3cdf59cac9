/* Reductions, scans and sorts with bodies as text, against loops on the host. */
#include "graph/tasks.h"

#include <math.h>
#include <stdlib.h>

/* The counts lie around a thread's and a block's share of the elements. The last is so large that
 * each block takes more than one share. */
static const size_t counts[] = {100003, 0, 1, 7, 8, 9, 257, 700, 2047, 2048, 2049, 2200001};
enum { ROOM = 2200002 };

/* The map from v to a * v + b. Chaining such maps is associative, and shows any change of order. */
typedef struct {
  uint32_t a, b;
} map;

static const tfcap_body chaining = {sizeof chaining, "return {x.a * y.a, x.b * y.a + y.b};",
                                    .declarations = "struct map { unsigned a, b; };"};

static map chain(map x, map y) { return (map){x.a * y.a, x.b * y.a + y.b}; }

static map *random_maps(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  map *maps = g_new(map, ROOM);
  g_test_queue_free(maps);
  for (size_t i = 0; i < ROOM; i++) maps[i] = (map){g_rand_int(random) | 1, g_rand_int(random)};
  return maps;
}

static void reductions_keep_the_order(tfcap_device *device) {
  const map *maps = random_maps(), initial = {3, 5}, untouched = {1, 0};
  map *items = test_alloc(device, TFCAP_MEMORY_DEVICE, ROOM * sizeof *items),
      *total = test_alloc(device, TFCAP_MEMORY_PINNED, sizeof *total);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *task = tfcap_add(graph, NULL);
  copy_now(device, items, maps, ROOM * sizeof *items);
  for (size_t round = 0; round < 2 * G_N_ELEMENTS(counts); round++) {
    map expected = round % 2 ? initial : untouched;
    *total = untouched;
    assert_ok(tfcap_reduce(task, "map", total, items, counts[round / 2],
                           round % 2 ? &initial : NULL, &chaining));
    run_and_wait(graph);
    for (size_t i = 0; i < counts[round / 2]; i++) expected = chain(expected, maps[i]);
    g_assert_cmpmem(total, sizeof *total, &expected, sizeof expected);
  }
  g_assert_cmpuint(counters_of(graph).instantiations, ==, 1);
}

/* Elements of one and of three bytes, at an aligned address and at an odd one. */
static void reductions_take_narrow_and_odd_elements(tfcap_device *device) {
  enum { COUNT = 5003, BYTES = 3 * COUNT };
  const tfcap_body sum_first_last = {sizeof sum_first_last,
                                     "return {{uint8_t(x.v[0] + y.v[0]), x.v[1], y.v[2]}};",
                                     .declarations = "struct ends { uint8_t v[3]; };"};
  const uint8_t *noise = (const uint8_t *)random_maps();
  uint8_t *bytes = test_alloc(device, TFCAP_MEMORY_PINNED, BYTES + 8), *totals = bytes + BYTES + 2;
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *narrow = tfcap_add(graph, NULL), *odd = tfcap_add(graph, NULL);
  memcpy(bytes, noise, BYTES + 1);
  for (size_t skip = 0; skip < 2; skip++) {
    uint8_t expected[4] = {0, 0, bytes[skip + 1], bytes[skip + BYTES - 1]};
    assert_ok(tfcap_reduce(narrow, "uint8_t", totals, bytes + skip, COUNT, NULL, NULL));
    assert_ok(tfcap_reduce(odd, "ends", totals + 1, bytes + skip, COUNT, NULL, &sum_first_last));
    run_and_wait(graph);
    for (size_t i = 0; i < COUNT; i++)
      expected[0] += bytes[skip + i], expected[1] += bytes[skip + 3 * i];
    g_assert_cmpmem(totals, sizeof expected, expected, sizeof expected);
  }
}

static void scans_are_inclusive_or_exclusive(tfcap_device *device) {
  const map *maps = random_maps(), initial = {3, 5};
  map *items = test_alloc(device, TFCAP_MEMORY_DEVICE, ROOM * sizeof *items);
  g_autofree map *got = g_new(map, ROOM);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *task = tfcap_add(graph, NULL);
  for (size_t round = 0; round < 2 * G_N_ELEMENTS(counts); round++) {
    const size_t count = counts[round / 2], exclusive = round % 2,
                 bytes = (count + 1) * sizeof(map);
    map before = exclusive ? initial : (map){1, 0};
    copy_now(device, items, maps, bytes);
    assert_ok(tfcap_scan(task, "map", items, items, count, exclusive ? &initial : NULL, &chaining));
    run_and_wait(graph);
    copy_now(device, got, items, bytes);
    for (size_t i = 0; i < count; i++) {
      const map with = chain(before, maps[i]);
      g_assert_cmpmem(&got[i], sizeof(map), exclusive ? &before : &with, sizeof(map));
      before = with;
    }
    g_assert_cmpmem(&got[count], sizeof(map), &maps[count], sizeof(map));
  }
  g_assert_cmpuint(counters_of(graph).instantiations, ==, 1);
}

static int by_key_then_place(const void *x, const void *y) {
  const map *left = x, *right = y;
  return left->a != right->a ? (int)right->a - (int)left->a : (int)left->b - (int)right->b;
}

static void sorts_are_stable(tfcap_device *device) {
  const map *maps = random_maps();
  map *items = test_alloc(device, TFCAP_MEMORY_DEVICE, ROOM * sizeof *items);
  g_autofree map *got = g_new(map, ROOM), *expected = g_new(map, ROOM);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *task = tfcap_add(graph, NULL);
  const tfcap_body descending = {sizeof descending, "return x.a > y.a;",
                                 .declarations = chaining.declarations};
  for (size_t round = 0; round < G_N_ELEMENTS(counts) - 1; round++) {
    const size_t count = counts[round], bytes = (count + 1) * sizeof(map);
    for (uint32_t i = 0; i <= count; i++) expected[i] = (map){maps[i].b % 100, i};
    copy_now(device, items, expected, bytes);
    assert_ok(tfcap_sort(task, "map", items, count, &descending));
    run_and_wait(graph);
    copy_now(device, got, items, bytes);
    qsort(expected, count, sizeof(map), by_key_then_place);
    g_assert_cmpmem(got, bytes, expected, bytes);
  }
  g_assert_cmpuint(counters_of(graph).instantiations, ==, 1);
}

static void without_a_body_they_add_and_ascend(tfcap_device *device) {
  static const int given[] = {5, -2, 9, 0}, expected[] = {-2, -2, 3, 12, 11};
  int *items = shared_ints(device, 5);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  memcpy(items, given, sizeof given);
  assert_ok(tfcap_sort(append_task(graph, NULL), "int", items, 4, NULL));
  assert_ok(tfcap_scan(append_task(graph, NULL), "int", items, items, 4, NULL, NULL));
  assert_ok(tfcap_reduce(append_task(graph, NULL), "int", items + 4, items, 4, NULL, NULL));
  run_and_wait(graph);
  g_assert_cmpmem(items, sizeof expected, expected, sizeof expected);
}

static void nan_is_sorted_last(tfcap_device *device) {
  enum { NUMBERS = 1000, COUNT = 1500 };
  float *items = test_alloc(device, TFCAP_MEMORY_PINNED, COUNT * sizeof *items);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  for (int i = 0; i < COUNT; i++) items[i * 7 % COUNT] = i < NUMBERS ? (float)i : NAN;
  assert_ok(tfcap_sort(tfcap_add(graph, NULL), "float", items, COUNT, NULL));
  run_and_wait(graph);
  for (int i = 0; i < COUNT; i++)
    g_assert_true(i < NUMBERS ? items[i] == (float)i : isnan(items[i]));
}

static void bad_calls_change_nothing(tfcap_device *device) {
  int *items = shared_ints(device, 3);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  tfcap_task *task = tfcap_add(graph, "t");
  items[0] = 40, items[1] = 2;
  assert_ok(tfcap_reduce(task, "int", items + 2, items, 2, NULL, NULL));
  assert_fails(tfcap_reduce(task, "int", NULL, items, 2, NULL, NULL), TFCAP_ERROR_INVALID,
               "task 't': an array is NULL");
  assert_fails(tfcap_scan(task, "int", items + 1, items, 2, NULL, NULL), TFCAP_ERROR_INVALID,
               "task 't': *overlaps*");
  assert_fails(tfcap_scan(task, NULL, items, items, 2, NULL, NULL), TFCAP_ERROR_INVALID,
               "task 't': *type is NULL");
  assert_fails(tfcap_sort(task, "int", items, 2, PLAIN_BODY("return x < z;")), TFCAP_ERROR_COMPILE,
               "task 't': *body?1*");
  assert_fails(tfcap_sort(task, "int", items, UINT64_MAX, NULL), TFCAP_ERROR_LIMIT,
               "task 't': *past the limit*");
  run_and_wait(graph);
  g_assert_cmpint(items[2], ==, 42);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("reductions-keep-the-order", reductions_keep_the_order);
  add_test("reductions-take-narrow-and-odd-elements", reductions_take_narrow_and_odd_elements);
  add_test("scans-are-inclusive-or-exclusive", scans_are_inclusive_or_exclusive);
  add_test("sorts-are-stable", sorts_are_stable);
  add_test("without-a-body-they-add-and-ascend", without_a_body_they_add_and_ascend);
  add_test("nan-is-sorted-last", nan_is_sorted_last);
  add_test("bad-calls-change-nothing", bad_calls_change_nothing);
  return g_test_run();
}
