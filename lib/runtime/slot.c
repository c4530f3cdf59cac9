#include "runtime/slot.h"

#include "codegen/storage.h"
#include "device/device.h"
#include "runtime/planes.h"

enum { SPARE_BYTES = 16 };

typedef tfcap_status (*ordering)(tfcap_task *, tfcap_task *);

static tfcap_status follow(tfcap_task *earlier, tfcap_task *later) {
  return tfcap_follow(later, earlier);
}

static int count_dispatches(const slot *self) { return (int)self->plan->dispatches->len; }
static int count_jobs(const slot *self) { return self->first_jobs[count_dispatches(self)]; }
static job *first_job(const slot *self, int index) { return &self->jobs[self->first_jobs[index]]; }

static bool is_batch(const job *which) {
  return step_is_batch(dispatch_root(which->plan, which->dispatch)->step);
}

/* Items never read each other. */
static bool may_share_memory(const job *a, const job *b) {
  return !is_batch(a) || !is_batch(b) ||
         (a->first_item < b->first_item + b->num_items &&
          b->first_item < a->first_item + a->num_items);
}

/* Orders `after` behind both fields of `before`, because the two fields share their scratch
 * memory. */
static tfcap_status order_job(ordering add_edge, const job *before, const job *after) {
  tfcap_task *ends[2], *starts[2];
  for (guint i = 0; i < job_ends(before, ends); i++)
    for (guint k = 0; k < job_starts(after, starts); k++) TRY(add_edge(ends[i], starts[k]));
  return TFCAP_OK;
}

/* Orders a job behind the jobs that the slot `owner` has for dispatch `index`. */
static tfcap_status order(ordering add_edge, const slot *owner, int index, const job *after) {
  for (const job *each = first_job(owner, index); each < first_job(owner, index + 1); each++)
    if (may_share_memory(each, after)) TRY(order_job(add_edge, each, after));
  return TFCAP_OK;
}

static void join_port(const slot *self, const job *added, const port *used) {
  const bool is_output = used->kind == TFCAP_PORT_OUTPUT, has_items = step_is_batch(used->step);
  const int first = used->endpoint + (has_items ? added->first_item : 0);
  tfcap_task *tasks[2];
  for (int i = first; port_has_planes(used) && i < first + (has_items ? added->num_items : 1); i++)
    for (guint k = 0; k < (is_output ? job_ends : job_starts)(added, tasks); k++)
      g_ptr_array_add(self->transfers[i].kernels, tasks[k]);
}

/* Tells the copies of the job's ports which tasks they come before or after. */
static void join_ports(const slot *self, const job *added) {
  const dispatch *which = added->dispatch;
  for (const member *each = member_at(which, 0); each <= root_member(which); each++) {
    const op *used = plan_op(self->plan, each->op);
    if (used->storage == STORAGE_PART && each->computed) used = plan_op(self->plan, used->whole);
    const port *own = used->storage == STORAGE_PORT ? ir_port(&self->plan->ir, used->port) : NULL;
    if (own && (own->kind != TFCAP_PORT_OUTPUT || each->computed)) join_port(self, added, own);
  }
}

/* If `code` must never overlap itself, finds the last job before `end` that runs it. Otherwise
 * gives NULL. */
static const job *last_exclusive(const slot *self, const job *end, const foreign_code *code) {
  for (const job *each = end; code && code->never_overlaps && each > self->jobs; each--)
    if (job_foreign_code(each - 1) == code) return each - 1;
  return NULL;
}

static tfcap_status add_jobs(slot *self, int index, plan_code *code) {
  const dispatch *which = plan_dispatch(self->plan, index);
  for (job *added = first_job(self, index); added < first_job(self, index + 1); added++) {
    TRY(blame(dispatch_root(self->plan, which)->step->node->at,
              job_init(added, self->parts.graphs[self->parts.of_dispatch[index]], code, index,
                       (int)(added - first_job(self, index)))));
    for (guint i = 0; i < which->needs->len; i++)
      TRY(order(segments_precede, self, int_at(which->needs, i), added));
    const job *rival = last_exclusive(self, added, job_foreign_code(added));
    if (rival) TRY(order_job(segments_precede, rival, added));
    join_ports(self, added);
  }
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
  for (int k = 0; k < count_dispatches(self); k++) {
    const job *each = first_job(self, k);
    after_input[k] = uses_port(each, &self->transfers[DEFAULT_INPUT], job_starts);
    const GArray *needs = plan_dispatch(self->plan, k)->needs;
    for (guint i = 0; i < needs->len; i++)
      after_input[k] = after_input[k] || after_input[int_at(needs, i)];
    if (uses_port(each, &self->transfers[DEFAULT_OUTPUT], job_ends) && !after_input[k])
      return false;
  }
  return true;
}

tfcap_status slot_init(slot *self, plan_code *code, const endpoints *ends) {
  const plan *planned = code->plan;
  *self = (slot){planned,
                 code->device,
                 .ends = ends,
                 g_new0(transfer, (size_t)ends->count),
                 g_new0(endpoint_data, (size_t)planned->ir.num_endpoints),
                 arenas_new(code->device, plan_count_arenas(planned), (int)planned->scratch->len),
                 .first_jobs = g_new0(int, planned->dispatches->len + 1),
                 .origins = g_array_new(FALSE, FALSE, sizeof(listed_origin))};
  segments_init(&self->parts, code);
  for (int k = 0; k < count_dispatches(self); k++)
    self->first_jobs[k + 1] =
        self->first_jobs[k] + count_jobs_of(planned, plan_dispatch(planned, k));
  self->jobs = g_new0(job, (size_t)count_jobs(self));
  for (int i = 0; i < ends->count; i++) {
    const bool is_output = endpoint_is_output(ends, i);
    transfer_init(&self->transfers[i], self->device,
                  is_output ? segments_last(&self->parts) : *self->parts.graphs, is_output);
  }
  for (int k = 0; k < count_dispatches(self); k++) TRY(add_jobs(self, k, code));
  self->output_needs_input = find_whether_output_needs_input(self);
  return tfcap_graph_stream(segments_last(&self->parts), &self->stream);
}

tfcap_status slot_check_schedule(slot *self, const bool copied[2]) {
  for (int i = 0; i < self->ends->count; i++)
    if (copied[self->transfers[i].is_output] &&
        (self->ends->at[i].port || i >= self->ends->items_in))
      TRY(transfer_add_task(&self->transfers[i]));
  return segments_prepare(&self->parts);
}

void slot_clear(slot *self) {
  if (!self->plan) return;
  segments_clear(&self->parts);
  for (int k = 0; k < count_jobs(self); k++) job_clear(&self->jobs[k], self->device);
  for (int i = 0; i < self->ends->count; i++) transfer_clear(&self->transfers[i]);
  arenas_free(self->scratch, plan_count_arenas(self->plan));
  tfcap_free(self->device, TFCAP_MEMORY_PINNED, self->spare_on_host.data);
  tfcap_free(self->device, TFCAP_MEMORY_DEVICE, self->spare_on_device.data);
  g_array_unref(self->origins);
  g_free(self->jobs);
  g_free(self->first_jobs);
  g_free(self->transfers);
  g_free(self->data);
}

/* Whether the job has to wait for the same job of the frame before. A ring's reader waits only for
 * that frame's writer, but may read an older entry: from a history, or of an item that was missing
 * in between. Chaining the writers makes sure that the older entry is complete too. */
static bool follows_itself(const job *which) {
  const plan *planned = which->plan;
  const op *root = dispatch_root(planned, which->dispatch);
  return dispatch_keeps_fields(planned, which->dispatch) ||
         (root->storage == STORAGE_RING &&
          (is_batch(which) ||
           buffer_at(planned->rings, placement_of(planned, root)->buffer)->delay > 1));
}

tfcap_status slot_follow(slot *self, const slot *earlier) {
  for (const job *own = self->jobs; own < self->jobs + count_jobs(self); own++) {
    const dispatch *which = own->dispatch;
    const foreign_code *code = job_foreign_code(own);
    const job *rival = last_exclusive(earlier, earlier->jobs + count_jobs(earlier), code);
    if (rival && !last_exclusive(self, own, code)) TRY(order_job(follow, rival, own));
    if (follows_itself(own)) TRY(order(follow, earlier, own->index, own));
    for (const member *each = member_at(which, 0); each <= root_member(which); each++) {
      const op *read = plan_op(self->plan, each->op);
      const placement *written = placement_of(self->plan, op_writer(self->plan, read));
      const int writer = read->kind == OP_PREVIOUS ? written->dispatch
                         : each->computed          ? written->last_user
                                                   : NONE;
      if (writer != NONE) TRY(order(follow, earlier, writer, own));
    }
  }
  return TFCAP_OK;
}

static tfcap_status bind_own(slot *self, bindings *memory) {
  memory->data = self->data;
  memory->scratch = self->scratch;
  return bindings_reserve(memory);
}

/* A dry run has no frame, so it can neither upload side data nor size an array whose length follows
 * the frame's. */
static bool can_run_dry(const plan *planned, const op *root) {
  for (int i = 0; i < root->num_inputs; i++)
    if (op_input(&planned->ir, root, i)->kind == OP_UPLOAD) return false;
  for (int i = 0; i < (int)planned->ir.ports->len; i++)
    if (ir_port(&planned->ir, i)->step->type.open) return false;
  return root->kind == OP_FOREIGN;
}

tfcap_status slot_dry_run(slot *self, bindings memory) {
  TRY(bind_own(self, &memory));
  for (job *each = self->jobs; each < self->jobs + count_jobs(self); each++)
    if (can_run_dry(self->plan, dispatch_root(self->plan, each->dispatch)))
      TRY(job_update(each, memory));
  return TFCAP_OK;
}

/* Gives each of these items as many copy tasks as any of them has needed, so that a missing item
 * can join by node updates alone. */
static tfcap_status switch_off_unused_copies(slot *self, int first, int end) {
  int most = 0;
  for (int i = first; i < end; i++) most = MAX(most, transfer_count_tasks(&self->transfers[i]));
  if (most == 0) return TFCAP_OK;
  TRY(buffer_reserve(&self->spare_on_host, self->device, TFCAP_MEMORY_PINNED, SPARE_BYTES));
  TRY(buffer_reserve(&self->spare_on_device, self->device, TFCAP_MEMORY_DEVICE, SPARE_BYTES));
  const SpanLayout spare = {(void *)self->spare_on_host.data, (void *)self->spare_on_device.data,
                            SPARE_BYTES};
  for (int i = first; i < end; i++)
    TRY(transfer_switch_off_unused(&self->transfers[i], most, spare));
  return TFCAP_OK;
}

/* Items are copied whole, because other steps may read them through other ports. */
static tfcap_status prepare_transfer(slot *self, int index, bool detached) {
  const endpoint *own = &self->ends->at[index];
  if (!own->port) {
    transfer_skip(&self->transfers[index]);
    return TFCAP_OK;
  }
  const bool has_rows = own->port->kind == TFCAP_PORT_INPUT && index < self->ends->items_in;
  return endpoints_blame(self->ends, index,
                         transfer_prepare(&self->transfers[index], port_media(own->port),
                                          endpoint_planes(own), has_rows ? &own->port->rows : NULL,
                                          detached, self->data[index]));
}

/* Where the output overwrites the input, kernels read a copy that is complete before they write. */
static tfcap_status prepare_transfers(slot *self) {
  const endpoints *ends = self->ends;
  const endpoint *input = &ends->at[DEFAULT_INPUT], *output = &ends->at[DEFAULT_OUTPUT];
  const bool in_place = input->port && output->port &&
                        planes_overlap(port_media(input->port), input->frame.in,
                                       port_media(output->port), output->frame.out);
  for (int i = 0; i < ends->count; i++)
    TRY(prepare_transfer(self, i, in_place && i == DEFAULT_INPUT));
  TRY(switch_off_unused_copies(self, ends->items_in, ends->items_out));
  TRY(switch_off_unused_copies(self, ends->items_out, ends->count));
  if (!in_place || self->output_needs_input) return TFCAP_OK;
  return transfer_precede(&self->transfers[DEFAULT_INPUT], &self->transfers[DEFAULT_OUTPUT]);
}

tfcap_status slot_prepare(slot *self, bindings memory) {
  TRY(prepare_transfers(self));
  TRY(bind_own(self, &memory));
  for (int k = 0; k < count_jobs(self); k++) TRY(job_update(&self->jobs[k], memory));
  self->user = self->ends->at[DEFAULT_INPUT].frame.user;
  origins_list(self->ends, self->origins);
  return TFCAP_OK;
}

/* A profile runs its own executable. The usual one is prepared all the same, because later frames
 * rely on it having this frame's nodes. */
static tfcap_status run_timed(slot *self, tfcap_graph *graph, uint64_t *dispatch_ns) {
  g_autoptr(tfcap_timings) found = NULL;
  TRY(tfcap_prepare(graph));
  TRY(tfcap_profile(graph, self->stream, &found));
  for (const job *each = self->jobs; each < self->jobs + count_jobs(self); each++)
    for (size_t i = 0; i < found->num_tasks; i++)
      if (job_has_run(each, found->tasks[i]->task))
        dispatch_ns[each->index] += found->tasks[i]->duration_ns;
  return TFCAP_OK;
}

static tfcap_status run_segment(slot *self, int index, uint64_t *dispatch_ns) {
  tfcap_graph *graph = self->parts.graphs[index];
  return dispatch_ns ? run_timed(self, graph, dispatch_ns) : tfcap_run(graph, self->stream);
}

/* The CPU device has no streams, so there foreign code that runs between two launches first waits
 * for the earlier one. */
static tfcap_status run_segments(slot *self, uint64_t *dispatch_ns) {
  for (int k = 0; dispatch_ns && k < count_dispatches(self); k++) dispatch_ns[k] = 0;
  for (int k = 0; self->parts.count > 1 && k < count_dispatches(self); k++) {
    const int index = self->parts.of_dispatch[k];
    if (!first_job(self, k)->code->foreign[k].runs_apart) continue;
    TRY(run_segment(self, index, dispatch_ns));
    if (!self->stream) TRY(tfcap_wait(self->parts.graphs[index]));
    for (const job *each = first_job(self, k); each < first_job(self, k + 1); each++)
      TRY(job_run_apart(each, self->stream));
  }
  return run_segment(self, self->parts.count - 1, dispatch_ns);
}

/* After a failure, the caller may reuse the frame's memory at once, so this waits for the graphs
 * that were already launched. */
static void abandon_segments(const slot *self) {
  g_autofree char *error = g_strdup(tfcap_last_error());
  const tfcap_location found = tfcap_last_error_location();
  (void)segments_wait(&self->parts);
  error_set_at(found, "%s", error);
}

tfcap_status slot_launch(slot *self, uint64_t *dispatch_ns) {
  const tfcap_frame *frame = &self->ends->at[DEFAULT_INPUT].frame;
  /* The streams are checked before the launch, so that a bad one leaves nothing running. */
  for (size_t i = 0; i < frame->num_signal; i++)
    TRY(self->device->ops->stream_check(self->device, frame->signal[i]));
  for (size_t i = 0; i < frame->num_wait_for; i++)
    TRY(tfcap_wait_for(*self->parts.graphs, frame->wait_for[i]));
  tfcap_status status = run_segments(self, dispatch_ns);
  if (status != TFCAP_OK && self->parts.count > 1) abandon_segments(self);
  self->launched_at = g_get_monotonic_time();
  for (int k = 0; k < count_jobs(self); k++) job_launched(&self->jobs[k], status);
  for (size_t i = 0; status == TFCAP_OK && i < frame->num_signal; i++)
    status = tfcap_signal(segments_last(&self->parts), frame->signal[i]);
  return status;
}

tfcap_status slot_finish(const slot *self) {
  /* The earlier graphs are done, and this lets them read their clocks. */
  tfcap_status status = self->parts.count > 1 ? segments_wait(&self->parts) : TFCAP_OK;
  for (int k = count_jobs(self) - 1; k >= 0; k--) {
    const tfcap_status own = job_finish(&self->jobs[k]);
    if (own != TFCAP_OK) status = own;
  }
  for (int i = 0; status == TFCAP_OK && i < self->ends->count; i++)
    if (self->transfers[i].is_output) transfer_finish(&self->transfers[i]);
  return status;
}

const side_data *slot_find_crops(const slot *self, const step *crops) {
  for (int k = 0; k < count_dispatches(self); k++) {
    const op *root = dispatch_root(self->plan, plan_dispatch(self->plan, k));
    if (root->kind == OP_REPORT && root->taker == crops) return &first_job(self, k)->side;
  }
  return NULL;
}

void slot_count(const slot *self, tfcap_filter_stats *stats) {
  for (int i = 0; i < self->ends->count; i++) transfer_count(&self->transfers[i], stats);
  for (const job *each = self->jobs; each < self->jobs + count_jobs(self); each++) {
    bool reports = dispatch_root(self->plan, each->dispatch)->kind == OP_REPORT;
    *(reports ? &stats->downloaded_bytes : &stats->uploaded_bytes) += each->side.bytes;
  }
}
