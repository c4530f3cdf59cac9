/* Loggers, and the errors that only they and tfcap_last_error can tell. */
#include "graph/tasks.h"

#include <glib/gstdio.h>

static void append_entry(const tfcap_log_entry *entry, void *text) {
  g_assert_true(g_str_has_suffix(entry->location.file, ".c") && entry->location.line > 0);
  g_string_append_printf(text, "%d %s: %s\n", entry->level, entry->topic, entry->text);
}

static void end_log(void *text) {
  tfcap_remove_logger(append_entry, text);
  g_string_free(text, TRUE);
}

/* Collects the log in a string, which lasts until the end of the test. */
static GString *start_log(tfcap_log_level level) {
  GString *text = g_string_new(NULL);
  assert_ok(tfcap_add_logger(level, append_entry, text));
  g_test_queue_destroy(end_log, text);
  return text;
}

static tfcap_status compile_and_drop(tfcap_device *device) {
  const tfcap_source source = {sizeof source, "__global__ void k() {}", "mine.cu"};
  g_autoptr(tfcap_module) module = NULL;
  return tfcap_compile(device, &source, &module);
}

static void each_logger_gets_its_levels(tfcap_device *device) {
  if (in_parent_of_subprocess()) return;
  const GString *warnings = start_log(TFCAP_LOG_WARNING), *info = start_log(TFCAP_LOG_INFO);
  GString *all = start_log(TFCAP_LOG_ERROR);
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  assert_ok(tfcap_add_logger(TFCAP_LOG_DEBUG, append_entry, all));
  g_setenv("TFCAP_CACHE_DIR", test_folder(), TRUE);
  assert_ok(compile_and_drop(device));
  assert_ok(compile_and_drop(device));
  set_step(tfcap_add(graph, NULL), device, shared_ints(device, 1), 1, 1);
  run_and_wait(graph);
  g_assert_cmpstr(warnings->str, ==, "");
  assert_matches(info->str, "*3 compile: compiled mine.cu*3 compile: cache hit: loaded mine.cu*");
  g_assert_null(strstr(info->str, "instantiating"));
  assert_matches(all->str, "*compiled mine.cu*4 graph: instantiating 1 tasks*for the first time\n");

  g_string_truncate(all, 0);
  run_and_wait(graph);
  tfcap_remove_logger(append_entry, all);
  assert_ok(compile_and_drop(device));
  g_assert_cmpstr(all->str, ==, "");
  assert_fails(tfcap_add_logger(TFCAP_LOG_INFO, NULL, NULL), TFCAP_ERROR_INVALID, "*fn is NULL");
}

static void errors_say_where_they_were_found(tfcap_device *device) {
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(device);
  void *memory = NULL;
  g_setenv("TFCAP_MAX_DEVICE_MIB", "1", TRUE);
  assert_fails(tfcap_alloc(device, TFCAP_MEMORY_DEVICE, 2 << 20, &memory),
               TFCAP_ERROR_OUT_OF_MEMORY, "*");
  g_unsetenv("TFCAP_MAX_DEVICE_MIB");
  assert_matches(tfcap_last_error_location().file, "*device/memory.c");
  assert_fails(tfcap_set_flags(graph, 1U << 30), TFCAP_ERROR_INVALID, "*");
  g_assert_cmpstr(tfcap_last_error_location().function, ==, "tfcap_set_flags");
}

static void misused_memory_stays_as_it_is(tfcap_device *device) {
  static char own[4096];
  GString *log = start_log(TFCAP_LOG_ERROR);
  char *pinned = test_alloc(device, TFCAP_MEMORY_PINNED, 64);
  tfcap_device_counters before = {sizeof before}, after = before;
  assert_ok(tfcap_register(device, own, sizeof own));
  assert_ok(tfcap_device_get_counters(device, &before));
  const struct {
    void *memory;
    bool unregisters;
    tfcap_memory kind;
    const char *message;
  } cases[] = {
      {own + 1, true, 0, "tfcap_unregister: * is not the start of any registered memory*"},
      {pinned, true, 0, "tfcap_unregister: * is pinned memory from tfcap_alloc, not registered*"},
      {pinned, false, TFCAP_MEMORY_DEVICE, "tfcap_free: * is pinned memory*, not device memory*"},
      {pinned + 1, false, TFCAP_MEMORY_PINNED, "tfcap_free: * is not the start of any pinned*"},
      {own, false, TFCAP_MEMORY_PINNED, "tfcap_free: * is registered memory, not pinned*"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_string_truncate(log, 0);
    if (cases[i].unregisters)
      tfcap_unregister(device, cases[i].memory);
    else
      tfcap_free(device, cases[i].kind, cases[i].memory);
    assert_matches(tfcap_last_error(), cases[i].message);
    g_assert_nonnull(strstr(log->str, tfcap_last_error()));
  }
  assert_ok(tfcap_device_get_counters(device, &after));
  g_assert_true(after.pinned_bytes == before.pinned_bytes &&
                after.device_bytes == before.device_bytes);
  tfcap_unregister(device, own);
}

static void a_silent_compiler_is_explained(tfcap_device *device) {
  if (in_parent_of_subprocess()) return;
  static const char *const cases[][2] = {
      {"kill -KILL $$", "the compiler '*' was ended by signal 9 (*)"},
      {"exit 3", "the compiler '*' failed with status 3 and no message"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *script = g_strdup_printf(
        "#!/bin/sh\ncase $* in *-shared*) %s;; *) c++ \"$@\";; esac\n", cases[i][0]);
    const char *path = test_file("compiler", script);
    g_assert_no_errno(g_chmod(path, 0700));
    g_setenv("TFCAP_CXX", path, TRUE);
    g_setenv("TFCAP_CACHE_DIR", test_folder(), TRUE);
    assert_fails(compile_and_drop(device), TFCAP_ERROR_COMPILE, cases[i][1]);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_test("each-logger-gets-its-levels", each_logger_gets_its_levels);
  add_test("errors-say-where-they-were-found", errors_say_where_they_were_found);
  add_test("misused-memory-stays-as-it-is", misused_memory_stays_as_it_is);
  add_cpu_test("a-silent-compiler-is-explained", a_silent_compiler_is_explained);
  return g_test_run();
}
