#include "graph/work.h"

#include "graph/blame.h"
#include "graph/body.h"
#include "graph/check_launch.h"
#include "graph/holders.h"

#include <string.h>

void task_release_owned(tfcap_task *task) {
  if (task->latest_owned.release)
    graph_retire_work(task->graph, task->latest_owned.data, task->latest_owned.release);
  task->latest_owned.release = NULL;
  while (task->owned) {
    g_autofree owned *item = task->owned->data;
    task->owned = g_slist_delete_link(task->owned, task->owned);
    graph_retire_work(task->graph, item->data, item->release);
  }
}

void task_replace_work(tfcap_task *task, tfcap_kind kind) {
  task_release_owned(task);
  task_drop_bodies(task);
  g_clear_pointer(&task->module, tfcap_module_unref);
  g_clear_pointer(&task->compiled, compiled_body_unref);
  task->kind = kind;
  task->merged = NULL;
  task->can_be_linked = false;
  task->node.kind = NODE_EMPTY;
  task_note_changed(task);
}

typedef struct {
  tfcap_device *device;
  void *memory;
} old_scratch;

static void old_scratch_free(void *data) {
  g_autofree old_scratch *self = data;
  tfcap_free(self->device, TFCAP_MEMORY_DEVICE, self->memory);
}

void task_release_scratch(tfcap_task *task) {
  const old_scratch old = {task->graph->device, g_steal_pointer(&task->scratch)};
  if (old.memory) graph_retire_work(task->graph, g_memdup2(&old, sizeof old), old_scratch_free);
}

tfcap_status tfcap_task_scratch(tfcap_task *task, size_t bytes, void **out) {
  REQUIRE(task);
  REQUIRE(out);
  *out = task->scratch;
  if (bytes <= task->scratch_bytes) return TFCAP_OK;
  TRY(task_blame(task, tfcap_alloc(task->graph->device, TFCAP_MEMORY_DEVICE, bytes, out)));
  task_release_scratch(task);
  task->scratch = *out;
  task->scratch_bytes = bytes;
  return TFCAP_OK;
}

tfcap_status tfcap_own(tfcap_task *task, void *data, tfcap_release_fn release) {
  REQUIRE(task);
  REQUIRE(release);
  if (task->latest_owned.release)
    task->owned = g_slist_prepend(task->owned, g_memdup2(&task->latest_owned, sizeof(owned)));
  task->latest_owned = (owned){data, release};
  return TFCAP_OK;
}

tfcap_status check_count(uint64_t count, const char *unit) {
  if (count <= INT64_MAX) return TFCAP_OK;
  return FAIL(TFCAP_ERROR_INVALID, "the count of %s is %" G_GINT64_FORMAT, unit, (int64_t)count);
}

tfcap_status tfcap_noop(tfcap_task *task) {
  REQUIRE(task);
  task_replace_work(task, TFCAP_KIND_NOOP);
  return TFCAP_OK;
}

tfcap_status tfcap_memcpy(tfcap_task *task, void *dst, const void *src, size_t bytes) {
  REQUIRE(task);
  TRY(task_blame(task, check_count(bytes, "bytes")));
  if (bytes && (!dst || !src))
    return TASK_FAIL(task, TFCAP_ERROR_INVALID, "the copy's %s is NULL",
                     dst ? "source" : "destination");
  task_replace_work(task, TFCAP_KIND_MEMCPY);
  if (bytes) task->node = (node_params){NODE_COPY, .copy = {dst, src, bytes}};
  return TFCAP_OK;
}

tfcap_status tfcap_copy(tfcap_task *task, void *dst, const void *src, size_t count,
                        size_t element_bytes) {
  REQUIRE(task);
  gsize bytes = 0;
  if (!g_size_checked_mul(&bytes, count, element_bytes))
    return TASK_FAIL(task, TFCAP_ERROR_INVALID, "%zu elements of %zu bytes overflow a size_t",
                     count, element_bytes);
  return tfcap_memcpy(task, dst, src, bytes);
}

tfcap_status tfcap_memset(tfcap_task *task, void *dst, int value, size_t bytes) {
  REQUIRE(task);
  TRY(task_blame(task, check_count(bytes, "bytes")));
  if (bytes && !dst) return TASK_FAIL(task, TFCAP_ERROR_INVALID, "the memory to set is NULL");
  task_replace_work(task, TFCAP_KIND_MEMSET);
  if (bytes) task->node = (node_params){NODE_FILL, .fill = {dst, (unsigned char)value, bytes}};
  return TFCAP_OK;
}

tfcap_status tfcap_host(tfcap_task *task, void (*fn)(void *data), void *data) {
  REQUIRE(task);
  if (!fn) return TASK_FAIL(task, TFCAP_ERROR_INVALID, "the host function is NULL");
  task_replace_work(task, TFCAP_KIND_HOST);
  task->node = (node_params){NODE_HOST, .host = {fn, data}};
  return TFCAP_OK;
}

tfcap_status tfcap_on(tfcap_task *task, tfcap_stream_fn fn, void *data) {
  REQUIRE(task);
  if (!fn) return TASK_FAIL(task, TFCAP_ERROR_INVALID, "the stream callback is NULL");
  TRY(tfcap_task_need_gpu(task, "a stream callback"));
  task_replace_work(task, TFCAP_KIND_ON);
  task->on = fn;
  task->on_data = data;
  return TFCAP_OK;
}

tfcap_status task_set_kernel(tfcap_task *task, const tfcap_launch *launch, tfcap_function *merged) {
  node_params node;
  TRY(check_launch(task->graph->device, launch, &node));
  const tfcap_function *function = launch->function;
  if (task->args_capacity < function->args_bytes) {
    task->args_capacity = function->args_bytes;
    task->args = g_realloc(task->args, task->args_capacity);
  }
  for (guint i = 0; i < function->params->len; i++) {
    tfcap_arg arg;
    TRY(read_arg(launch->args, i, &arg));
    memcpy(task->args + g_array_index(function->params, param_slot, i).offset, arg.value,
           arg.bytes);
  }
  node.kernel.args = task->args;
  tfcap_module *module = tfcap_module_ref(function->module);
  task_replace_work(task, TFCAP_KIND_KERNEL);
  task->module = module;
  task->merged = merged;
  task->can_be_linked = merged && merged->can_start_early;
  task->node = node;
  if (!node.kernel.grid[0]) task->node.kind = NODE_EMPTY;
  return TFCAP_OK;
}

static tfcap_status set_given_kernel(tfcap_task *task, const tfcap_launch *given,
                                     tfcap_function *merged) {
  SIZED_READ(tfcap_launch, launch, given);
  return task_set_kernel(task, &launch, merged);
}

tfcap_status tfcap_kernel(tfcap_task *task, const tfcap_launch *launch) {
  REQUIRE(task);
  return task_blame(task, set_given_kernel(task, launch, NULL));
}

tfcap_status tfcap_ranged_kernel(tfcap_task *task, const tfcap_launch *launch,
                                 tfcap_function *merged) {
  REQUIRE(task);
  REQUIRE(merged);
  return task_blame(task, set_given_kernel(task, launch, merged));
}
