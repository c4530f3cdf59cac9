/* Reductions, scans and sorts with bodies given as text. Such a task's work is an inner graph: a
 * chain of passes, which are all launches of one kernel around a template of algorithms.cuh. */
#include "graph/blame.h"
#include "graph/body.h"
#include "graph/check_launch.h"
#include "graph/holders.h"
#include "graph/nest.h"
#include "graph/work.h"

enum { MOST_THREADS = 256, ITEMS_A_THREAD = 8, MOST_CHUNKS = 1024, INITIAL_ARG = 7 };

static const char header[] = "graph/algorithms.cuh";

/* A Job of algorithms.cuh, without its initial value. */
typedef struct {
  uint64_t pass;
  const void *items;
  void *out, *totals;
  uint64_t count, chunk, has_initial;
} job;

typedef struct {
  tfcap_task *task;
  body_call call;
  job job; /* The call's arguments point here. */
  compiled_body *compiled;
  tfcap_launch launch;
  void *zeros;
  size_t item_bytes;
  tfcap_graph *inner;
} algorithm;

static void algorithm_clear(algorithm *self) {
  body_call_clear(&self->call);
  g_clear_pointer(&self->compiled, compiled_body_unref);
  g_free(self->zeros);
  if (self->inner) graph_unref(self->inner);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(algorithm, algorithm_clear)

static void declare(algorithm *self, const char *type) {
  body_call_pass(&self->call, "uint64_t", "", &self->job.pass);
  body_call_pass(&self->call, type, "const *", &self->job.items);
  body_call_pass(&self->call, type, "*", &self->job.out);
  body_call_pass(&self->call, type, "*", &self->job.totals);
  body_call_pass(&self->call, "uint64_t", "", &self->job.count);
  body_call_pass(&self->call, "uint64_t", "", &self->job.chunk);
  body_call_pass(&self->call, "uint64_t", "", &self->job.has_initial);
  body_call_pass(&self->call, type, "", NULL);
  body_call_add_element(&self->call, type, "x");
  body_call_add_element(&self->call, type, "y");
}

/* Does every step that can fail, except for allocating scratch memory. The size of an element is
 * read from the compiled kernel's parameters. */
static tfcap_status compile(algorithm *self, const char *type, const void *initial,
                            const tfcap_body *given, const char *usual_text) {
  tfcap_device *device = self->task->graph->device;
  tfcap_body body = {sizeof body, usual_text};
  if (given) TRY(sized_read(&body, sizeof body, given, "tfcap_body"));
  if (!type) return FAIL(TFCAP_ERROR_INVALID, "an array's type is NULL");
  if (self->job.count && (!self->job.items || !self->job.out))
    return FAIL(TFCAP_ERROR_INVALID, "an array is NULL");
  if (self->job.count > UINT64_C(1) << 40)
    return FAIL(TFCAP_ERROR_LIMIT, "%" G_GUINT64_FORMAT " elements is past the limit of 2^40",
                self->job.count);
  declare(self, type);
  TRY(body_call_compile(&self->call, self->task, &body, &self->compiled));
  self->launch = (tfcap_launch){sizeof self->launch, self->compiled->alone, .block = {1},
                                .args = self->call.args, self->call.num_args};
  if (device->backend == TFCAP_BACKEND_CUDA)
    self->launch.block[0] = MIN(MOST_THREADS, self->launch.function->max_threads);
  self->item_bytes = g_array_index(self->launch.function->params, param_slot, INITIAL_ARG).bytes;
  self->zeros = g_malloc0(self->item_bytes);
  self->job.has_initial = initial != NULL;
  self->call.args[INITIAL_ARG] =
      (tfcap_arg){sizeof(tfcap_arg), .value = initial ? initial : self->zeros, self->item_bytes};
  return check_launch(device, &self->launch, &(node_params){0});
}

/* An update reuses the task's inner graph, so that the executable only needs node updates. */
static void take_inner_graph(algorithm *self) {
  tfcap_graph *present = task_body(self->task, 0);
  const bool reused = present && present->is_inner;
  self->inner = reused ? present : tfcap_graph_new(self->task->graph->device);
  self->inner->refs += reused;
  self->inner->is_inner = true;
  task_set_bodies(self->task, TFCAP_KIND_KERNEL, self->inner, NULL);
  g_clear_pointer(&self->task->compiled, compiled_body_unref);
  self->task->compiled = g_steal_pointer(&self->compiled);
}

static tfcap_status add_pass(algorithm *self, uint64_t blocks) {
  const size_t index = self->job.pass;
  if (index == tfcap_num_tasks(self->inner)) {
    tfcap_task *added = tfcap_add(self->inner, NULL);
    if (index > 0) TRY(tfcap_precede(tfcap_get_task(self->inner, index - 1), added));
  }
  self->launch.grid[0] = (unsigned)MIN(blocks, G_MAXINT);
  tfcap_task *pass = tfcap_get_task(self->inner, index);
  TRY(task_set_kernel(pass, &self->launch, NULL));
  pass->can_be_linked =
      self->launch.function->can_start_early && !self->task->compiled->needs_own_launch;
  self->job.pass++;
  return TFCAP_OK;
}

static tfcap_status drop_further_passes(const algorithm *self) {
  for (size_t i = self->job.pass; i < tfcap_num_tasks(self->inner); i++)
    TRY(tfcap_noop(tfcap_get_task(self->inner, i)));
  return TFCAP_OK;
}

static uint64_t divide_up(uint64_t count, uint64_t by) { return (count + by - 1) / by; }

static tfcap_status set_sweeps(algorithm *self, bool scans, const char *type, const void *initial,
                               const tfcap_body *body) {
  enum { TILE = MOST_THREADS * ITEMS_A_THREAD };
  self->call.result_type = type;
  if (!scans && initial && !self->job.out)
    return TASK_FAIL(self->task, TFCAP_ERROR_INVALID, "an array is NULL");
  TRY(task_blame(self->task, compile(self, type, initial, body, "return x + y;")));
  const uintptr_t from = (uintptr_t)self->job.items, to = (uintptr_t)self->job.out;
  if (scans && from != to && MAX(from, to) - MIN(from, to) < self->job.count * self->item_bytes)
    return TASK_FAIL(self->task, TFCAP_ERROR_INVALID, "its output overlaps a part of its input");
  TRY(tfcap_task_scratch(self->task, MOST_CHUNKS * self->item_bytes, &self->job.totals));
  self->job.chunk = TILE * MAX(divide_up(self->job.count, (uint64_t)TILE * MOST_CHUNKS), 1);
  const uint64_t chunks = divide_up(self->job.count, self->job.chunk);
  take_inner_graph(self);
  TRY(add_pass(self, chunks));
  TRY(add_pass(self, scans ? chunks : chunks || initial));
  return drop_further_passes(self);
}

tfcap_status tfcap_reduce(tfcap_task *task, const char *type, void *out, const void *items,
                          uint64_t count, const void *initial, const tfcap_body *body) {
  REQUIRE(task);
  g_auto(algorithm) self = {task, {"algorithms::reduce", header}, {0, items, out, .count = count}};
  return set_sweeps(&self, false, type, initial, body);
}

tfcap_status tfcap_scan(tfcap_task *task, const char *type, void *out, const void *items,
                        uint64_t count, const void *initial, const tfcap_body *body) {
  REQUIRE(task);
  g_auto(algorithm) self = {task, {"algorithms::scan", header}, {0, items, out, .count = count}};
  return set_sweeps(&self, true, type, initial, body);
}

/* The passes go back and forth between the array and the scratch memory, and the last ends in the
 * array. */
tfcap_status tfcap_sort(tfcap_task *task, const char *type, void *items, uint64_t count,
                        const tfcap_body *body) {
  REQUIRE(task);
  g_auto(algorithm) self = {task, {"algorithms::sort", header}, {0, items, items, .count = count}};
  void *scratch = NULL;
  unsigned merges = 0;
  self.call.result_type = "bool";
  TRY(task_blame(task, compile(&self, type, NULL, body, "return x < y || (x == x && y != y);")));
  TRY(tfcap_task_scratch(task, count * self.item_bytes, &scratch));
  while ((uint64_t)ITEMS_A_THREAD << merges < count) merges++;
  take_inner_graph(&self);
  for (unsigned pass = 0; pass <= merges; pass++) {
    self.job.out = (merges - pass) % 2 ? scratch : items;
    self.job.chunk = (uint64_t)ITEMS_A_THREAD << pass >> 1;
    TRY(add_pass(&self, divide_up(divide_up(count, ITEMS_A_THREAD), MAX(self.launch.block[0], 1))));
    self.job.items = self.job.out;
  }
  return drop_further_passes(&self);
}
