#include "runtime/job.h"

#include <string.h>

bool job_needs_mover(const op *root) {
  return root->kind == OP_MOVE || root->kind == OP_STATE || op_is(root, STAGE_REDUCE) ||
         (root->kind == OP_FOREIGN && root->data);
}

static const char *label_of(const op *root) {
  return root->step->node->label ? root->step->node->label : "convert";
}

static const foreign *call_of(const job *self) {
  const op *root = kernel_root(self->plan, self->kernel);
  return root->kind == OP_FOREIGN ? root->step->node->stage->call : NULL;
}

/* A fused kernel takes all of its pieces as one struct. */
static size_t list_args(job *self, bool apart) {
  const kernel *which = self->kernel;
  const foreign *call = call_of(self);
  self->fresh_args = g_malloc0(which->args_bytes + 1);
  self->args = g_new(tfcap_arg, which->pieces->len + 1);
  self->args[0] = (tfcap_arg){sizeof *self->args, .value = self->fresh_args, which->args_bytes};
  for (guint i = 0; apart && i < which->pieces->len; i++) {
    const piece *each = &g_array_index(which->pieces, piece, i);
    const argument *given = call ? &g_array_index(call->arguments, argument, i) : NULL;
    self->args[i] = (tfcap_arg){sizeof *self->args, given && given->type ? given->type->name : NULL,
                                given ? given->term->key.text : NULL,
                                self->fresh_args + each->offset, each->bytes};
  }
  return apart ? which->pieces->len : 1;
}

tfcap_status job_init(job *self, tfcap_graph *graph, const plan *planned, const kernel *which,
                      tfcap_function *function, tfcap_function *mover) {
  const op *root = kernel_root(planned, which);
  *self = (job){planned, which};
  const foreign *call = call_of(self);
  size_t num_args = list_args(self, call || op_is(root, STAGE_KERNEL));
  int count = root->kind == OP_MOVE || root->kind == OP_STATE           ? 0
              : op_is_generated(root) && planned->input.info.interlaced ? 2
                                                                        : 1;
  if (job_needs_mover(root))
    self->mover = (kernel_task){tfcap_add(graph, root->kind == OP_MOVE ? "copy" : "clear"),
                                NULL,
                                {sizeof(tfcap_launch), mover}};
  for (int i = 0; i < count; i++) {
    self->work[i] =
        (kernel_task){tfcap_add(graph, label_of(root)),
                      NULL,
                      {sizeof(tfcap_launch), function, .block = {1}, .args = self->args, num_args}};
    if (self->mover.task) TRY(tfcap_precede(self->mover.task, self->work[i].task));
  }
  if (call && call->calls)
    self->capture = capture_instance_new(self->work[0].task, call->calls, call->options_text);
  /* With no blocks it runs nothing, but its arguments are checked. */
  return call && !call->calls ? tfcap_kernel(self->work[0].task, &self->work[0].launch) : TFCAP_OK;
}

void job_clear(job *self, tfcap_device *device) {
  capture_instance_free(self->capture, device);
  luggage_clear(&self->luggage, device);
  void *owned[] = {self->mover.args, self->work[0].args, self->work[1].args, self->fresh_args,
                   self->args};
  for (size_t i = 0; i < G_N_ELEMENTS(owned); i++) g_free(owned[i]);
}

guint job_ends(const job *self, tfcap_task *out[2]) {
  out[0] = self->work[0].task ? self->work[0].task : self->mover.task;
  out[1] = self->work[1].task;
  return out[1] ? 2 : 1;
}

guint job_starts(const job *self, tfcap_task *out[2]) {
  out[0] = self->mover.task;
  return out[0] ? 1 : job_ends(self, out);
}

static bool has_args(const kernel_task *self, const void *args, size_t bytes) {
  return self->args && memcmp(self->args, args, bytes) == 0;
}

static void keep_args(kernel_task *self, const void *args, size_t bytes) {
  if (!self->args) self->args = g_malloc(bytes + 1);
  memcpy(self->args, args, bytes);
}

static tfcap_status set_kernel(kernel_task *self, const tfcap_launch *launch, const void *args,
                               size_t bytes) {
  const tfcap_launch *old = &self->launch;
  if (has_args(self, args, bytes) && memcmp(old->grid, launch->grid, sizeof old->grid) == 0 &&
      memcmp(old->block, launch->block, sizeof old->block) == 0 &&
      old->shared_bytes == launch->shared_bytes)
    return TFCAP_OK;
  TRY(tfcap_kernel(self->task, launch));
  self->launch = *launch;
  keep_args(self, args, bytes);
  return TFCAP_OK;
}

static tfcap_status update_mover(job *self, const op *root, const bindings *memory) {
  tfcap_launch launch = self->mover.launch;
  MoveLayout move;
  plan_move_arguments(self->plan, root, memory, &move, &launch);
  launch.args = &(tfcap_arg){sizeof(tfcap_arg), .value = &move, sizeof move};
  launch.num_args = 1;
  return set_kernel(&self->mover, &launch, &move, sizeof move);
}

static tfcap_status update_field(job *self, const bindings *memory, field part) {
  kernel_task *updated = &self->work[part == FIELD_BOTTOM];
  tfcap_launch launch = updated->launch;
  plan_arguments(self->plan, self->kernel, memory, part, self->fresh_args, &launch);
  return set_kernel(updated, &launch, self->fresh_args, self->kernel->args_bytes);
}

static tfcap_status update_generated(job *self, const bindings *memory, bool by_field) {
  TRY(update_field(self, memory, by_field ? FIELD_TOP : FIELD_NONE));
  if (by_field) return update_field(self, memory, FIELD_BOTTOM);
  if (!self->work[1].args) return TFCAP_OK;
  g_clear_pointer(&self->work[1].args, g_free);
  return tfcap_noop(self->work[1].task);
}

static tfcap_status update_capture(job *self, const op *root, const bindings *memory) {
  const op *source = plan_op(self->plan, root->inputs[0]);
  kernel_task *work = &self->work[0];
  size_t bytes = self->kernel->args_bytes;
  tfcap_plane in[TFCAP_MAX_PLANES], out[TFCAP_MAX_PLANES];
  plan_locate(source, memory, in);
  plan_locate(root, memory, out);
  capture_frame frame = {source->data,
                         root->data,
                         in[0].data,
                         out[0].data,
                         self->args,
                         work->launch.num_args,
                         !has_args(work, self->fresh_args, bytes)};
  keep_args(work, self->fresh_args, bytes);
  return capture_instance_update(self->capture, &frame);
}

static tfcap_status update_foreign(job *self, const op *root, const bindings *memory) {
  tfcap_launch launch = self->work[0].launch;
  TRY_AT(plan_foreign_arguments(self->plan, self->kernel, memory, self->fresh_args, &launch), "%s",
         label_of(root));
  if (!self->capture)
    return set_kernel(&self->work[0], &launch, self->fresh_args, self->kernel->args_bytes);
  TRY_AT(update_capture(self, root, memory), "%s", label_of(root));
  return TFCAP_OK;
}

tfcap_status job_update(job *self, const bindings *memory, bool by_field) {
  const op *root = kernel_root(self->plan, self->kernel);
  tfcap_task *task = self->work[0].task;
  if (self->mover.task) TRY(update_mover(self, root, memory));
  switch (root->kind) {
  case OP_MOVE:
  case OP_STATE: return TFCAP_OK;
  case OP_FOREIGN: return blame(root->step->node->at, update_foreign(self, root, memory));
  case OP_REPORT:
    return luggage_report(&self->luggage, task, plan_op(self->plan, root->inputs[0]), memory);
  case OP_UPLOAD:
    TRY(luggage_upload(&self->luggage, task, self->plan, root, memory->frame));
    memory->uploads[root->buffer] = (uploaded){self->luggage.on_device.data, self->luggage.bytes};
    return TFCAP_OK;
  default: return update_generated(self, memory, by_field);
  }
}
