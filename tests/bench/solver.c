/* The example's solver on 65,536 unknowns in one launch, against a launch for each step with the host
 * testing the residual. The two take turns. */
#include "solver.h"

#include <glib.h>

enum { SIDE = 256, ROUNDS = 9 };

static void run_and_wait(tfcap_graph *graph) {
  tfcap_stream stream = NULL;
  check(tfcap_graph_stream(graph, &stream));
  check(tfcap_run(graph, stream));
  check(tfcap_wait(graph));
}

static int ascending(const void *a, const void *b) {
  return (int)(*(const gint64 *)a - *(const gint64 *)b);
}

static double median(gint64 *times) {
  qsort(times, ROUNDS, sizeof *times, ascending);
  const gint64 middle = times[ROUNDS / 2];
  return (double)middle;
}

int main(void) {
  tfcap_device *device = NULL;
  check(tfcap_device_open(TFCAP_BACKEND_CUDA, 0, &device));
  /* The host reads its flag where the kernel wrote it, which spares it a copy. */
  const problem looped = problem_new(device, SIDE, TFCAP_MEMORY_DEVICE),
                stepped = problem_new(device, SIDE, TFCAP_MEMORY_PINNED);
  tfcap_graph *solve = tfcap_graph_new(device), *body = tfcap_graph_new(device),
              *start = tfcap_graph_new(device), *step = tfcap_graph_new(device);
  gint64 by_device[ROUNDS], by_host[ROUNDS];
  int steps = 0;
  append_step(body, &looped);
  append_start(solve, &looped);
  check(tfcap_while(append(solve, "loop"), looped.goes_on, body));
  append_start(start, &stepped);
  append_step(step, &stepped);

  for (int round = 0; round < ROUNDS; round++) {
    const gint64 began = g_get_monotonic_time();
    run_and_wait(solve);
    const gint64 solved = g_get_monotonic_time();
    run_and_wait(start);
    for (steps = 0; *stepped.goes_on; steps++) run_and_wait(step);
    by_device[round] = solved - began;
    by_host[round] = g_get_monotonic_time() - solved;
  }
  const double ratio = median(by_host) / median(by_device);
  printf("%s, %d steps: %.0f us in one launch, %.0f us with the host testing\nspeed-up %.2f, "
         "target 1.5%s\n",
         tfcap_device_name(device), steps, median(by_device), median(by_host), ratio,
         ratio >= 1.5 ? "" : ": MISSED");
  return ratio < 1.5;
}
