/* Tests tfcap_profile. A sleep gives a task a known least time. No test asserts an upper bound. */
#include "graph/tasks.h"

enum { NAP_NS = 5000000 };

static void nap(void *unused G_GNUC_UNUSED) { g_usleep(NAP_NS / 1000); }

static uint64_t end_of(const tfcap_timing *timing) {
  return timing->start_ns + timing->duration_ns;
}

static void the_critical_path_takes_the_longer_branch(tfcap_device *device) {
  int *cell = shared_ints(device, 1);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  g_autoptr(tfcap_timings) found = NULL;
  tfcap_task *first = append_task(graph, "first"), *slow = append_task(graph, "a \"slow\"\none"),
             *last = append_task(graph, "last"), *quick = tfcap_add(graph, "quick");
  set_step(first, device, cell, 10, 1);
  set_step(quick, device, cell, 10, 2);
  set_step(last, device, cell, 10, 3);
  assert_ok(tfcap_host(slow, nap, NULL));
  assert_ok(tfcap_precede(first, quick));
  assert_ok(tfcap_precede(quick, last));
  assert_ok(tfcap_profile(graph, NULL, &found));
  g_assert_cmpint(*cell, ==, 123);

  const tfcap_timing *const *t = found->tasks;
  const tfcap_timing *longer = t[1]->duration_ns > t[3]->duration_ns ? t[1] : t[3];
  g_assert_cmpuint(found->num_tasks, ==, 4);
  for (size_t i = 0; i < 4; i++) {
    g_assert_true(t[i]->task == tfcap_get_task(graph, i));
    g_assert_cmpint(t[i]->critical, ==, i % 2 == 0 || t[i] == longer);
  }
  g_assert_cmpuint(t[0]->start_ns, ==, 0);
  g_assert_cmpuint(t[1]->duration_ns, >=, NAP_NS);
  g_assert_cmpuint(t[2]->start_ns, >=, NAP_NS);
  g_assert_cmpuint(found->total_ns, ==, end_of(t[2]));
  g_assert_cmpuint(found->critical_ns, ==,
                   t[0]->duration_ns + longer->duration_ns + t[2]->duration_ns);
  assert_matches(found->dot,
                 "digraph*first?n*.??? µs\", color=red]*a \\\"slow\\\"*n0 -> n? [color=red]*");
  assert_matches(found->trace,
                 "{\"traceEvents\": [\n  {\"name\": \"first\", \"ph\": \"X\", *\"ts\": 0.000, *"
                 "\"name\": \"a \\u0022slow\\u0022\\u000aone\"*}\n]}\n");
}

static void composed_tasks_are_timed_and_loops_as_a_whole(tfcap_device *device) {
  int *left = shared_ints(device, 2);
  g_autoptr(tfcap_graph) part = tfcap_graph_new(device), step = tfcap_graph_new(device),
                         graph = tfcap_graph_new(device);
  g_autoptr(tfcap_timings) found = NULL;
  g_autoptr(GString) names = g_string_new(NULL);
  assert_ok(tfcap_host(tfcap_add(part, "nap"), nap, NULL));
  set_step(tfcap_add(step, "count"), device, left, 1, -1);
  assert_ok(tfcap_compose(append_task(graph, "part"), part));
  assert_ok(tfcap_while(append_task(graph, "loop"), left, step));
  assert_ok(tfcap_reduce(append_task(graph, "sum"), "int", left + 1, left, 1, &(int){7}, NULL));
  *left = 3;
  assert_ok(tfcap_profile(graph, NULL, &found));
  g_assert_cmpint(left[1], ==, 7);
  for (size_t i = 0; i < found->num_tasks; i++) {
    g_string_append_printf(names, "%s ", tfcap_task_name(found->tasks[i]->task));
    g_assert_true(found->tasks[i]->critical);
  }
  g_assert_cmpstr(names->str, ==, "part loop sum nap ");
  g_assert_cmpuint(found->tasks[0]->duration_ns, >=, NAP_NS);
  g_assert_cmpuint(found->critical_ns, <=, found->total_ns);
}

static void it_leaves_the_executable_alone(tfcap_device *device) {
  int *cell = shared_ints(device, 1);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  g_autoptr(tfcap_timings) empty = NULL, found = NULL;
  assert_ok(tfcap_profile(graph, NULL, &empty));
  g_assert_cmpuint(empty->num_tasks + empty->total_ns, ==, 0);
  for (int i = 0; i < 4; i++) set_small_step(append_task(graph, NULL), cell, 1, 1);
  run_and_wait(graph);
  set_small_step(tfcap_get_task(graph, 0), cell, 1, 10);
  assert_ok(tfcap_profile(graph, NULL, &found));
  run_and_wait(graph);
  g_assert_cmpint(*cell, ==, 4 + 13 + 13);
  g_assert_cmpuint(found->num_tasks, ==, 4);
  assert_steps(graph, 1, 0, 0, 2);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("the-critical-path-takes-the-longer-branch", the_critical_path_takes_the_longer_branch);
  add_test("composed-tasks-are-timed-and-loops-as-a-whole",
           composed_tasks_are_timed_and_loops_as_a_whole);
  add_test("it-leaves-the-executable-alone", it_leaves_the_executable_alone);
  return g_test_run();
}
