#include "runtime/job.h"

#include "ir/foreign.h"
#include "media/box_layout.h"
#include "runtime/box_arguments.h"
#include "runtime/fill.h"

#include <string.h>

static const op *root_of(const job *self) { return dispatch_root(self->plan, self->dispatch); }

static const char *label_of(const job *self) {
  const op *root = root_of(self);
  const char *label = (root->taker ? root->taker : root->step)->node->label;
  return label ? label : "convert";
}

const foreign_code *job_foreign_code(const job *self) {
  return job_foreign_class(self) ? &step_stage(root_of(self)->step)->call->code : NULL;
}

const foreign_class *job_foreign_class(const job *self) {
  return root_of(self)->kind == OP_FOREIGN ? step_stage(root_of(self)->step)->class->foreign : NULL;
}

static tfcap_task *last_fill(const job *self) {
  return self->fills ? self->fills[self->num_items - 1].task : NULL;
}

/* A fused kernel takes all of its arguments as one struct, and other code takes them one by one. */
static void list_args(job *self, bool apart) {
  const dispatch *which = self->dispatch;
  const foreign *call = job_foreign_class(self) ? step_stage(root_of(self)->step)->call : NULL;
  self->fresh_args = g_malloc0(which->argument_bytes + 1);
  self->num_args = apart ? which->arguments->len : 1;
  self->args = g_new(tfcap_arg, self->num_args + 1);
  *self->args = (tfcap_arg){sizeof *self->args, .value = self->fresh_args, which->argument_bytes};
  for (guint i = 0; apart && i < which->arguments->len; i++) {
    const kernel_argument *each = &g_array_index(which->arguments, kernel_argument, i);
    const argument *given = call ? &g_array_index(call->arguments, argument, i) : NULL;
    self->args[i] = (tfcap_arg){sizeof *self->args, given && given->type ? given->type->name : NULL,
                                given ? given->term->key.text : NULL,
                                self->fresh_args + each->offset, each->bytes};
  }
}

static tfcap_status extend(job *self, chain *to, tfcap_graph *graph, entry which,
                           tfcap_function *function) {
  kernel_task *added = &to->kernels[which];
  tfcap_task *before = to->last ? to->last : last_fill(self);
  *added = kernel_task_new(graph, label_of(self), function);
  added->launch.args = self->args, added->launch.num_args = self->num_args;
  to->last = added->task;
  if (!to->first) to->first = added->task;
  return before ? tfcap_precede(before, added->task) : TFCAP_OK;
}

/* Generated kernels */

static tfcap_status init_generated(job *self, tfcap_graph *graph,
                                   tfcap_function *const *functions) {
  list_args(self, root_of(self)->kind == OP_KERNEL);
  for (int i = 0; i < (op_has_fields(root_of(self)) ? 2 : 1); i++) {
    for (entry each = 0; each < NUM_ENTRIES; each++)
      if (functions[each]) TRY(extend(self, &self->chains[i], graph, each, functions[each]));
    if (self->dispatch->items_a_launch)
      self->chains[i].batch =
          batch_launch_new(self->code, self->index, self->first_item, self->num_items);
  }
  return TFCAP_OK;
}

static tfcap_status update_chain(job *self, chain *updated, const bindings *memory, field part) {
  const op *root = root_of(self);
  const char *weighed = updated->kernels[ENTRY_WEIGH].args;
  launch_needs needs = write_arguments(memory, self->dispatch, part, false, self->fresh_args);
  unsigned(*grids)[3] = needs.grids;
  if (!weighed || !same_weights(self->plan, self->dispatch, weighed, self->fresh_args))
    updated->weights_are_due = true;
  if (stores_same_again(memory, self->dispatch) && updated->kernels[ENTRY_MAIN].args)
    grids[ENTRY_MAIN][0] = 0;
  if (!updated->weights_are_due) grids[ENTRY_WEIGH][0] = 0;
  /* Giving work to a task that started without any would rebuild the graph, so this one starts with
   * one idle block. */
  if (!updated->kernels[ENTRY_DOWN].args) grids[ENTRY_DOWN][0] = MAX(grids[ENTRY_DOWN][0], 1);

  for (entry each = 0; each < NUM_ENTRIES; each++) {
    tfcap_launch launch = updated->kernels[each].launch;
    if (!updated->kernels[each].task) continue;
    TRY(plan_code_choose(self->code, self->index, each, needs.aligned || !*grids[each],
                         &launch.function));
    memcpy(launch.grid, grids[each], sizeof launch.grid);
    launch.block[0] = root->kind == OP_KERNEL ? op_stage(root)->block[0]
                                              : (unsigned)entry_threads(self->dispatch, each);
    launch.block[1] = root->kind == OP_KERNEL ? op_stage(root)->block[1] : 1;
    TRY(kernel_task_set(&updated->kernels[each], &launch, self->fresh_args,
                        self->dispatch->argument_bytes));
  }
  return TFCAP_OK;
}

/* Switches the chain's kernels off, for an item that the frame does not have. */
static tfcap_status switch_off_chain(const job *self, chain *unused) {
  for (kernel_task *each = unused->kernels; each < unused->kernels + NUM_ENTRIES; each++)
    if (each->task)
      TRY(kernel_task_switch_off(each, &each->launch, self->fresh_args,
                                 self->dispatch->argument_bytes));
  return TFCAP_OK;
}

static tfcap_status switch_off_kernels(job *self) {
  TRY(switch_off_chain(self, &self->chains[0]));
  return switch_off_chain(self, &self->chains[1]);
}

static tfcap_status update_generated(job *self, const bindings *memory) {
  field parts[2];
  const bool both = dispatch_fields(memory, self->dispatch, parts) == 2;
  TRY(update_chain(self, self->chains, memory, parts[0]));
  if (both) return update_chain(self, &self->chains[1], memory, parts[1]);
  for (kernel_task *each = self->chains[1].kernels; each < self->chains[1].kernels + NUM_ENTRIES;
       each++) {
    if (!each->args) continue;
    kernel_task_clear(each);
    each->launch.grid[0] = 0;
    TRY(tfcap_noop(each->task));
  }
  return TFCAP_OK;
}

/* Boxes */

static tfcap_status init_boxes(job *self, tfcap_graph *graph, tfcap_function *const *functions) {
  list_args(self, false);
  for (entry each = 0; each < NUM_ENTRIES; each++)
    if (functions[each]) TRY(extend(self, self->chains, graph, each, functions[each]));
  return TFCAP_OK;
}

static tfcap_status update_boxes(job *self, const bindings *memory) {
  const launch_needs needs = write_box_arguments(memory, self->dispatch, self->fresh_args);
  for (entry each = 0; each < NUM_ENTRIES; each++) {
    kernel_task *task = &self->chains->kernels[each];
    tfcap_launch launch = task->launch;
    memcpy(launch.grid, needs.grids[each], sizeof launch.grid);
    launch.block[0] = each == ENTRY_FIND ? TFCAP_BOX_THREADS : (unsigned)self->dispatch->threads;
    if (task->task)
      TRY(kernel_task_set(task, &launch, self->fresh_args, self->dispatch->argument_bytes));
  }
  return TFCAP_OK;
}

/* Foreign code */

static tfcap_status init_foreign(job *self, tfcap_graph *graph, tfcap_function *const *functions) {
  const kernel_task *work = &self->chains->kernels[ENTRY_MAIN];
  list_args(self, true);
  TRY(extend(self, self->chains, graph, ENTRY_MAIN, functions[ENTRY_MAIN]));
  return job_foreign_class(self)->instance_new(job_foreign_code(self),
                                               &self->code->foreign[self->index], work->task,
                                               &work->launch, &self->instance);
}

static tfcap_plane first_plane(const bindings *memory, const op *of) {
  tfcap_plane planes[TFCAP_MAX_PLANES];
  locate_planes(memory, of, planes);
  return planes[0];
}

/* Gives NULL for code that has no tensors. */
static const signature *place_tensors(const step *caller, const foreign_buffers *buffers) {
  signature *tensors = caller->tensors;
  for (int i = 0; tensors && i < tensors->num_inputs; i++)
    tensors->inputs[i].data = buffers->buffers[i].data;
  if (tensors) signature_place_outputs(tensors, buffers->buffers[FOREIGN_OUT].data);
  return tensors;
}

static tfcap_status call_foreign(job *self, const bindings *memory) {
  const ir *program = &self->plan->ir;
  const op *root = root_of(self);
  const size_t bytes = self->dispatch->argument_bytes;
  kernel_task *work = &self->chains->kernels[ENTRY_MAIN];
  tfcap_launch launch = work->launch;
  foreign_buffers buffers = {clock_of(memory, root->step)};
  TRY(tfcap_enable(work->task, true));
  for (int i = 0; i < root->num_inputs; i++)
    buffers.buffers[i] = first_plane(memory, op_input(program, root, i));
  if (root->data) buffers.buffers[FOREIGN_OUT] = first_plane(memory, root);
  memset(self->fresh_args, 0, bytes);
  for (guint i = 0; i < self->num_args; i++)
    TRY(foreign_write_argument(program, root->step, &buffers, i, (char *)self->args[i].value));
  if (job_foreign_class(self)->has_grid)
    TRY(foreign_size_launch(program, root->step, &buffers, &launch));

  const foreign_frame frame = {op_input(program, root, 0)->data,
                               root->data,
                               buffers.buffers[0].data,
                               buffers.buffers[FOREIGN_OUT].data,
                               &launch,
                               kernel_task_differs(work, &launch, self->fresh_args, bytes),
                               place_tensors(root->step, &buffers)};
  TRY(job_foreign_class(self)->update(self->instance, &frame));
  kernel_task_remember(work, &launch, self->fresh_args, bytes);
  return TFCAP_OK;
}

static tfcap_status blame_job(const job *self, tfcap_status status) {
  return step_blame(root_of(self)->step, root_of(self)->step->node->at, status);
}

static tfcap_status update_foreign(job *self, const bindings *memory) {
  return blame_job(self, call_foreign(self, memory));
}

tfcap_status job_run_apart(const job *self, tfcap_stream stream) {
  if (!tfcap_task_is_enabled(self->chains->first)) return TFCAP_OK;
  return blame_job(self, job_foreign_class(self)->run_apart(self->instance, stream));
}

tfcap_status job_finish(const job *self) {
  if (!self->instance || !job_foreign_class(self)->finish) return TFCAP_OK;
  return blame_job(self, job_foreign_class(self)->finish(self->instance));
}

/* Side data */

static tfcap_status init_copy(job *self, tfcap_graph *graph,
                              tfcap_function *const *functions G_GNUC_UNUSED) {
  return extend(self, self->chains, graph, ENTRY_MAIN, NULL);
}

static tfcap_status update_upload(job *self, const bindings *memory) {
  return side_data_upload(&self->side, self->chains->first, memory, root_of(self));
}

static tfcap_status switch_off_upload(job *self) {
  return side_data_switch_off(&self->side, self->chains->first);
}

static tfcap_status update_report(job *self, const bindings *memory) {
  return side_data_report(&self->side, self->chains->first, memory,
                          op_input(&self->plan->ir, root_of(self), 0));
}

/* What a job does apart from clearing or copying memory. A function is NULL if there is nothing to
 * do. */
typedef struct {
  tfcap_status (*init)(job *, tfcap_graph *, tfcap_function *const *functions);
  tfcap_status (*update)(job *, const bindings *);
  tfcap_status (*switch_off)(job *); /* Called for an item that the frame lacks. */
} job_class;

static const job_class *job_class_of(const job *self) {
  static const job_class generated = {init_generated, update_generated, switch_off_kernels};
  static const job_class others[NUM_OP_KINDS] = {
      [OP_FOREIGN] = {init_foreign, update_foreign, switch_off_kernels},
      [OP_DECODE] = {init_boxes, update_boxes},
      [OP_PLACE] = {init_boxes, update_boxes, switch_off_kernels},
      [OP_UPLOAD] = {init_copy, update_upload, switch_off_upload},
      [OP_REPORT] = {init_copy, update_report}};
  return class_of(root_of(self))->is_generated ? &generated : &others[root_of(self)->kind];
}

static int items_a_job(const dispatch *which) { return MAX(which->items_a_launch, 1); }

static int count_items(const plan *planned, const dispatch *which) {
  return MAX(dispatch_root(planned, which)->step->batch.count, 1);
}

int count_jobs_of(const plan *planned, const dispatch *which) {
  return (count_items(planned, which) - 1) / items_a_job(which) + 1;
}

static tfcap_status init_fills(job *self, tfcap_graph *graph) {
  self->fills = g_new0(kernel_task, (size_t)self->num_items);
  for (int i = 0; i < self->num_items; i++) {
    self->fills[i] =
        kernel_task_new(graph, root_of(self)->kind == OP_MOVE ? "copy" : "clear", self->code->fill);
    if (i > 0) TRY(tfcap_precede(self->fills[i - 1].task, self->fills[i].task));
  }
  return TFCAP_OK;
}

tfcap_status job_init(job *self, tfcap_graph *graph, plan_code *code, int index, int number) {
  const dispatch *which = plan_dispatch(code->plan, index);
  const int first = number * items_a_job(which);
  *self = (job){code->plan, which, index,
                code,       first, MIN(items_a_job(which), count_items(code->plan, which) - first)};
  const job_class *class = job_class_of(self);
  if (needs_fill(root_of(self))) TRY(init_fills(self, graph));
  if (class->init) return class->init(self, graph, code->functions[index][true]);
  /* A task without work, which only waits for the parts of a gathered picture. */
  return self->fills ? TFCAP_OK : extend(self, self->chains, graph, ENTRY_MAIN, NULL);
}

tfcap_status job_update(job *self, bindings memory) {
  const job_class *class = job_class_of(self);
  for (int i = 0; self->fills && i < self->num_items; i++) {
    memory.item = self->first_item + i;
    TRY(dispatch_has_item(&memory, self->dispatch)
            ? update_fill(&self->fills[i], &memory, root_of(self))
            : switch_off_fill(&self->fills[i]));
  }
  for (int i = 0; i < 2 && self->chains[i].batch; i++)
    TRY(batch_launch_update(self->chains[i].batch, self->chains[i].kernels, memory, i == 1));
  if (self->chains->batch || !class->update) return TFCAP_OK;
  memory.item = self->first_item;
  return dispatch_has_item(&memory, self->dispatch) ? class->update(self, &memory)
                                                    : class->switch_off(self);
}

void job_launched(job *self, tfcap_status status) {
  self->side.has_launched = status == TFCAP_OK;
  for (chain *each = self->chains; status == TFCAP_OK && each < self->chains + 2; each++) {
    each->weights_are_due = false;
    if (each->batch) batch_launch_done(each->batch);
  }
  if (status != TFCAP_OK && self->instance && job_foreign_class(self)->explain)
    job_foreign_class(self)->explain(self->instance);
}

void job_clear(job *self, tfcap_device *device) {
  if (self->instance && job_foreign_class(self)->instance_free)
    job_foreign_class(self)->instance_free(self->instance, device);
  side_data_clear(&self->side, device);
  for (int i = 0; self->fills && i < self->num_items; i++) kernel_task_clear(&self->fills[i]);
  g_free(self->fills);
  for (int i = 0; i < 2; i++) batch_launch_free(self->chains[i].batch);
  for (int i = 0; i < 2 * NUM_ENTRIES; i++) kernel_task_clear(&self->chains[i % 2].kernels[i / 2]);
  g_free(self->fresh_args);
  g_free(self->args);
}

guint job_ends(const job *self, tfcap_task *out[2]) {
  out[0] = self->chains[0].last ? self->chains[0].last : last_fill(self);
  out[1] = self->chains[1].last;
  return out[1] ? 2 : 1;
}

bool job_has_run(const job *self, const tfcap_task *task) {
  bool found = false;
  if (!tfcap_task_is_enabled(task)) return false;
  for (int i = 0; self->fills && i < self->num_items; i++)
    found = found || (task == self->fills[i].task && self->fills[i].launch.grid[0]);
  for (size_t i = 0; i < G_N_ELEMENTS(self->chains) * NUM_ENTRIES; i++) {
    const kernel_task *each = &self->chains[i / NUM_ENTRIES].kernels[i % NUM_ENTRIES];
    found = found || (task == each->task &&
                      (each->launch.grid[0] || tfcap_task_kind(task) == TFCAP_KIND_ON));
  }
  return found;
}

guint job_starts(const job *self, tfcap_task *out[2]) {
  out[0] = self->fills ? self->fills->task : self->chains[0].first;
  out[1] = self->fills ? NULL : self->chains[1].first;
  return out[1] ? 2 : 1;
}
