/* A program compiled in parts. docs/library.md has the commands, and both ways to link it. */
#include "../check.h"
#include "squares.h"

int main(void) {
  tfcap_device *device;
  int *squares;
  check(tfcap_device_open(TFCAP_BACKEND_CUDA, 0, &device));
  check(tfcap_alloc(device, TFCAP_MEMORY_PINNED, 100 * sizeof *squares, (void **)&squares));
  tfcap_graph *graph = tfcap_graph_new(device);
  check(set_squares(tfcap_add(graph, "squares"), squares, 100));
  check(tfcap_run(graph, NULL));
  check(tfcap_wait(graph));
  printf("12 * 12 = %d\n", squares[12]);
  tfcap_graph_free(graph);
  tfcap_free(device, TFCAP_MEMORY_PINNED, squares);
  tfcap_device_unref(device);
  return EXIT_SUCCESS;
}
