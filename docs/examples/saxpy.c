/* y = a x + y in plain C. It runs on the GPU, or without one on the CPU.
 *   gcc saxpy.c $(pkg-config --cflags --libs tfcap) */
#include "check.h"

enum { N = 1 << 20 };
static float x[N], y[N];

int main(void) {
  tfcap_device *device;
  float *dx, *dy;
  check(tfcap_device_open(TFCAP_BACKEND_AUTO, 0, &device));
  check(tfcap_alloc(device, TFCAP_MEMORY_DEVICE, sizeof x, (void **)&dx));
  check(tfcap_alloc(device, TFCAP_MEMORY_DEVICE, sizeof y, (void **)&dy));
  for (int i = 0; i < N; i++) x[i] = (float)i, y[i] = 1;

  tfcap_graph *graph = tfcap_graph_new(device);
  tfcap_task *up_x = tfcap_add(graph, "upload x"), *up_y = tfcap_add(graph, "upload y");
  tfcap_task *saxpy = tfcap_add(graph, "saxpy"), *down = tfcap_add(graph, "download");
  check(TFCAP_COPY(up_x, dx, &x[0], N));
  check(TFCAP_COPY(up_y, dy, &y[0], N));
  check(TFCAP_COPY(down, &y[0], dy, N));
  check(tfcap_precede(up_x, saxpy));
  check(tfcap_precede(up_y, saxpy));
  check(tfcap_precede(saxpy, down));

  /* The second round updates one node: nothing is compiled or instantiated again. */
  for (int a = 2; a <= 3; a++) {
    tfcap_arg arg = TFCAP_ARG(float, a, (float)a);
    tfcap_body body = {sizeof body, "return a * x + y;", &arg, 1};
    check(tfcap_transform2(saxpy, "float", dy, "float", dx, "float", dy, N, &body));
    check(tfcap_run(graph, NULL));
    check(tfcap_wait(graph));
  }

  int right = 0;
  for (int i = 0; i < N; i++) right += y[i] == (float)(5 * i + 1);
  printf("%d of %d are 5 x + 1, on %s\n", right, N, tfcap_device_name(device));
  tfcap_graph_free(graph);
  tfcap_free(device, TFCAP_MEMORY_DEVICE, dx);
  tfcap_free(device, TFCAP_MEMORY_DEVICE, dy);
  tfcap_device_unref(device);
  return right == N ? EXIT_SUCCESS : EXIT_FAILURE;
}
