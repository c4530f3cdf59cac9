/* Devices, compiling, and the kernel cache. */
#include "device/cache.h"
#include "graph/tasks.h"

#include <gio/gio.h>
#include <glib/gstdio.h>
#include <linux/capability.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <utime.h>

static const char *const kernel_names[] = {"ns::put<int>", NULL};
static const char uses_header[] = "#include \"value.h\"\n"
                                  "namespace ns { template <class T> __global__ void put(T *cell) {"
                                  " *cell = VALUE + EXTRA; } }";

static void restore_cache(void *folder) {
  if (folder)
    g_setenv("TFCAP_CACHE_DIR", folder, TRUE);
  else
    g_unsetenv("TFCAP_CACHE_DIR");
  g_free(folder);
}

static const char *use_cache(const char *name) {
  g_autofree char *folder = g_build_filename(test_folder(), name, NULL);
  g_test_queue_destroy(restore_cache, g_strdup(g_getenv("TFCAP_CACHE_DIR")));
  g_setenv("TFCAP_CACHE_DIR", folder, TRUE);
  return g_getenv("TFCAP_CACHE_DIR");
}

static GPtrArray *files_in(const char *folder) {
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  for (const char *name = NULL; listing && (name = g_dir_read_name(listing));)
    g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
  return paths;
}

static int compile_and_run(tfcap_device *device, const char *define) {
  g_autofree char *include = g_strconcat("-I", test_folder(), NULL);
  tfcap_source source = {sizeof source, uses_header, "put.cu", kernel_names,
                         (const char *[]){include, define, NULL}};
  g_autoptr(tfcap_module) module = NULL;
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  int *cell = shared_ints(device, 1);
  tfcap_arg arg = TFCAP_ARG(int *, cell, cell);
  tfcap_launch launch = {sizeof launch, NULL, {1}, {1}, 0, &arg, 1};
  assert_ok(tfcap_compile(device, &source, &module));
  assert_fails(tfcap_module_function(module, "absent", &launch.function), TFCAP_ERROR_INVALID,
               "kernel 'absent': it is not*");
  assert_ok(tfcap_module_function(module, kernel_names[0], &launch.function));
  assert_ok(tfcap_kernel(tfcap_add(graph, NULL), &launch));
  run_and_wait(graph);
  return *cell;
}

static void cache_follows_includes_and_options(tfcap_device *device) {
  const char *cache = use_cache("cache");
  test_file("value.h", "#include \"deeper.h\"");
  test_file("deeper.h", "#define VALUE 10");
  g_assert_cmpint(compile_and_run(device, "-DEXTRA=1"), ==, 11);
  g_assert_cmpint(compile_and_run(device, "-DEXTRA=1"), ==, 11);
  g_assert_cmpint(compile_and_run(device, "-DEXTRA=2"), ==, 12);
  test_file("deeper.h", "#define VALUE 20");
  g_assert_cmpint(compile_and_run(device, "-DEXTRA=2"), ==, 22);
  g_autoptr(GPtrArray) entries = files_in(cache);
  g_assert_cmpuint(entries->len, ==, 3);
}

static void cache_is_used_and_mended(tfcap_device *device) {
  const char *cache = use_cache("cache");
  test_file("value.h", "#define VALUE 10");
  compile_and_run(device, "-DEXTRA=1");
  g_autoptr(GPtrArray) entries = files_in(cache);
  const char *path = entries->pdata[0];
  GStatBuf before, after;
  g_assert_no_errno(g_stat(path, &before));
  g_assert_cmpint(compile_and_run(device, "-DEXTRA=1"), ==, 11);
  g_assert_no_errno(g_stat(path, &after));
  g_assert_cmpuint(before.st_ino, ==, after.st_ino);

  g_autofree char *content = NULL;
  gsize bytes = 0;
  g_assert_true(g_file_get_contents(path, &content, &bytes, NULL));
  content[bytes / 2] ^= 1;
  const gssize lengths[] = {(gssize)bytes, (gssize)bytes / 2, 0};
  for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
    g_assert_true(g_file_set_contents(path, content, lengths[i], NULL));
    g_assert_no_errno(g_stat(path, &before));
    g_assert_cmpint(compile_and_run(device, "-DEXTRA=1"), ==, 11);
    g_assert_no_errno(g_stat(path, &after));
    g_assert_cmpuint(before.st_ino, !=, after.st_ino);
  }
}

static void works_without_a_cache(tfcap_device *device) {
  test_file("value.h", "#define VALUE 10");
  use_cache("value.h/not a folder");
  g_assert_cmpint(compile_and_run(device, "-DEXTRA=1"), ==, 11);
}

/* Root may write anywhere, so this drops that capability. Becoming another user would not do,
 * because that user might not reach a compiler in root's folders. */
static void heed_permissions(bool heed) {
  struct __user_cap_header_struct thread = {_LINUX_CAPABILITY_VERSION_3, 0};
  struct __user_cap_data_struct caps[_LINUX_CAPABILITY_U32S_3] = {0};
  g_assert_no_errno((int)syscall(SYS_capget, &thread, caps));
  caps[0].effective = caps[0].permitted & ~(heed ? 1U << CAP_DAC_OVERRIDE : 0);
  g_assert_no_errno((int)syscall(SYS_capset, &thread, caps));
}

static void works_with_a_read_only_cache(tfcap_device *device) {
  const char *cache = use_cache("cache");
  test_file("value.h", "#define VALUE 10");
  compile_and_run(device, "-DEXTRA=1");
  g_autoptr(GPtrArray) before = files_in(cache);
  g_assert_no_errno(g_chmod(before->pdata[0], 0444));
  g_assert_no_errno(g_chmod(cache, 0555));
  tfcap_device_counters old = {sizeof old}, now = old;
  assert_ok(tfcap_device_get_counters(device, &old));

  heed_permissions(true);
  g_assert_cmpint(compile_and_run(device, "-DEXTRA=1"), ==, 11);
  g_assert_cmpint(compile_and_run(device, "-DEXTRA=2"), ==, 12);
  heed_permissions(false);

  g_autoptr(GPtrArray) after = files_in(cache);
  g_assert_cmpuint(after->len, ==, 1);
  assert_ok(tfcap_device_get_counters(device, &now));
  g_assert_cmpuint(now.cache_hits, ==, old.cache_hits + 1);
  g_assert_no_errno(g_chmod(cache, 0700));
}

/* Writes are cut short at 64 bytes, as on a full disk. Only a GPU compiles here, because the CPU
 * device's compiler has to write files too. */
static void works_with_a_full_cache(tfcap_device *device) {
  if (in_parent_of_subprocess()) return;
  const char *cache = use_cache("cache");
  g_auto(binary)
      code = {g_bytes_new_static(uses_header, sizeof uses_header), g_strsplit("k", " ", -1)},
      read = {0};
  test_file("value.h", "#define VALUE 10");
  (void)signal(SIGXFSZ, SIG_IGN);
  g_assert_no_errno(setrlimit(RLIMIT_FSIZE, &(struct rlimit){64, 64}));
  if (on_gpu(device)) g_assert_cmpint(compile_and_run(device, "-DEXTRA=1"), ==, 11);
  cache_write("key", &code);
  g_assert_false(cache_read("key", &read));
  g_autoptr(GPtrArray) entries = files_in(cache);
  g_assert_cmpuint(entries->len, ==, 0);
}

/* Each process keeps emptying the cache that the others write and read. */
static void cache_is_shared_by_racing_processes(tfcap_device *device) {
  if (g_getenv("TFCAP_TEST_RACER")) {
    for (int i = 0; i < 6; i++) {
      tfcap_source source = {sizeof source, "__global__ void k(int *cell) { *cell = 1; }",
                             .kernels = (const char *[]){"k", NULL}};
      g_autoptr(tfcap_module) module = NULL;
      tfcap_function *function = NULL;
      assert_ok(tfcap_compile(device, &source, &module));
      assert_ok(tfcap_module_function(module, "k", &function));
      if (i % 2) cache_trim(0);
    }
    return;
  }
  use_cache("cache");
  GSubprocess *racers[4];
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE);
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  g_subprocess_launcher_setenv(launcher, "TFCAP_TEST_RACER", "1", TRUE);
  for (int i = 0; i < 4; i++)
    racers[i] = g_subprocess_launcher_spawn(launcher, NULL, program, "-p", g_test_get_path(), NULL);
  for (int i = 0; i < 4; i++) {
    g_assert_true(g_subprocess_wait_check(racers[i], NULL, NULL));
    g_object_unref(racers[i]);
  }
}

static void cache_drops_its_oldest(void) {
  const char *cache = use_cache(".");
  const char *other = test_file("notes.txt", "not an entry, however long it is"), *entries[3];
  for (int i = 0; i < 3; i++) {
    g_autofree char *name = g_strdup_printf("%064d.kernel", i);
    entries[i] = test_file(name, "0123456789");
    g_assert_no_errno(g_utime(entries[i], &(struct utimbuf){0, 1000 + (i + 2) % 3}));
  }
  cache_trim(25);
  g_autoptr(GPtrArray) left = files_in(cache);
  g_assert_cmpuint(left->len, ==, 3);
  g_assert_false(g_file_test(entries[1], G_FILE_TEST_EXISTS));
  g_assert_true(g_file_test(other, G_FILE_TEST_EXISTS));
}

static void *compile_shared(void *device) {
  tfcap_source source = {sizeof source, "__global__ void shared_by_threads() {}"};
  tfcap_module *module = NULL;
  assert_ok(tfcap_compile(device, &source, &module));
  return module;
}

static void threads_share_one_module(tfcap_device *device) {
  GThread *threads[8];
  tfcap_module *modules[8];
  use_cache("cache");
  for (int i = 0; i < 8; i++) threads[i] = g_thread_new(NULL, compile_shared, device);
  for (int i = 0; i < 8; i++) modules[i] = g_thread_join(threads[i]);
  for (int i = 0; i < 8; i++) g_assert_true(modules[i] == modules[0]);
  for (int i = 0; i < 8; i++) tfcap_module_unref(modules[i]);
}

static void errors_point_at_the_line(tfcap_device *device) {
  tfcap_source source = {sizeof source, "\n__global__ void k() { nonsense; }", "mine.cu"};
  tfcap_module *module = NULL;
  assert_fails(tfcap_compile(device, &source, &module), TFCAP_ERROR_COMPILE,
               on_gpu(device) ? "*mine.cu(2)*nonsense*" : "*mine.cu:2*nonsense*");
  g_assert_null(module);
  source.text = "__device__ int f(int x) { x * 2; } __global__ void k(int *p) { *p = f(*p); }";
  assert_fails(tfcap_compile(device, &source, &module), TFCAP_ERROR_COMPILE, "*return*");
}

static void cpu_refuses_barriers(tfcap_device *device) {
  tfcap_source source = {sizeof source, "__global__ void k() { __syncthreads(); }"};
  tfcap_module *module = NULL;
  assert_fails(tfcap_compile(device, &source, &module), TFCAP_ERROR_COMPILE,
               "*__syncthreads needs a GPU*");
}

static int forks;
static void count_fork(void) { forks++; }

static void compiles_without_forking(tfcap_device *device) {
  use_cache("forks");
  test_file("value.h", "#define VALUE 40");
  g_assert_cmpint(pthread_atfork(count_fork, NULL, NULL), ==, 0);
  g_assert_cmpint(compile_and_run(device, "-DEXTRA=2"), ==, 42);
  g_assert_cmpint(forks, ==, 0);
}

static void loads_cubins(tfcap_device *device) {
  const char *none[] = {NULL};
  tfcap_source source = {sizeof source, "extern \"C\" __global__ void k(int) {}", "k.cu", none,
                         none};
  g_auto(binary) code = {0};
  g_autoptr(tfcap_module) module = NULL;
  tfcap_function *function = NULL;
  assert_ok(device->ops->compile(device, &source, &code));
  assert_fails(tfcap_module_load(device, "no code", 7, &module), TFCAP_ERROR_DEVICE,
               "*ModuleLoad*");
  assert_fails(tfcap_module_load(device, g_bytes_get_data(code.image, NULL), 200, &module),
               TFCAP_ERROR_INVALID, "*cut short");
  assert_ok(tfcap_module_load(device, g_bytes_get_data(code.image, NULL),
                              g_bytes_get_size(code.image), &module));
  assert_ok(tfcap_module_function(module, "k", &function));
  g_assert_cmpuint(function->args_bytes, ==, sizeof(int));
}

static void devices_are_shared(tfcap_device *device) {
  tfcap_device *again = NULL;
  void *memory = NULL;
  assert_ok(tfcap_device_open(tfcap_device_backend(device), 0, &again));
  g_assert_true(again == device);
  tfcap_device_unref(again);
  assert_fails(tfcap_device_open(TFCAP_BACKEND_CUDA, 999, &again), TFCAP_ERROR_NO_DEVICE,
               "*no CUDA*");
  assert_fails(tfcap_alloc(device, TFCAP_MEMORY_DEVICE, (size_t)1 << 50, &memory),
               TFCAP_ERROR_OUT_OF_MEMORY, "*device memory*out of memory");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("cache-follows-includes-and-options", cache_follows_includes_and_options);
  add_test("cache-is-used-and-mended", cache_is_used_and_mended);
  add_test("works-without-a-cache", works_without_a_cache);
  add_test("works-with-a-read-only-cache", works_with_a_read_only_cache);
  add_test("works-with-a-full-cache", works_with_a_full_cache);
  add_test("cache-is-shared-by-racing-processes", cache_is_shared_by_racing_processes);
  g_test_add_func("/cache-drops-its-oldest", cache_drops_its_oldest);
  add_test("threads-share-one-module", threads_share_one_module);
  add_test("errors-point-at-the-line", errors_point_at_the_line);
  add_cpu_test("refuses-barriers", cpu_refuses_barriers);
  add_cpu_test("compiles-without-forking", compiles_without_forking);
  add_gpu_test("loads-cubins", loads_cubins);
  add_test("devices-are-shared", devices_are_shared);
  return g_test_run();
}
