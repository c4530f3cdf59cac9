#include "runtime/slot.h"

#include <string.h>

typedef tfcap_status (*ordering)(tfcap_task *, tfcap_task *);

static tfcap_status follow(tfcap_task *earlier, tfcap_task *later) {
  return tfcap_follow(later, earlier);
}

/* Behind both fields, because scratch memory is not shared out by field. */
static tfcap_status order(ordering edge, const job *before, const job *after) {
  tfcap_task *ends[2], *starts[2];
  for (guint i = 0; i < job_ends(before, ends); i++)
    for (guint k = 0; k < job_starts(after, starts); k++) TRY(edge(ends[i], starts[k]));
  return TFCAP_OK;
}

static tfcap_status add_job(slot *self, int index, const plan_code *code) {
  const kernel *which = plan_kernel(self->plan, index);
  const op *root = kernel_root(self->plan, which);
  job *added = &self->jobs[index];
  tfcap_task *tasks[2];
  tfcap_status status =
      job_init(added, self->graph, self->plan, which, code->functions[index], code->mover);
  if (status != TFCAP_OK) return blame(root->step->node->at, status);
  for (guint i = 0; i < which->needs->len; i++)
    TRY(order(tfcap_precede, &self->jobs[int_at(which->needs, i)], added));
  for (guint i = 0; i < which->ops->len; i++)
    for (guint k = 0; int_at(which->ops, i) == INPUT_OP && k < job_starts(added, tasks); k++)
      g_ptr_array_add(self->in.kernels, tasks[k]);
  for (guint k = 0; root->is_output && k < job_ends(added, tasks); k++)
    g_ptr_array_add(self->out.kernels, tasks[k]);
  return TFCAP_OK;
}

tfcap_status slot_init(slot *self, tfcap_device *device, const plan *planned,
                       const plan_code *code) {
  *self =
      (slot){planned, device, tfcap_graph_new(device), .jobs = g_new0(job, planned->kernels->len),
             .uploads = g_new0(uploaded, (size_t)planned->num_uploads)};
  transfer_init(&self->in, device, self->graph, false);
  transfer_init(&self->out, device, self->graph, true);
  for (int k = 0; k < (int)planned->kernels->len; k++) TRY(add_job(self, k, code));
  TRY(tfcap_graph_stream(self->graph, &self->stream));
  return arena_reserve(&self->scratch, device, planned->scratch_bytes);
}

void slot_clear(slot *self) {
  if (!self->plan) return;
  tfcap_graph_free(self->graph);
  for (guint k = 0; k < self->plan->kernels->len; k++) job_clear(&self->jobs[k], self->device);
  transfer_clear(&self->in);
  transfer_clear(&self->out);
  arena_clear(&self->scratch);
  g_free(self->jobs);
  g_free(self->uploads);
}

tfcap_status slot_follow(slot *self, const slot *earlier) {
  for (int k = 0; k < (int)self->plan->kernels->len; k++) {
    const GArray *ops = plan_kernel(self->plan, k)->ops;
    /* A user's kernel may keep things in __device__ variables, which all frames share. */
    if (kernel_root(self->plan, self->jobs[k].kernel)->kind == OP_FOREIGN && !self->jobs[k].capture)
      TRY(order(follow, &earlier->jobs[k], &self->jobs[k]));
    for (guint i = 0; i < ops->len; i++) {
      const op *read = plan_op(self->plan, int_at(ops, i));
      int writer = read->kind == OP_PREVIOUS ? op_writer(self->plan, read)->kernel
                   : read->kernel == k       ? read->last_user
                                             : NONE;
      if (writer != NONE) TRY(order(follow, &earlier->jobs[writer], &self->jobs[k]));
    }
  }
  return TFCAP_OK;
}

static void bind_own(slot *self, bindings *memory) {
  memory->in = self->in.planes;
  memory->out = self->out.planes;
  memory->scratch = self->scratch.buffers;
  memory->uploads = self->uploads;
}

static bool can_rehearse(const plan *planned, const op *root) {
  for (int i = 0; i < root->num_inputs; i++)
    if (plan_op(planned, root->inputs[i])->kind == OP_UPLOAD) return false;
  return root->kind == OP_FOREIGN && !plan_step(planned, 0)->open;
}

tfcap_status slot_rehearse(slot *self, bindings memory) {
  bind_own(self, &memory);
  memory.frame = &(tfcap_frame){0};
  for (job *each = self->jobs; each < self->jobs + self->plan->kernels->len; each++)
    if (can_rehearse(self->plan, kernel_root(self->plan, each->kernel)))
      TRY(job_update(each, &memory, false));
  return TFCAP_OK;
}

tfcap_status slot_prepare(slot *self, bindings memory) {
  const tfcap_frame *frame = memory.frame;
  const plan *planned = self->plan;
  bool by_field = planned->input.info.interlaced && !(frame->flags & TFCAP_FRAME_PROGRESSIVE) &&
                  planned->input.info.height > 1;
  TRY_AT(transfer_prepare(&self->in, &plan_step(planned, 0)->data, frame->in, &planned->rows_read),
         "the input");
  if (!planned->reports_only)
    TRY_AT(transfer_prepare(&self->out, &planned->output, frame->out, NULL), "the output");
  TRY(arena_reserve(&self->scratch, self->device, planned->scratch_bytes));
  bind_own(self, &memory);
  for (guint k = 0; k < planned->kernels->len; k++)
    TRY(job_update(&self->jobs[k], &memory, by_field));
  self->user = frame->user;
  self->placed = plan_result(planned)->placed;
  memcpy(self->motion, plan_result(planned)->motion, sizeof self->motion);
  return TFCAP_OK;
}

tfcap_status slot_launch(slot *self, const tfcap_frame *frame) {
  for (size_t i = 0; i < frame->num_wait_for; i++)
    TRY(tfcap_wait_for(self->graph, frame->wait_for[i]));
  tfcap_status status = tfcap_run(self->graph, self->stream);
  self->launched_at = g_get_monotonic_time();
  for (guint k = 0; status != TFCAP_OK && k < self->plan->kernels->len; k++)
    capture_instance_explain(self->jobs[k].capture);
  return status;
}

void slot_count(const slot *self, tfcap_filter_stats *stats) {
  transfer_count(&self->in, stats);
  transfer_count(&self->out, stats);
  for (guint k = 0; k < self->plan->kernels->len; k++) {
    const job *each = &self->jobs[k];
    bool reports = kernel_root(self->plan, each->kernel)->kind == OP_REPORT;
    *(reports ? &stats->downloaded_bytes : &stats->uploaded_bytes) += each->luggage.bytes;
  }
}
