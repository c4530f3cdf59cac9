/* The kernels around text bodies compile for each kind of GPU, on a machine without one. None uses
 * local memory, as a merged launch would if each thread copied its table. */
#include "device/cuda/nvrtc_compile.h"
#include "graph/tasks.h"

static const device_ops *cpu_ops;
static int sources;

static tfcap_status compile_for_gpus_too(tfcap_device *device, const tfcap_source *source,
                                         binary *out) {
  static const int architectures[] = {61, 75, 90, 120};
  static const char *const options[] = {"--ptxas-options=--warn-on-local-memory-usage",
                                        "--ptxas-options=--warning-as-error", NULL};
  tfcap_source strict = *source;
  strict.options = options;
  for (size_t i = 0; i < G_N_ELEMENTS(architectures); i++) {
    binary made = {0};
    const tfcap_status status = nvrtc_compile(&strict, architectures[i], &made);
    if (status == TFCAP_ERROR_UNSUPPORTED && architectures[i] < 75)
      continue; /* CUDA 13 has dropped these GPUs. */
    assert_ok(status);
    g_bytes_unref(made.image);
    g_strfreev(made.symbols);
  }
  sources++;
  return cpu_ops->compile(device, source, out);
}

static void each_kind_of_task_compiles(tfcap_device *device) {
  int *items = shared_ints(device, 8);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device), body = tfcap_graph_new(device);
  g_setenv("TFCAP_CACHE_DIR", test_folder(), TRUE);
  device_ops ops = *(cpu_ops = device->ops);
  ops.compile = compile_for_gpus_too;
  device->ops = &ops;
  set_small_step(tfcap_add(graph, NULL), items, 1, 1);
  assert_ok(tfcap_for_each_index(
      tfcap_add(graph, NULL), 0, 8, 1,
      BODY("a[i] *= gain;", TFCAP_ARG(int *, a, items), TFCAP_ARG(float, gain, 2))));
  assert_ok(tfcap_for_each(tfcap_add(graph, NULL), "int", items, 8, PLAIN_BODY("x++;")));
  assert_ok(tfcap_for_each(tfcap_add(graph, NULL), "uint8_t", items, 8, PLAIN_BODY("x++;")));
  assert_ok(tfcap_transform(tfcap_add(graph, NULL), "float", items, "int16_t", items, 8,
                            PLAIN_BODY("return x;")));
  assert_ok(tfcap_transform2(tfcap_add(graph, NULL), "int", items, "int", items, "uint8_t", items,
                             8, PLAIN_BODY("return x + y;")));
  assert_ok(tfcap_reduce(tfcap_add(graph, NULL), "double", items, items, 4, NULL, NULL));
  assert_ok(tfcap_scan(tfcap_add(graph, NULL), "int", items, items, 8, NULL, NULL));
  assert_ok(tfcap_sort(tfcap_add(graph, NULL), "float", items, 8, NULL));
  assert_ok(tfcap_while(tfcap_add(graph, NULL), items, body));
  assert_ok(tfcap_prepare(graph));
  device->ops = cpu_ops;
  g_assert_cmpint(sources, ==, 10);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_cpu_test("each-kind-of-task-compiles", each_kind_of_task_compiles);
  return g_test_run();
}
