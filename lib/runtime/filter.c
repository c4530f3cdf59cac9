/* A filter: a plan, its compiled kernels, and a ring of frames in flight. */
#include "codegen/build.h"
#include "codegen/dot.h"
#include "codegen/storage.h"
#include "device/device.h"
#include "ir/infer.h"
#include "ir/infer_stage.h"
#include "runtime/planning.h"
#include "runtime/policy.h"
#include "runtime/results.h"
#include "runtime/tuning.h"
#include "runtime/wait.h"

struct tfcap_filter {
  tfcap_device *device;
  plan plan;
  plan_code code;
  GHashTable *tables; /* The device's copy of each value's table. */
  unsigned depth;
  tfcap_optimizer optimizer;
  unsigned streams;
  slot slots[TFCAP_MAX_FRAMES_IN_FLIGHT];
  arena *rings, *states;
  endpoints ends;
  results latest;
  waiter waiter;
  /* The time of each dispatch in the latest profiled frame, or NULL before there is one. */
  uint64_t *kernel_ns;
  tfcap_counters first_timed; /* The first slot's counters after its first frame. */

  GMutex lock;              /* Guards what follows. */
  tfcap_filter_stats stats; /* Its `frames` counts the frames that have been received. */
  uint64_t submitted;
};

static tfcap_status upload_tables(tfcap_filter *self) {
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(self->device);
  tfcap_stream stream = NULL;
  for (int i = self->plan.ir.num_inputs; i < (int)self->plan.ir.steps->len; i++) {
    const step *each = ir_step(&self->plan.ir, i);
    for (guint p = 0; p < each->node->stage->params->len; p++) {
      GBytes *table = each->values[p].table;
      void *copy = NULL;
      if (!table || g_hash_table_contains(self->tables, table)) continue;
      TRY(tfcap_alloc(self->device, TFCAP_MEMORY_DEVICE, g_bytes_get_size(table), &copy));
      g_hash_table_insert(self->tables, table, copy);
      TRY(tfcap_memcpy(tfcap_add(graph, each->node->label), copy, g_bytes_get_data(table, NULL),
                       g_bytes_get_size(table)));
    }
  }
  TRY(tfcap_graph_stream(graph, &stream));
  TRY(tfcap_run(graph, stream));
  return tfcap_wait(graph);
}

/* The part of the bindings that all slots share. Each slot adds its own memory. */
static bindings shared_bindings(const tfcap_filter *self) {
  return (bindings){&self->plan, &self->ends, self->depth, self->rings, .states = self->states,
                    self->tables};
}

static tfcap_status make_slots(tfcap_filter *self) {
  const plan *planned = &self->plan;
  self->rings = arenas_new(self->device, plan_count_arenas(planned), (int)planned->rings->len);
  self->states = arenas_new(self->device, 1, (int)planned->states->len);
  for (int i = 0; i < (int)planned->states->len; i++)
    TRY(arena_reserve(self->states, i, buffer_at(planned->states, i)->bytes));
  for (unsigned i = 0; i < self->depth; i++) {
    slot *each = &self->slots[i];
    TRY(slot_init(each, &self->code, &self->ends));
    TRY(segments_set_optimizer(&each->parts, self->optimizer, self->streams));
    TRY(slot_dry_run(each, shared_bindings(self)));
  }
  for (unsigned i = 0; self->depth > 1 && i < self->depth; i++)
    TRY(slot_follow(&self->slots[(i + 1) % self->depth], &self->slots[i]));
  return TFCAP_OK;
}

/* The copy kernel gains nothing on the CPU device, so there it only runs if tests ask for it. */
static bool allows_copy_kernel(bool gpu) {
  return planning_is_tuned() && (gpu || g_getenv("TFCAP_TUNED_KERNELS"));
}

tfcap_status tfcap_filter_new(tfcap_device *device, tfcap_program *program,
                              const tfcap_filter_config *given, tfcap_filter **out) {
  REQUIRE(out);
  *out = NULL;
  REQUIRE(device);
  SIZED_READ(tfcap_filter_config, config, given);
  if (config.frames_in_flight > TFCAP_MAX_FRAMES_IN_FLIGHT)
    return FAIL(TFCAP_ERROR_LIMIT, "%u frames in flight is past the limit of %d",
                config.frames_in_flight, TFCAP_MAX_FRAMES_IN_FLIGHT);
  if (config.hints & ~(uint64_t)TFCAP_HINT_DEVICE_FRAMES)
    return FAIL(TFCAP_ERROR_INVALID, "the config holds an unknown hint");
  const bool gpu = tfcap_device_backend(device) == TFCAP_BACKEND_CUDA;
  const bool resident = config.hints & TFCAP_HINT_DEVICE_FRAMES;
  g_autoptr(tfcap_filter) self = g_new0(tfcap_filter, 1);
  g_mutex_init(&self->lock);
  self->device = tfcap_device_ref(device);
  self->optimizer = config.optimizer;
  self->streams = config.streams;
  self->tables = g_hash_table_new(NULL, NULL);
  TRY(planning_make(&self->plan, device, program, &config));
  endpoints_init(&self->ends, &self->plan.ir);
  self->depth =
      config.frames_in_flight ? config.frames_in_flight : policy_depth(&self->plan, gpu, resident);
  results_init(&self->latest, &self->plan);
  if (config.reports_only && !config.num_outputs && self->latest.downloads->len == 0)
    return FAIL(TFCAP_ERROR_INVALID, "the graph neither changes its input nor reports anything");
  TRY(plan_code_init(&self->code, device, &self->plan,
                     allows_copy_kernel(gpu) && !resident &&
                         policy_wants_copy_kernel(&self->plan)));
  TRY(upload_tables(self));
  TRY(make_slots(self));
  ir_record_start(&self->plan.ir);
  planning_log(&self->plan, self->depth);
  self->stats.frames_in_flight = self->depth;
  for (int k = 0; k < (int)self->plan.dispatches->len; k++)
    self->stats.kernels +=
        class_of(dispatch_root(&self->plan, plan_dispatch(&self->plan, k)))->has_code;
  *out = g_steal_pointer(&self);
  return TFCAP_OK;
}

static void free_table(void *table G_GNUC_UNUSED, void *copy, void *device) {
  tfcap_free(device, TFCAP_MEMORY_DEVICE, copy);
}

void tfcap_filter_free(tfcap_filter *filter) {
  if (!filter) return;
  for (unsigned i = 0; i < filter->depth; i++) slot_clear(&filter->slots[i]);
  arenas_free(filter->rings, plan_count_arenas(&filter->plan));
  g_hash_table_foreach(filter->tables, free_table, filter->device);
  g_hash_table_unref(filter->tables);
  arenas_free(filter->states, 1);
  endpoints_clear(&filter->ends);
  g_free(filter->kernel_ns);
  results_clear(&filter->latest);
  plan_code_clear(&filter->code);
  plan_clear(&filter->plan);
  tfcap_device_unref(filter->device);
  g_mutex_clear(&filter->lock);
  g_free(filter);
}

static tfcap_status check_schedule(tfcap_filter *self, const bool copied[2]) {
  slot trial;
  tfcap_status status = slot_init(&trial, &self->code, &self->ends);
  if (status == TFCAP_OK)
    status = segments_set_optimizer(&trial.parts, self->optimizer, self->streams);
  if (status == TFCAP_OK) status = slot_check_schedule(&trial, copied);
  slot_clear(&trial);
  return status;
}

static tfcap_status check_room(tfcap_device *device, tfcap_memory kind, size_t bytes) {
  void *memory = NULL;
  TRY(tfcap_alloc(device, kind, bytes, &memory));
  tfcap_free(device, kind, memory);
  return TFCAP_OK;
}

tfcap_status tfcap_filter_check(tfcap_filter *filter, tfcap_memory input, tfcap_memory output) {
  REQUIRE(filter);
  const bool copied[] = {input != TFCAP_MEMORY_DEVICE, output != TFCAP_MEMORY_DEVICE};
  size_t copied_bytes = 0, staged_bytes = 0;
  for (int i = 0; i < (int)filter->plan.ir.ports->len; i++) {
    const port *each = ir_port(&filter->plan.ir, i);
    const tfcap_memory kind = each->kind == TFCAP_PORT_OUTPUT ? output : input;
    if (!port_has_planes(each) || kind == TFCAP_MEMORY_DEVICE) continue;
    const size_t bytes = filter->depth * port_count(each) * transfer_room(port_media(each));
    copied_bytes += bytes;
    staged_bytes += kind == TFCAP_MEMORY_PAGEABLE ? bytes : 0;
  }
  TRY(check_schedule(filter, copied));
  TRY(check_room(filter->device, TFCAP_MEMORY_DEVICE, copied_bytes));
  return check_room(filter->device, TFCAP_MEMORY_PINNED, staged_bytes);
}

static tfcap_filter_stats read_stats(tfcap_filter *self) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  return self->stats;
}

/* Gives how many frames are in flight, and the number of the oldest. */
static unsigned count_in_flight(tfcap_filter *self, uint64_t *oldest) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  *oldest = self->stats.frames;
  return (unsigned)(self->submitted - *oldest);
}

static tfcap_status resize(plan *planned, size_t input_bytes) {
  bool changed = false;
  TRY(ir_resize(&planned->ir, input_bytes, &changed));
  if (changed) plan_size_scratch(planned);
  return TFCAP_OK;
}

tfcap_status tfcap_filter_output(tfcap_filter *filter, size_t input_bytes, tfcap_media *out) {
  REQUIRE(filter);
  TRY(resize(&filter->plan, input_bytes));
  return sized_write(out, &ir_port(&filter->plan.ir, DEFAULT_OUTPUT)->output.info, sizeof *out,
                     "tfcap_media");
}

/* The first slot times its first two frames, and then one now and then. */
static tfcap_status sample_time(tfcap_filter *self, uint64_t number) {
  const uint64_t turn = number / self->depth;
  if (number % self->depth || turn % FRAMES_A_TIMED_ONE > 2) return TFCAP_OK;
  const bool timed = turn == 0 || turn % FRAMES_A_TIMED_ONE == 1;
  return segments_set_flags(&self->slots->parts, timed ? TFCAP_FLAG_TIME : 0);
}

/* The first frame also makes the tables of weights, so its time is left out as soon as another
 * frame has been timed. */
static void count_time(tfcap_filter *self, tfcap_counters now) {
  if (now.timed_launches == 1) self->first_timed = now;
  const tfcap_counters left_out = now.timed_launches > 1 ? self->first_timed : (tfcap_counters){0};
  self->stats.timed_frames = now.timed_launches - left_out.timed_launches;
  self->stats.device_ns = now.device_ns - left_out.device_ns;
}

static tfcap_status prepare(tfcap_filter *self, slot *next, const tfcap_frame *frame,
                            uint64_t number) {
  if (ir_take_live_values(&self->plan.ir)) {
    ir_follow_mosaic(&self->plan.ir);
    plan_follow_values(&self->plan);
  }
  TRY(resize(&self->plan, frame->in[0].bytes));
  if (number == 0) TRY(policy_arrange_copies(self->slots, self->depth, self->code.copy));
  TRY(sample_time(self, number));
  return slot_prepare(next, shared_bindings(self));
}

tfcap_status tfcap_filter_submit(tfcap_filter *filter, const tfcap_frame *given) {
  REQUIRE(filter);
  TRY(endpoints_read(&filter->ends, given));
  const tfcap_frame *frame = &filter->ends.at[DEFAULT_INPUT].frame;
  uint64_t received = 0;
  const unsigned in_flight = count_in_flight(filter, &received);
  const uint64_t number = received + in_flight;
  if (in_flight == filter->depth) return TFCAP_AGAIN;

  slot *next = &filter->slots[number % filter->depth];
  tfcap_counters old = segments_count(&next->parts);
  TRY(prepare(filter, next, frame, number));
  const bool profiles = frame->flags & TFCAP_FRAME_PROFILE;
  if (profiles && !filter->kernel_ns)
    filter->kernel_ns = g_new0(uint64_t, filter->plan.dispatches->len);
  g_atomic_int_set(&filter->waiter.launching, true);
  tfcap_status status = slot_launch(next, profiles ? filter->kernel_ns : NULL);
  g_atomic_int_set(&filter->waiter.launching, false);
  TRY(status);
  endpoints_advance(&filter->ends);
  tfcap_counters now = segments_count(&next->parts);

  g_mutex_lock(&filter->lock);
  filter->submitted++;
  filter->stats.launches += now.launches - old.launches;
  filter->stats.node_updates += now.node_updates - old.node_updates;
  filter->stats.instantiations += now.instantiations - old.instantiations;
  slot_count(next, &filter->stats);
  g_mutex_unlock(&filter->lock);
  return TFCAP_OK;
}

static tfcap_status wait_for(tfcap_filter *self, const slot *which, unsigned behind) {
  tfcap_graph *last = segments_last(&which->parts);
  if (tfcap_device_backend(self->device) == TFCAP_BACKEND_CPU) return tfcap_wait(last);
  return waiter_wait(&self->waiter, last, which->launched_at, behind);
}

tfcap_status tfcap_filter_receive(tfcap_filter *filter, bool wait, void **user) {
  REQUIRE(filter);
  uint64_t number = 0;
  const unsigned in_flight = count_in_flight(filter, &number);
  if (in_flight == 0) return TFCAP_AGAIN;
  slot *oldest = &filter->slots[number % filter->depth];
  tfcap_status status =
      wait ? wait_for(filter, oldest, in_flight - 1) : tfcap_poll(segments_last(&oldest->parts));
  if (status == TFCAP_AGAIN) return status;
  if (status == TFCAP_OK) status = slot_finish(oldest);
  results_take(&filter->latest, status == TFCAP_OK ? oldest : NULL);
  if (user) *user = oldest->user;

  tfcap_counters counters = segments_count(&oldest->parts);
  g_mutex_lock(&filter->lock);
  filter->stats.frames++;
  if (counters.timed_launches) count_time(filter, counters);
  g_mutex_unlock(&filter->lock);
  return status;
}

const tfcap_results *tfcap_filter_results(const tfcap_filter *filter) {
  return filter ? results_shown(&filter->latest) : NULL;
}

tfcap_status tfcap_filter_get_stats(tfcap_filter *filter, tfcap_filter_stats *out) {
  REQUIRE(filter);
  tfcap_filter_stats stats = read_stats(filter);
  return sized_write(out, &stats, sizeof stats, "tfcap_filter_stats");
}

tfcap_status tfcap_filter_dump(const tfcap_filter *filter, char **out) {
  REQUIRE(filter);
  REQUIRE(out);
  *out = plan_dot(&filter->plan, filter->kernel_ns);
  return TFCAP_OK;
}
