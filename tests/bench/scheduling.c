/* How scheduling grows from 100,000 to 1,000,000 tasks. It needs no GPU, and fails if ten times the
 * tasks take more than 25 times the time (caches account for some) or 12 times the memory. */
#include "schedule/schedule.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const shapes[] = {"deep", "wide", "tree", "layers", "random"};

typedef struct {
  double milliseconds, megabytes;
} cost;

static GArray *edges_of(size_t shape, uint32_t tasks) {
  GArray *edges = g_array_new(FALSE, FALSE, sizeof(edge));
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (uint32_t to = 1; to < tasks; to++) {
    uint32_t layer = to < 100 ? 0 : to - to % 100 - 100;
    const uint32_t from[][2] = {{to - 1, 0},
                                {0, 0},
                                {(to - 1) / 2, (to - 1) / 2},
                                {to < 100 ? 0 : layer + g_rand_int(random) % 100,
                                 to < 100 ? 0 : layer + g_rand_int(random) % 100},
                                {g_rand_int(random) % to, g_rand_int(random) % to}};
    for (int i = 0; i < (from[shape][0] == from[shape][1] ? 1 : 2); i++)
      g_array_append_vals(edges, &(edge){from[shape][i], to}, 1);
  }
  return edges;
}

static double peak_megabytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return (double)usage.ru_maxrss / 1024;
}

/* Measures in a child process, so that the peak memory belongs to this measurement alone. */
static cost measure(size_t shape, tfcap_optimizer which, uint32_t tasks) {
  cost *shared =
      mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (fork() == 0) {
    double before = peak_megabytes();
    GArray *edges = edges_of(shape, tasks);
    shared->milliseconds = G_MAXDOUBLE;
    for (int i = 0; i < 3; i++) {
      g_auto(schedule) plan = {0};
      uint32_t culprit = 0;
      gint64 start = g_get_monotonic_time();
      if (schedule_make(which, 0, tasks, (edge *)edges->data, edges->len, &plan, &culprit))
        g_error("%s", tfcap_last_error());
      shared->milliseconds =
          MIN(shared->milliseconds, (double)(g_get_monotonic_time() - start) / 1000);
      if (i == 0) shared->megabytes = peak_megabytes() - before;
    }
    _exit(0);
  }
  wait(NULL);
  return *shared;
}

int main(void) {
  static const struct {
    const char *name;
    tfcap_optimizer which;
  } optimizers[] = {{"auto", TFCAP_OPTIMIZER_AUTO},
                    {"exact", TFCAP_OPTIMIZER_EXACT},
                    {"round-robin", TFCAP_OPTIMIZER_ROUND_ROBIN},
                    {"sequential", TFCAP_OPTIMIZER_SEQUENTIAL}};
  bool met = true;
  printf("%-19s %20s %20s\n", "", "100,000 tasks", "1,000,000 tasks");
  for (size_t s = 0; s < G_N_ELEMENTS(shapes); s++) {
    for (size_t o = 0; o < G_N_ELEMENTS(optimizers); o++) {
      cost small = measure(s, optimizers[o].which, 100000),
           large = measure(s, optimizers[o].which, 1000000);
      bool linear =
          large.milliseconds < 25 * small.milliseconds && large.megabytes < 12 * small.megabytes;
      printf("%-7s %-11s %7.1f ms %6.1f MB %7.1f ms %6.1f MB%s\n", shapes[s], optimizers[o].name,
             small.milliseconds, small.megabytes, large.milliseconds, large.megabytes,
             linear ? "" : "  MISSED");
      met = met && linear;
    }
  }
  return !met;
}
