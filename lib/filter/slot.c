#include "filter/slot.h"

#include <string.h>

tfcap_status arena_init(arena *self, tfcap_device *device, const GArray *sizes) {
  *self = (arena){device, g_ptr_array_new()};
  for (guint i = 0; i < sizes->len; i++) {
    void *buffer = NULL;
    TRY(tfcap_alloc(device, TFCAP_MEMORY_DEVICE, g_array_index(sizes, size_t, i), &buffer));
    g_ptr_array_add(self->buffers, buffer);
  }
  return TFCAP_OK;
}

void arena_clear(arena *self) {
  for (guint i = 0; self->buffers && i < self->buffers->len; i++)
    tfcap_free(self->device, TFCAP_MEMORY_DEVICE, self->buffers->pdata[i]);
  g_clear_pointer(&self->buffers, g_ptr_array_unref);
}

static kernel_task *task_of(const slot *self, int kernel_index, guint field_index) {
  return &self->tasks[(guint)kernel_index * self->fields + field_index];
}

static bool reads_input(const plan *planned, const kernel *which) {
  for (guint i = 0; i < which->ops->len; i++)
    if (plan_op(planned, int_at(which->ops, i))->kind == OP_UNPACK) return true;
  return false;
}

/* Behind both fields of what it needs, because scratch memory is not shared out by field. */
static tfcap_status add_task(slot *self, int index, guint field_index, tfcap_function *function) {
  const kernel *which = plan_kernel(self->plan, index);
  const char *label = plan_op(self->plan, which->roots[0])->step->node->label;
  tfcap_task *task = tfcap_add(self->graph, label ? label : "convert");
  *task_of(self, index, field_index) = (kernel_task){task, NULL, {sizeof(tfcap_launch), function}};
  for (guint i = 0; i < which->needs->len; i++)
    for (guint f = 0; f < self->fields; f++)
      TRY(tfcap_precede(task_of(self, int_at(which->needs, i), f)->task, task));
  if (reads_input(self->plan, which)) g_ptr_array_add(self->in.kernels, task);
  if (which->is_last) g_ptr_array_add(self->out.kernels, task);
  return TFCAP_OK;
}

tfcap_status slot_init(slot *self, tfcap_device *device, const plan *planned,
                       tfcap_function *const *functions) {
  size_t most_args = 0;
  *self =
      (slot){planned, tfcap_graph_new(device), .fields = planned->input.info.interlaced ? 2 : 1};
  self->tasks = g_new0(kernel_task, (size_t)planned->kernels->len * self->fields);
  transfer_init(&self->in, device, self->graph, false);
  transfer_init(&self->out, device, self->graph, true);
  for (int k = 0; k < (int)planned->kernels->len; k++) {
    most_args = MAX(most_args, plan_kernel(planned, k)->args_bytes);
    for (guint f = 0; f < self->fields; f++) TRY(add_task(self, k, f, functions[k]));
  }
  self->fresh_args = g_malloc(most_args);
  TRY(tfcap_graph_stream(self->graph, &self->stream));
  return arena_init(&self->scratch, device, planned->scratch_bytes);
}

void slot_clear(slot *self) {
  if (!self->plan) return;
  tfcap_graph_free(self->graph);
  transfer_clear(&self->in);
  transfer_clear(&self->out);
  arena_clear(&self->scratch);
  for (guint i = 0; i < self->plan->kernels->len * self->fields; i++) g_free(self->tasks[i].args);
  g_free(self->tasks);
  g_free(self->fresh_args);
}

tfcap_status slot_follow(slot *self, const slot *earlier) {
  for (int k = 0; k < (int)self->plan->kernels->len; k++) {
    const GArray *ops = plan_kernel(self->plan, k)->ops;
    for (guint i = 0; i < ops->len; i++) {
      const op *read = plan_op(self->plan, int_at(ops, i));
      if (read->kind != OP_PREVIOUS) continue;
      int writer = plan_op(self->plan, read->inputs[0])->kernel;
      for (guint pair = 0; pair < self->fields * self->fields; pair++)
        TRY(tfcap_follow(task_of(self, k, pair / self->fields)->task,
                         task_of(earlier, writer, pair % self->fields)->task));
    }
  }
  return TFCAP_OK;
}

/* The sizes in a launch follow from the arguments, so equal arguments mean no update. */
static tfcap_status update_task(slot *self, const kernel *which, kernel_task *updated,
                                const bindings *memory, field part) {
  tfcap_arg args[MAX_INPUTS + 3] = {{sizeof *args, .value = self->fresh_args, which->args_bytes}};
  tfcap_launch launch = updated->launch;
  plan_arguments(self->plan, which, memory, part, self->fresh_args, &launch);
  if (updated->args && memcmp(updated->args, self->fresh_args, which->args_bytes) == 0)
    return TFCAP_OK;

  launch.args = args;
  launch.num_args = which->is_whole ? which->pieces->len : 1;
  for (guint i = 0; which->is_whole && i < which->pieces->len; i++) {
    const piece *each = &g_array_index(which->pieces, piece, i);
    args[i] = (tfcap_arg){sizeof *args, .value = self->fresh_args + each->offset, each->bytes};
  }
  TRY(tfcap_kernel(updated->task, &launch));
  if (!updated->args) updated->args = g_malloc(which->args_bytes);
  memcpy(updated->args, self->fresh_args, which->args_bytes);
  return TFCAP_OK;
}

tfcap_status slot_launch(slot *self, bindings *memory) {
  const tfcap_frame *frame = memory->frame;
  const plan *planned = self->plan;
  bool by_field = self->fields == 2 && !(frame->flags & TFCAP_FRAME_PROGRESSIVE) &&
                  planned->input.info.height > 1;
  TRY_AT(transfer_prepare(&self->in, &planned->input, frame->in), "the input");
  TRY_AT(transfer_prepare(&self->out, &planned->output, frame->out), "the output");
  memory->in = self->in.planes;
  memory->out = self->out.planes;
  memory->scratch = self->scratch.buffers->pdata;
  for (int k = 0; k < (int)planned->kernels->len; k++) {
    const kernel *which = plan_kernel(planned, k);
    TRY(update_task(self, which, task_of(self, k, 0), memory, by_field ? FIELD_TOP : FIELD_NONE));
    if (by_field) {
      TRY(update_task(self, which, task_of(self, k, 1), memory, FIELD_BOTTOM));
    } else if (self->fields == 2 && task_of(self, k, 1)->args) {
      g_clear_pointer(&task_of(self, k, 1)->args, g_free);
      TRY(tfcap_noop(task_of(self, k, 1)->task));
    }
  }
  for (size_t i = 0; i < frame->num_wait_for; i++)
    TRY(tfcap_wait_for(self->graph, frame->wait_for[i]));
  self->user = frame->user;
  return tfcap_run(self->graph, self->stream);
}
