/* CUDA picks a graph's streams by its edges. Where forks and joins follow each other, it only comes
 * back to the same streams if each task also depends on the one before it in its lane, as it would
 * in a capture. That makes such a graph much quicker to instantiate, and a little to launch. */
#include "schedule/lanes.h"

void link_lanes(schedule *out) {
  uint32_t n = out->num_tasks, count = 0;
  /* By lane: 1 + its latest task. */
  g_autofree uint32_t *lane_end = g_new0(uint32_t, out->num_lanes);
  g_autofree uint32_t *reduced = out->deps;
  out->deps = g_new(uint32_t, (size_t)out->first_dep[n] + n);
  for (uint32_t place = 0, e = 0; place < n; place++) {
    uint32_t task = out->order[place], *end = &lane_end[out->lane[task]];
    if (*end) out->deps[count++] = *end - 1;
    for (; e < out->first_dep[place + 1]; e++)
      if (reduced[e] + 1 != *end) out->deps[count++] = reduced[e];
    out->first_dep[place + 1] = count;
    *end = task + 1;
  }
}
