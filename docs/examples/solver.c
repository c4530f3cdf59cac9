/* Solves a system of 65,536 equations in one launch: the device itself decides when to stop. */
#include "solver.h"

#include <stdio.h>

int main(void) {
  enum { SIDE = 256 };
  tfcap_device *device = NULL;
  check(tfcap_device_open(TFCAP_BACKEND_AUTO, 0, &device));
  const problem grid = problem_new(device, SIDE, TFCAP_MEMORY_DEVICE);
  tfcap_graph *solve = tfcap_graph_new(device), *step = tfcap_graph_new(device);
  scalars end;
  double centre = 0;

  append_step(step, &grid);
  append_start(solve, &grid);
  check(tfcap_while(append(solve, "until it is small"), grid.goes_on, step));
  check(tfcap_memcpy(append(solve, "steps"), &end, grid.s, sizeof end));
  check(tfcap_memcpy(append(solve, "centre"), &centre, grid.x + (SIDE + 1) * SIDE / 2,
                     sizeof centre));
  check(tfcap_run(solve, NULL));
  check(tfcap_wait(solve));

  /* On the unit square, the exact potential at the centre is 0.07367. */
  printf("%.5f at the centre, after %d steps in one launch\n", centre / (SIDE + 1) / (SIDE + 1),
         end.steps + 1);
  tfcap_graph_free(step);
  tfcap_graph_free(solve);
  tfcap_device_unref(device);
}
