#include "device/cpu/kernel.h"

enum { CHUNKS_A_THREAD = 4, THREADS_WORTH_SHARING = 4096 };

/* One run of a kernel. It is reference-counted, because a helper thread may reach it after the
 * kernel has finished. */
typedef struct {
  const node_params *params;
  void **args;
  GMutex lock;
  GCond finished;
  uint64_t total, chunk, taken, done;
} job;

static void job_clear(void *data) {
  job *self = data;
  g_mutex_clear(&self->lock);
  g_cond_clear(&self->finished);
}

static void take_chunks(job *self) {
  g_mutex_lock(&self->lock);
  while (self->taken < self->total) {
    uint64_t first = self->taken, end = MIN(first + self->chunk, self->total);
    self->taken = end;
    g_mutex_unlock(&self->lock);
    const cpu_entry *entry = self->params->kernel.function->handle;
    entry->run(self->args, self->params->kernel.grid, self->params->kernel.block, first, end);
    g_mutex_lock(&self->lock);
    self->done += end - first;
  }
  if (self->done == self->total) g_cond_signal(&self->finished);
  g_mutex_unlock(&self->lock);
}

static void help(void *data, void *unused G_GNUC_UNUSED) {
  take_chunks(data);
  g_atomic_rc_box_release_full(data, job_clear);
}

GThreadPool *cpu_helpers_new(void) {
  return g_thread_pool_new(help, NULL, MAX((int)g_get_num_processors() - 1, 1), FALSE, NULL);
}

void cpu_run_kernel(const node_params *params) {
  const tfcap_function *function = params->kernel.function;
  const unsigned *grid = params->kernel.grid, *block = params->kernel.block;
  GThreadPool *helpers = ((cpu_device *)function->device)->helpers;
  uint64_t threads = (uint64_t)g_thread_pool_get_max_threads(helpers) + 1;

  job *self = g_atomic_rc_box_new0(job);
  g_mutex_init(&self->lock);
  g_cond_init(&self->finished);
  self->params = params;
  self->args = g_newa(void *, function->params->len + 1);
  function_arg_pointers(function, params->kernel.args, self->args);
  self->total = (uint64_t)grid[0] * grid[1] * grid[2];
  self->chunk = self->total / (threads * CHUNKS_A_THREAD) + 1;
  if (self->total >= THREADS_WORTH_SHARING / (block[0] * block[1] * block[2]))
    for (uint64_t i = 1; i < MIN(threads, self->total); i++)
      g_thread_pool_push(helpers, g_atomic_rc_box_acquire(self), NULL);

  take_chunks(self);
  g_mutex_lock(&self->lock);
  while (self->done < self->total) g_cond_wait(&self->finished, &self->lock);
  g_mutex_unlock(&self->lock);
  g_atomic_rc_box_release_full(self, job_clear);
}
