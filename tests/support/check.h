/* What all tests share: running one test on both devices, and assertions on statuses. */
#pragma once

#include "cleanup.h"

#include <string.h>

G_BEGIN_DECLS

typedef void (*device_test)(tfcap_device *device);

/* These add /cpu/NAME, /cuda/NAME or both. Without a GPU, /cuda/NAME is skipped, or fails under
 * TFCAP_REQUIRE_GPU=1. */
void add_cpu_test(const char *name, device_test test);
void add_gpu_test(const char *name, device_test test);
void add_test(const char *name, device_test test);
/* As add_test, for a test that compiles many kernels. The CPU device runs it only in a long run. */
void add_long_test(const char *name, device_test test);

/* Whether TFCAP_LONG is 1. */
bool is_long_run(void);
/* Outside a long run, this skips the test and returns true. */
bool skips_as_long(void);

bool on_gpu(const tfcap_device *device);

/* How many rounds of a long test to run: `full` on a GPU, `quick` on the CPU device and under
 * TFCAP_QUICK=1. */
int rounds(const tfcap_device *device, int quick, int full);

/* For a test that spoils its process: runs the test again in a new process, checks that it passes,
 * and returns true. In the new process, it only returns false. */
bool in_parent_of_subprocess(void);

G_NORETURN void check_failed(const char *file, int line, const char *call, tfcap_status status);

#define assert_ok(call)                                                        \
  do {                                                                         \
    tfcap_status checked = (call);                                             \
    if (checked != TFCAP_OK) check_failed(__FILE__, __LINE__, #call, checked); \
  } while (0)

/* The call fails with `status`, and its message matches the glob `pattern`. */
#define assert_fails(call, status, pattern)                                          \
  do {                                                                               \
    tfcap_status checked = (call);                                                   \
    if (checked != (status) || !g_pattern_match_simple(pattern, tfcap_last_error())) \
      check_failed(__FILE__, __LINE__, #call, checked);                              \
  } while (0)

#define assert_matches(text, pattern)                                                       \
  do {                                                                                      \
    if (!g_pattern_match_simple(pattern, text)) g_error("'%s' is not '%s'", text, pattern); \
  } while (0)

/* Memory and files that last until the end of the test. */
void *test_alloc(tfcap_device *device, tfcap_memory kind, size_t bytes);
const char *test_folder(void);
const char *test_file(const char *name, const char *content);

/* Gives `text` with each FILE replaced by the quoted path of a file that holds `source`. */
const char *with_source(const char *text, const char *source);

void run_and_wait(tfcap_graph *graph);
void copy_now(tfcap_device *device, void *dst, const void *src, size_t bytes);
tfcap_counters counters_of(const tfcap_graph *graph);

G_END_DECLS

#ifdef __cplusplus
template <class T> T *pinned(tfcap_device *device, size_t count) {
  return static_cast<T *>(test_alloc(device, TFCAP_MEMORY_PINNED, count * sizeof(T)));
}
#endif
