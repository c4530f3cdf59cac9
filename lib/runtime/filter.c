/* A filter: a plan, its compiled kernels, and a ring of frames in flight. */
#include "runtime/pace.h"
#include "runtime/results.h"
#include "runtime/traffic.h"

struct tfcap_filter {
  tfcap_device *device;
  plan plan;
  plan_code code;
  GHashTable *tables; /* The device's copy of each value's table. */
  unsigned depth;
  slot slots[TFCAP_MAX_FRAMES_IN_FLIGHT];
  /* For `previous`. One more than the slots, so that none is written while a frame reads it. */
  arena rings[TFCAP_MAX_FRAMES_IN_FLIGHT + 1];
  arena states;
  results latest;
  pace pace;

  GMutex lock;              /* Guards what follows. */
  tfcap_filter_stats stats; /* With `launches` submitted, and `frames` received. */
};

static tfcap_status upload_tables(tfcap_filter *self) {
  g_autoptr(tfcap_graph) graph = tfcap_graph_new(self->device);
  tfcap_stream stream = NULL;
  for (int i = 1; i < (int)self->plan.steps->len; i++) {
    const step *each = plan_step(&self->plan, i);
    for (guint p = 0; p < each->node->stage->params->len; p++) {
      GBytes *table = each->values[p].table;
      void *copy = NULL;
      if (!table) continue;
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

/* The filter's own memory, for the frame of this number. */
static bindings shared_memory(const tfcap_filter *self, uint64_t number, bool afresh) {
  uint64_t before = afresh ? number : number - 1;
  return (bindings){.rings_now = self->rings[number % (self->depth + 1)].buffers,
                    .rings_before = self->rings[before % (self->depth + 1)].buffers,
                    .states = self->states.buffers,
                    .tables = self->tables,
                    .afresh = afresh};
}

static tfcap_status make_slots(tfcap_filter *self, const tfcap_filter_config *config) {
  for (unsigned i = 0; i <= self->depth; i++)
    TRY(arena_reserve(&self->rings[i], self->device, self->plan.ring_bytes));
  TRY(arena_reserve(&self->states, self->device, self->plan.state_bytes));
  for (unsigned i = 0; i < self->depth; i++) {
    slot *each = &self->slots[i];
    TRY(slot_init(each, self->device, &self->plan, &self->code));
    TRY(tfcap_set_optimizer(each->graph, config->optimizer, config->streams));
    TRY(slot_rehearse(each, shared_memory(self, 0, true)));
  }
  for (unsigned i = 0; self->depth > 1 && i < self->depth; i++)
    TRY(slot_follow(&self->slots[(i + 1) % self->depth], &self->slots[i]));
  return TFCAP_OK;
}

/* On the CPU device, tuned kernels only take longer to compile. */
static bool wants_tuning(bool gpu) {
  const char *chosen = g_getenv("TFCAP_TUNED_KERNELS");
  return chosen && *chosen ? !g_str_equal(chosen, "0") : gpu;
}

static tfcap_status make_plan(plan *out, tfcap_program *program, bool gpu,
                              const tfcap_filter_config *config) {
  tfcap_media wanted = {sizeof wanted};
  if (config->output) TRY(sized_read(&wanted, sizeof wanted, config->output, "tfcap_media"));
  TRY(plan_measure(out, program, config->input, &wanted));
  const tfcap_media *made = &out->output.info;
  if ((wanted.width && wanted.width != made->width) ||
      (wanted.height && wanted.height != made->height))
    return FAIL(TFCAP_ERROR_INVALID, "the graph gives %dx%d, and the output is %dx%d", made->width,
                made->height, wanted.width, wanted.height);
  if (wanted.format && !g_str_equal(wanted.format, made->format))
    return FAIL(TFCAP_ERROR_INVALID, "the graph gives an array of %s, and the output is %s",
                made->format, wanted.format);
  out->reports_only = config->reports_only;
  plan_complete(out, !config->unfused, wants_tuning(gpu));
  return TFCAP_OK;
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
  bool gpu = tfcap_device_backend(device) == TFCAP_BACKEND_CUDA;
  g_autoptr(tfcap_filter) self = g_new0(tfcap_filter, 1);
  g_mutex_init(&self->lock);
  self->device = tfcap_device_ref(device);
  self->tables = g_hash_table_new(NULL, NULL);
  TRY(make_plan(&self->plan, program, gpu, &config));
  self->depth = config.frames_in_flight ? config.frames_in_flight : traffic_depth(&self->plan, gpu);
  results_init(&self->latest, &self->plan);
  if (config.reports_only && self->latest.reports->len == 0)
    return FAIL(TFCAP_ERROR_INVALID, "the graph neither changes its input nor reports anything");
  TRY(plan_code_init(&self->code, device, &self->plan,
                     wants_tuning(gpu) && traffic_wants_ferry(&self->plan)));
  TRY(upload_tables(self));
  TRY(make_slots(self, &config));
  self->stats.frames_in_flight = self->depth;
  for (int k = 0; k < (int)self->plan.kernels->len; k++)
    self->stats.kernels += op_has_code(kernel_root(&self->plan, plan_kernel(&self->plan, k)));
  *out = g_steal_pointer(&self);
  return TFCAP_OK;
}

static void free_table(void *table G_GNUC_UNUSED, void *copy, void *device) {
  tfcap_free(device, TFCAP_MEMORY_DEVICE, copy);
}

void tfcap_filter_free(tfcap_filter *filter) {
  if (!filter) return;
  for (unsigned i = 0; i < filter->depth; i++) slot_clear(&filter->slots[i]);
  for (unsigned i = 0; i <= filter->depth; i++) arena_clear(&filter->rings[i]);
  g_hash_table_foreach(filter->tables, free_table, filter->device);
  g_hash_table_unref(filter->tables);
  arena_clear(&filter->states);
  results_clear(&filter->latest);
  plan_code_clear(&filter->code);
  plan_clear(&filter->plan);
  tfcap_device_unref(filter->device);
  g_mutex_clear(&filter->lock);
  g_free(filter);
}

static tfcap_filter_stats read_stats(tfcap_filter *self) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  return self->stats;
}

static tfcap_counters counters_of(const slot *which) {
  tfcap_counters counters = {sizeof counters};
  (void)tfcap_get_counters(which->graph, &counters);
  return counters;
}

tfcap_status tfcap_filter_output(tfcap_filter *filter, size_t input_bytes, tfcap_media *out) {
  REQUIRE(filter);
  TRY(plan_resize(&filter->plan, input_bytes));
  return sized_write(out, &filter->plan.output.info, sizeof filter->plan.output.info,
                     "tfcap_media");
}

/* Timing a launch costs microseconds, so the first slot does it for one frame in sixteen of its own. */
static tfcap_status sample_time(tfcap_filter *self, uint64_t number) {
  uint64_t turn = number / self->depth % 16;
  if (number % self->depth || turn > 1) return TFCAP_OK;
  return tfcap_set_flags(self->slots->graph, turn == 0 ? TFCAP_FLAG_TIME : 0);
}

tfcap_status tfcap_filter_submit(tfcap_filter *filter, const tfcap_frame *given) {
  REQUIRE(filter);
  SIZED_READ(tfcap_frame, frame, given);
  if (frame.flags & ~(unsigned)(TFCAP_FRAME_PROGRESSIVE | TFCAP_FRAME_DISCONT))
    return FAIL(TFCAP_ERROR_INVALID, "0x%x holds an unknown flag", frame.flags);
  tfcap_filter_stats so_far = read_stats(filter);
  uint64_t number = so_far.launches;
  if (number - so_far.frames == filter->depth) return TFCAP_AGAIN;

  slot *next = &filter->slots[number % filter->depth];
  bindings memory = shared_memory(filter, number, number == 0 || frame.flags & TFCAP_FRAME_DISCONT);
  memory.frame = &frame;
  tfcap_counters old = counters_of(next);
  plan_refresh(&filter->plan);
  TRY(plan_resize(&filter->plan, frame.in[0].bytes));
  if (number == 0) TRY(traffic_arrange(filter->slots, filter->depth, filter->code.ferry, &frame));
  TRY(sample_time(filter, number));
  TRY(slot_prepare(next, memory));
  g_atomic_int_set(&filter->pace.launching, true);
  tfcap_status status = slot_launch(next, &frame);
  g_atomic_int_set(&filter->pace.launching, false);
  TRY(status);
  tfcap_counters now = counters_of(next);

  g_mutex_lock(&filter->lock);
  filter->stats.launches += now.launches - old.launches;
  filter->stats.node_updates += now.node_updates - old.node_updates;
  filter->stats.instantiations += now.instantiations - old.instantiations;
  slot_count(next, &filter->stats);
  g_mutex_unlock(&filter->lock);
  return TFCAP_OK;
}

static tfcap_status wait_for(tfcap_filter *self, const slot *which, unsigned behind) {
  if (tfcap_device_backend(self->device) == TFCAP_BACKEND_CPU) return tfcap_wait(which->graph);
  return pace_wait(&self->pace, which->graph, which->launched_at, behind);
}

tfcap_status tfcap_filter_receive(tfcap_filter *filter, bool wait, void **user) {
  REQUIRE(filter);
  tfcap_filter_stats so_far = read_stats(filter);
  if (so_far.frames == so_far.launches) return TFCAP_AGAIN;
  slot *oldest = &filter->slots[so_far.frames % filter->depth];
  tfcap_status status =
      wait ? wait_for(filter, oldest, (unsigned)(so_far.launches - so_far.frames - 1))
           : tfcap_poll(oldest->graph);
  if (status == TFCAP_AGAIN) return status;
  if (status == TFCAP_OK) transfer_finish(&oldest->out);
  results_take(&filter->latest, status == TFCAP_OK ? oldest : NULL);
  if (user) *user = oldest->user;

  tfcap_counters counters = counters_of(oldest);
  g_mutex_lock(&filter->lock);
  filter->stats.frames++;
  if (counters.timed_launches) {
    filter->stats.timed_frames = counters.timed_launches;
    filter->stats.device_ns = counters.device_ns;
  }
  g_mutex_unlock(&filter->lock);
  return status;
}

const tfcap_results *tfcap_filter_results(const tfcap_filter *filter) {
  return filter ? &filter->latest.shown : NULL;
}

tfcap_status tfcap_filter_get_stats(tfcap_filter *filter, tfcap_filter_stats *out) {
  REQUIRE(filter);
  tfcap_filter_stats stats = read_stats(filter);
  return sized_write(out, &stats, sizeof stats, "tfcap_filter_stats");
}

tfcap_status tfcap_filter_dump(const tfcap_filter *filter, char **out) {
  REQUIRE(filter);
  REQUIRE(out);
  *out = plan_dot(&filter->plan);
  return TFCAP_OK;
}
