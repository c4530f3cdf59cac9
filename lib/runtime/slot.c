#include "runtime/slot.h"

#include "runtime/planes.h"

typedef tfcap_status (*ordering)(tfcap_task *, tfcap_task *);

static tfcap_status follow(tfcap_task *earlier, tfcap_task *later) {
  return tfcap_follow(later, earlier);
}

/* Behind both fields, because scratch memory is not shared out by field. */
static tfcap_status order(ordering add_edge, const job *before, const job *after) {
  tfcap_task *ends[2], *starts[2];
  for (guint i = 0; i < job_ends(before, ends); i++)
    for (guint k = 0; k < job_starts(after, starts); k++) TRY(add_edge(ends[i], starts[k]));
  return TFCAP_OK;
}

static int count_ports(const slot *self) { return (int)self->plan->ir.ports->len; }
static int count_jobs(const slot *self) { return (int)self->plan->dispatches->len; }

static bool carries_frames(const port *each) {
  return each->kind == TFCAP_PORT_INPUT || (each->kind == TFCAP_PORT_OUTPUT && !each->unused);
}

/* Tells the copies of the job's ports which tasks they come before or after. */
static void join_ports(slot *self, const job *added) {
  const dispatch *which = added->dispatch;
  for (const member *each = member_at(which, 0); each <= root_member(which); each++) {
    const op *used = plan_op(self->plan, each->op);
    if (used->storage != STORAGE_PORT || !carries_frames(ir_port(&self->plan->ir, used->port)))
      continue;
    transfer *copies = &self->transfers[used->port];
    tfcap_task *tasks[2];
    if (copies->is_output && !each->computed) continue;
    for (guint k = 0; k < (copies->is_output ? job_ends : job_starts)(added, tasks); k++)
      g_ptr_array_add(copies->kernels, tasks[k]);
  }
}

static tfcap_status add_job(slot *self, int index, plan_code *code) {
  const dispatch *which = plan_dispatch(self->plan, index);
  job *added = &self->jobs[index];
  TRY(blame(dispatch_root(self->plan, which)->step->node->at,
            job_init(added, self->graph, self->plan, index, code)));
  for (guint i = 0; i < which->needs->len; i++)
    TRY(order(tfcap_precede, &self->jobs[int_at(which->needs, i)], added));
  join_ports(self, added);
  return TFCAP_OK;
}

static bool uses_port(const job *which, const transfer *copies,
                      guint (*list)(const job *, tfcap_task **)) {
  tfcap_task *tasks[2];
  list(which, tasks);
  return g_ptr_array_find(copies->kernels, tasks[0], NULL);
}

static bool find_whether_output_needs_input(const slot *self) {
  g_autofree bool *after_input = g_new0(bool, self->plan->dispatches->len);
  for (int k = 0; k < count_jobs(self); k++) {
    const job *each = &self->jobs[k];
    after_input[k] = uses_port(each, &self->transfers[DEFAULT_INPUT], job_starts);
    for (guint i = 0; i < each->dispatch->needs->len; i++)
      after_input[k] = after_input[k] || after_input[int_at(each->dispatch->needs, i)];
    if (uses_port(each, &self->transfers[DEFAULT_OUTPUT], job_ends)) return after_input[k];
  }
  return false;
}

tfcap_status slot_init(slot *self, tfcap_device *device, const plan *planned, plan_code *code) {
  const guint ports = planned->ir.ports->len;
  *self = (slot){planned,
                 device,
                 tfcap_graph_new(device),
                 .transfers = g_new0(transfer, ports),
                 g_new0(port_planes, ports),
                 .jobs = g_new0(job, planned->dispatches->len)};
  for (int i = 0; i < count_ports(self); i++)
    transfer_init(&self->transfers[i], device, self->graph,
                  ir_port(&planned->ir, i)->kind == TFCAP_PORT_OUTPUT);
  for (int k = 0; k < count_jobs(self); k++) TRY(add_job(self, k, code));
  self->output_needs_input = find_whether_output_needs_input(self);
  return tfcap_graph_stream(self->graph, &self->stream);
}

tfcap_status slot_check_schedule(slot *self, const bool copied[2]) {
  for (int i = DEFAULT_INPUT; i <= DEFAULT_OUTPUT; i++)
    if (copied[i]) TRY(transfer_add_task(&self->transfers[i]));
  return tfcap_prepare(self->graph);
}

void slot_clear(slot *self) {
  if (!self->plan) return;
  tfcap_graph_free(self->graph);
  for (int k = 0; k < count_jobs(self); k++) job_clear(&self->jobs[k], self->device);
  for (int i = 0; i < count_ports(self); i++) transfer_clear(&self->transfers[i]);
  arena_clear(&self->scratch);
  g_free(self->jobs);
  g_free(self->transfers);
  g_free(self->ports);
}

tfcap_status slot_follow(slot *self, const slot *earlier) {
  for (int k = 0; k < count_jobs(self); k++) {
    const dispatch *which = plan_dispatch(self->plan, k);
    const foreign_class *class = job_foreign_class(&self->jobs[k]);
    if ((class && class->never_overlaps) || job_keeps_fields(&self->jobs[k]))
      TRY(order(follow, &earlier->jobs[k], &self->jobs[k]));
    for (const member *each = member_at(which, 0); each <= root_member(which); each++) {
      const op *read = plan_op(self->plan, each->op);
      const placement *written = placement_of(self->plan, op_writer(self->plan, read));
      const int writer = read->kind == OP_PREVIOUS ? written->dispatch
                         : each->computed          ? written->last_user
                                                   : NONE;
      if (writer != NONE) TRY(order(follow, &earlier->jobs[writer], &self->jobs[k]));
    }
  }
  return TFCAP_OK;
}

static void bind_own(slot *self, bindings *memory) {
  memory->ports = self->ports;
  memory->scratch = self->scratch.buffers;
}

/* Without a frame, there is neither an upload nor the size of an array that follows the frame's. */
static bool can_run_dry(const plan *planned, const op *root) {
  for (int i = 0; i < root->num_inputs; i++)
    if (op_input(&planned->ir, root, i)->kind == OP_UPLOAD) return false;
  for (int i = 0; i < (int)planned->ir.ports->len; i++)
    if (ir_port(&planned->ir, i)->step->type.open) return false;
  return root->kind == OP_FOREIGN;
}

tfcap_status slot_dry_run(slot *self, bindings memory) {
  TRY(arena_reserve(&self->scratch, self->device, self->plan->scratch_bytes));
  bind_own(self, &memory);
  memory.frame = &(tfcap_frame){0};
  for (job *each = self->jobs; each < self->jobs + count_jobs(self); each++)
    if (can_run_dry(self->plan, dispatch_root(self->plan, each->dispatch)))
      TRY(job_update(each, &memory));
  return TFCAP_OK;
}

/* Where the output overwrites the input, kernels read a copy that is complete before they write. */
static tfcap_status prepare_transfers(slot *self, const tfcap_plane *const *given) {
  const ir *program = &self->plan->ir;
  const port *input = ir_port(program, DEFAULT_INPUT), *output = ir_port(program, DEFAULT_OUTPUT);
  const bool in_place =
      !output->unused && planes_overlap(port_media(input), given[DEFAULT_INPUT], port_media(output),
                                        given[DEFAULT_OUTPUT]);
  for (int i = 0; i < count_ports(self); i++) {
    const port *each = ir_port(program, i);
    const bool is_input = each->kind == TFCAP_PORT_INPUT;
    if (carries_frames(each))
      TRY_AT(transfer_prepare(&self->transfers[i], port_media(each), given[i],
                              is_input ? &each->rows : NULL, is_input && in_place, self->ports[i]),
             "the %s", is_input ? "input" : "output");
  }
  if (!in_place || self->output_needs_input) return TFCAP_OK;
  return transfer_precede(&self->transfers[DEFAULT_INPUT], &self->transfers[DEFAULT_OUTPUT]);
}

tfcap_status slot_prepare(slot *self, bindings memory, const tfcap_plane *const *given) {
  TRY(prepare_transfers(self, given));
  TRY(arena_reserve(&self->scratch, self->device, self->plan->scratch_bytes));
  bind_own(self, &memory);
  for (int k = 0; k < count_jobs(self); k++) TRY(job_update(&self->jobs[k], &memory));
  self->user = memory.frame->user;
  self->origin = ir_port(&self->plan->ir, DEFAULT_OUTPUT)->step->type.origin;
  return TFCAP_OK;
}

/* The usual executable is made all the same, because later frames count on its having these nodes. */
static tfcap_status run_timed(slot *self, uint64_t *job_ns) {
  g_autoptr(tfcap_timings) found = NULL;
  TRY(tfcap_prepare(self->graph));
  TRY(tfcap_profile(self->graph, self->stream, &found));
  for (int k = 0; k < count_jobs(self); k++) {
    job_ns[k] = 0;
    for (size_t i = 0; i < found->num_tasks; i++)
      if (job_has_run(&self->jobs[k], found->tasks[i]->task))
        job_ns[k] += found->tasks[i]->duration_ns;
  }
  return TFCAP_OK;
}

tfcap_status slot_launch(slot *self, const tfcap_frame *frame, uint64_t *job_ns) {
  for (size_t i = 0; i < frame->num_wait_for; i++)
    TRY(tfcap_wait_for(self->graph, frame->wait_for[i]));
  tfcap_status status = job_ns ? run_timed(self, job_ns) : tfcap_run(self->graph, self->stream);
  self->launched_at = g_get_monotonic_time();
  for (int k = 0; k < count_jobs(self); k++) job_launched(&self->jobs[k], status);
  return status;
}

void slot_finish(const slot *self) {
  for (int i = 0; i < count_ports(self); i++)
    if (self->transfers[i].is_output) transfer_finish(&self->transfers[i]);
}

void slot_count(const slot *self, tfcap_filter_stats *stats) {
  for (int i = 0; i < count_ports(self); i++) transfer_count(&self->transfers[i], stats);
  for (const job *each = self->jobs; each < self->jobs + count_jobs(self); each++) {
    bool reports = dispatch_root(self->plan, each->dispatch)->kind == OP_REPORT;
    *(reports ? &stats->downloaded_bytes : &stats->uploaded_bytes) += each->side.bytes;
  }
}
