#include "runtime/job.h"

#include "ir/foreign.h"
#include "runtime/arguments.h"
#include "runtime/fill.h"

#include <string.h>

static const op *root_of(const job *self) { return dispatch_root(self->plan, self->dispatch); }

static const char *label_of(const job *self) {
  const char *label = root_of(self)->step->node->label;
  return label ? label : "convert";
}

const foreign_class *job_foreign_class(const job *self) {
  return root_of(self)->kind == OP_FOREIGN ? step_stage(root_of(self)->step)->class->foreign : NULL;
}

bool job_keeps_fields(const job *self) {
  return root_of(self)->storage == STORAGE_RING && root_of(self)->step->type.interlaced;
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
  tfcap_task *before = to->last ? to->last : self->fill.task;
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
  for (int i = 0; i < (op_has_fields(root_of(self)) ? 2 : 1); i++)
    for (entry each = 0; each < NUM_ENTRIES; each++)
      if (functions[each]) TRY(extend(self, &self->chains[i], graph, each, functions[each]));
  return TFCAP_OK;
}

static tfcap_status update_chain(job *self, chain *updated, const bindings *memory, field part) {
  const op *root = root_of(self);
  const char *weighed = updated->kernels[ENTRY_WEIGH].args;
  launch_needs needs = write_arguments(memory, self->dispatch, part, self->fresh_args);
  unsigned(*grids)[3] = needs.grids;
  if (!weighed || !same_weights(self->plan, self->dispatch, weighed, self->fresh_args))
    updated->weights_are_due = true;
  /* The launch before has stored the same. */
  if (memory->cadence.repeats && job_keeps_fields(self) && updated->kernels[ENTRY_MAIN].args)
    grids[ENTRY_MAIN][0] = 0;
  if (!updated->weights_are_due) grids[ENTRY_WEIGH][0] = 0;
  /* A node that is made without work cannot be given any later, so at first it gets one idle block. */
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

static tfcap_status update_generated(job *self, const bindings *memory) {
  const cadence *launch = &memory->cadence;
  const bool by_field = launch->by_field && op_has_fields(root_of(self));
  const bool both = by_field && launch->only == FIELD_NONE;
  TRY(update_chain(self, self->chains, memory,
                   both       ? FIELD_TOP
                   : by_field ? launch->only
                              : FIELD_NONE));
  if (both) return update_chain(self, &self->chains[1], memory, FIELD_BOTTOM);
  for (kernel_task *each = self->chains[1].kernels; each < self->chains[1].kernels + NUM_ENTRIES;
       each++) {
    if (!each->args) continue;
    kernel_task_clear(each);
    each->launch.grid[0] = 0;
    TRY(tfcap_noop(each->task));
  }
  return TFCAP_OK;
}

/* Foreign code */

static tfcap_status init_foreign(job *self, tfcap_graph *graph, tfcap_function *const *functions) {
  const kernel_task *work = &self->chains->kernels[ENTRY_MAIN];
  list_args(self, true);
  TRY(extend(self, self->chains, graph, ENTRY_MAIN, functions[ENTRY_MAIN]));
  return job_foreign_class(self)->instance_new(&step_stage(root_of(self)->step)->call->code,
                                               work->task, &work->launch, &self->instance);
}

static tfcap_plane first_plane(const bindings *memory, const op *of) {
  tfcap_plane planes[TFCAP_MAX_PLANES];
  locate_planes(memory, of, planes);
  return planes[0];
}

static tfcap_status call_foreign(job *self, const bindings *memory) {
  const ir *program = &self->plan->ir;
  const op *root = root_of(self);
  const size_t bytes = self->dispatch->argument_bytes;
  kernel_task *work = &self->chains->kernels[ENTRY_MAIN];
  tfcap_launch launch = work->launch;
  foreign_buffers buffers = {memory->frame};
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
                               kernel_task_differs(work, &launch, self->fresh_args, bytes)};
  TRY(job_foreign_class(self)->update(self->instance, &frame));
  kernel_task_remember(work, &launch, self->fresh_args, bytes);
  return TFCAP_OK;
}

static tfcap_status update_foreign(job *self, const bindings *memory) {
  const tfcap_status status = call_foreign(self, memory);
  if (status != TFCAP_OK) error_prefix("%s", label_of(self));
  return blame(root_of(self)->step->node->at, status);
}

/* Side data */

static tfcap_status init_copy(job *self, tfcap_graph *graph,
                              tfcap_function *const *functions G_GNUC_UNUSED) {
  return extend(self, self->chains, graph, ENTRY_MAIN, NULL);
}

static tfcap_status update_upload(job *self, const bindings *memory) {
  return side_data_upload(&self->side, self->chains->first, memory, root_of(self));
}

static tfcap_status update_report(job *self, const bindings *memory) {
  return side_data_report(&self->side, self->chains->first, memory,
                          op_input(&self->plan->ir, root_of(self), 0));
}

/* What a job does besides its `fill`. Both are NULL if that is all. */
typedef struct {
  tfcap_status (*init)(job *, tfcap_graph *, tfcap_function *const *functions);
  tfcap_status (*update)(job *, const bindings *);
} job_class;

static const job_class *job_class_of(const job *self) {
  static const job_class generated = {init_generated, update_generated};
  static const job_class others[NUM_OP_KINDS] = {[OP_FOREIGN] = {init_foreign, update_foreign},
                                                 [OP_UPLOAD] = {init_copy, update_upload},
                                                 [OP_REPORT] = {init_copy, update_report}};
  return class_of(root_of(self))->is_generated ? &generated : &others[root_of(self)->kind];
}

tfcap_status job_init(job *self, tfcap_graph *graph, const plan *planned, int index,
                      plan_code *code) {
  *self = (job){planned, plan_dispatch(planned, index), index, code};
  if (needs_fill(root_of(self)))
    self->fill =
        kernel_task_new(graph, root_of(self)->kind == OP_MOVE ? "copy" : "clear", code->fill);
  const job_class *class = job_class_of(self);
  return class->init ? class->init(self, graph, code->functions[index][true]) : TFCAP_OK;
}

tfcap_status job_update(job *self, const bindings *memory) {
  const job_class *class = job_class_of(self);
  if (self->fill.task) TRY(update_fill(&self->fill, memory, root_of(self)));
  return class->update ? class->update(self, memory) : TFCAP_OK;
}

void job_launched(job *self, tfcap_status status) {
  self->side.has_launched = status == TFCAP_OK;
  if (status == TFCAP_OK)
    self->chains[0].weights_are_due = self->chains[1].weights_are_due = false;
  else if (self->instance && job_foreign_class(self)->explain)
    job_foreign_class(self)->explain(self->instance);
}

void job_clear(job *self, tfcap_device *device) {
  if (self->instance && job_foreign_class(self)->instance_free)
    job_foreign_class(self)->instance_free(self->instance, device);
  side_data_clear(&self->side, device);
  kernel_task_clear(&self->fill);
  for (int i = 0; i < 2 * NUM_ENTRIES; i++) kernel_task_clear(&self->chains[i % 2].kernels[i / 2]);
  g_free(self->fresh_args);
  g_free(self->args);
}

guint job_ends(const job *self, tfcap_task *out[2]) {
  out[0] = self->chains[0].last ? self->chains[0].last : self->fill.task;
  out[1] = self->chains[1].last;
  return out[1] ? 2 : 1;
}

bool job_has_run(const job *self, const tfcap_task *task) {
  bool found = task == self->fill.task && self->fill.launch.grid[0];
  for (size_t i = 0; i < G_N_ELEMENTS(self->chains) * NUM_ENTRIES; i++) {
    const kernel_task *each = &self->chains[i / NUM_ENTRIES].kernels[i % NUM_ENTRIES];
    found = found || (task == each->task &&
                      (each->launch.grid[0] || tfcap_task_kind(task) == TFCAP_KIND_ON));
  }
  return found;
}

guint job_starts(const job *self, tfcap_task *out[2]) {
  out[0] = self->fill.task ? self->fill.task : self->chains[0].first;
  out[1] = self->fill.task ? NULL : self->chains[1].first;
  return out[1] ? 2 : 1;
}
