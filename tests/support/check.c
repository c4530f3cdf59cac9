#include "support/check.h"

#include <glib/gstdio.h>
#include <stdlib.h>

typedef struct {
  device_test test;
  tfcap_backend backend;
  bool is_long;
} test_case;

typedef struct {
  tfcap_device *device;
  tfcap_memory kind;
  void *memory;
} allocation;

static char *folder;

bool is_long_run(void) { return g_strcmp0(g_getenv("TFCAP_LONG"), "1") == 0; }

bool skips_as_long(void) {
  if (!is_long_run()) g_test_skip("it is for make test-long");
  return !is_long_run();
}

static void run_case(const void *data) {
  /* Held for the whole run, because making a context takes a good part of a second. */
  static tfcap_device *gpu;
  const test_case *self = data;
  g_autoptr(tfcap_device) device = NULL;
  if (self->is_long && skips_as_long()) return;
  if (tfcap_device_open(self->backend, 0, &device) != TFCAP_OK) {
    if (g_strcmp0(g_getenv("TFCAP_REQUIRE_GPU"), "1") == 0)
      g_test_fail_printf("%s", tfcap_last_error());
    else
      g_test_skip(tfcap_last_error());
    return;
  }
  if (!gpu && on_gpu(device)) gpu = tfcap_device_ref(device);
  self->test(device);
}

static void add_case(const char *prefix, const char *name, test_case self) {
  g_autofree char *path = g_strconcat(prefix, name, NULL);
  g_test_add_data_func_full(path, g_memdup2(&self, sizeof self), run_case, g_free);
}

void add_cpu_test(const char *name, device_test test) {
  add_case("/cpu/", name, (test_case){test, TFCAP_BACKEND_CPU});
}

void add_gpu_test(const char *name, device_test test) {
  add_case("/cuda/", name, (test_case){test, TFCAP_BACKEND_CUDA});
}

void add_test(const char *name, device_test test) {
  add_cpu_test(name, test);
  add_gpu_test(name, test);
}

void add_long_test(const char *name, device_test test) {
  add_case("/cpu/", name, (test_case){test, TFCAP_BACKEND_CPU, .is_long = true});
  add_gpu_test(name, test);
}

bool on_gpu(const tfcap_device *device) {
  return tfcap_device_backend(device) == TFCAP_BACKEND_CUDA;
}

int rounds(const tfcap_device *device, int quick, int full) {
  return on_gpu(device) && g_strcmp0(g_getenv("TFCAP_QUICK"), "1") != 0 ? full : quick;
}

bool in_parent_of_subprocess(void) {
  if (g_test_subprocess()) return false;
  g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
  g_test_trap_assert_passed();
  return true;
}

void check_failed(const char *file, int line, const char *call, tfcap_status status) {
  g_error("%s:%d: %s gave status %d: %s", file, line, call, status, tfcap_last_error());
  abort();
}

static void free_allocation(void *data) {
  g_autofree allocation *self = data;
  tfcap_free(self->device, self->kind, self->memory);
}

void *test_alloc(tfcap_device *device, tfcap_memory kind, size_t bytes) {
  allocation self = {device, kind, NULL};
  assert_ok(tfcap_alloc(device, kind, bytes, &self.memory));
  g_test_queue_destroy(free_allocation, g_memdup2(&self, sizeof self));
  return self.memory;
}

static void remove_tree(const char *path) {
  g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
  for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
    g_autofree char *child = g_build_filename(path, name, NULL);
    remove_tree(child);
  }
  (void)g_remove(path);
}

static void remove_folder(void *unused G_GNUC_UNUSED) {
  remove_tree(folder);
  g_clear_pointer(&folder, g_free);
}

const char *test_folder(void) {
  if (folder) return folder;
  folder = g_dir_make_tmp("tfcap-tést XXXXXX", NULL);
  g_test_queue_destroy(remove_folder, NULL);
  return folder;
}

const char *test_file(const char *name, const char *content) {
  char *path = g_build_filename(test_folder(), name, NULL);
  g_test_queue_free(path);
  g_assert_true(g_file_set_contents(path, content, -1, NULL));
  return path;
}

const char *with_source(const char *text, const char *source) {
  g_autofree char *quoted = g_strdup_printf("'%s'", test_file("old.cu", source));
  GString *whole = g_string_new(text);
  g_string_replace(whole, "FILE", quoted, 0);
  g_test_queue_free(whole->str);
  return g_string_free(whole, FALSE);
}

void run_and_wait(tfcap_graph *graph) {
  assert_ok(tfcap_run(graph, NULL));
  assert_ok(tfcap_wait(graph));
}

void copy_now(tfcap_device *device, void *dst, const void *src, size_t bytes) {
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  assert_ok(tfcap_memcpy(tfcap_add(graph, "copy"), dst, src, bytes));
  run_and_wait(graph);
}

tfcap_counters counters_of(const tfcap_graph *graph) {
  tfcap_counters counters = {sizeof counters};
  assert_ok(tfcap_get_counters(graph, &counters));
  return counters;
}
