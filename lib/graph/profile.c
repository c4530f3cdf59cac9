/* Times each task in a special launch, with events around the tasks, and finds the critical
 * path. */
#include "graph/build.h"
#include "graph/dot.h"
#include "graph/launch.h"

typedef struct {
  /* This comes first, because the caller frees the whole struct by its address. */
  tfcap_timings shown;
  GPtrArray *list;
  tfcap_timing *times; /* By place in the outermost scope. */
} timings;

/* What the timings are worked out from. */
typedef struct {
  const native *built;
  const scope *scope;
  dag order;
  uint32_t *critical_before; /* By place: its predecessor on the longest path that ends there. */
} profile;

static void profile_clear(profile *self) {
  dag_clear(&self->order);
  g_free(self->critical_before);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(profile, profile_clear)

static const item *item_of(const profile *self, uint32_t place) {
  return item_at(&self->built->items, scope_item(self->scope, place));
}

static const placement *placement_of(const profile *self, uint32_t place) {
  return &self->built->placed[scope_item(self->scope, place)];
}

static bool is_shown(const item *each) {
  return each->role == ROLE_TASK && !each->task->graph->is_inner;
}

static tfcap_status read_clocks(const profile *self, timings *out) {
  tfcap_device *device = self->built->device;
  uint64_t earliest = UINT64_MAX;
  for (uint32_t i = 0; i < self->scope->items->len; i++) {
    device_event *const *clocks = placement_of(self, i)->clocks;
    tfcap_timing *own = &out->times[i];
    *own = (tfcap_timing){sizeof *own, item_of(self, i)->task};
    if (!clocks[0]) continue;
    TRY(device->ops->event_elapsed(device, self->built->origin_clock, clocks[0], &own->start_ns));
    TRY(device->ops->event_elapsed(device, clocks[0], clocks[1], &own->duration_ns));
    earliest = MIN(earliest, own->start_ns);
    if (is_shown(item_of(self, i))) g_ptr_array_add(out->list, own);
  }
  for (guint i = 0; i < out->list->len; i++) {
    tfcap_timing *own = out->list->pdata[i];
    own->start_ns -= earliest;
    out->shown.total_ns = MAX(out->shown.total_ns, own->start_ns + own->duration_ns);
  }
  return TFCAP_OK;
}

/* A composed graph adds nothing to the path besides its own tasks. */
static void find_critical_path(profile *self, timings *out) {
  const uint32_t count = self->order.num_tasks;
  const adjacency *before = &self->order.before;
  g_autofree uint64_t *length = g_new0(uint64_t, count);
  uint32_t last = self->order.order[0];
  self->critical_before = g_new(uint32_t, count);
  for (uint32_t i = 0; i < count; i++) {
    const uint32_t place = self->order.order[i];
    const item *own = item_of(self, place);
    uint32_t longest = NO_INDEX;
    for (uint32_t e = before->first[place]; e < before->first[place + 1]; e++)
      if (longest == NO_INDEX || length[before->tasks[e]] > length[longest])
        longest = before->tasks[e];
    self->critical_before[place] = longest;
    length[place] = (longest == NO_INDEX ? 0 : length[longest]) +
                    (own->task->bodies[0] && !own->bodies[0] ? 0 : out->times[place].duration_ns);
    if (length[place] >= length[last]) last = place;
  }
  out->shown.critical_ns = length[last];
  for (; last != NO_INDEX; last = self->critical_before[last]) out->times[last].critical = true;
}

static char *write_dot(const profile *self, const timings *found) {
  GString *dot = dot_begin();
  g_autoptr(GString) label = g_string_new(NULL);
  for (uint32_t i = 0; i < self->scope->items->len; i++) {
    const tfcap_timing *own = &found->times[i];
    g_string_truncate(label, 0);
    if (is_shown(item_of(self, i))) {
      append_task_name(label, own->task);
      append_microseconds(g_string_append_c(label, '\n'), own->duration_ns);
      g_string_append(label, " µs");
    }
    dot_append_box(dot, i, label->str,
                   !label->len     ? ", shape=point"
                   : own->critical ? ", color=red"
                                   : "");
  }
  for (guint i = 0; i < self->scope->edges->len; i++) {
    const edge ends = g_array_index(self->scope->edges, edge, i);
    const bool critical =
        found->times[ends.to].critical && self->critical_before[ends.to] == ends.from;
    dot_append_edge(dot, ends.from, ends.to, critical ? " [color=red]" : "");
  }
  return dot_end(dot);
}

static void append_json_name(GString *json, const tfcap_task *task) {
  g_autoptr(GString) name = g_string_new(NULL);
  append_task_name(name, task);
  g_autofree char *valid = g_utf8_make_valid(name->str, -1);
  for (const char *c = valid; *c; c++)
    if ((guchar)*c < ' ' || *c == '"' || *c == '\\')
      g_string_append_printf(json, "\\u%04x", (unsigned)*c);
    else
      g_string_append_c(json, *c);
}

/* Each of the schedule's streams is a thread of the trace. */
static char *write_trace(const profile *self, const timings *found) {
  GString *json = g_string_new("{\"traceEvents\": [");
  for (guint i = 0; i < found->list->len; i++) {
    const tfcap_timing *own = found->list->pdata[i];
    append_json_name(g_string_append(json, i ? ",\n  {\"name\": \"" : "\n  {\"name\": \""),
                     own->task);
    g_string_append_printf(json, "\", \"ph\": \"X\", \"pid\": 1, \"tid\": %u, \"ts\": ",
                           placement_of(self, (uint32_t)(own - found->times))->lane);
    append_microseconds(json, own->start_ns);
    append_microseconds(g_string_append(json, ", \"dur\": "), own->duration_ns);
    g_string_append_printf(json, ", \"args\": {\"critical\": %s}}",
                           own->critical ? "true" : "false");
  }
  return g_string_free(g_string_append(json, "\n]}\n"), FALSE);
}

static tfcap_status run_once(tfcap_graph *graph, const native *built, tfcap_stream stream) {
  device_exec *exec = NULL;
  TRY(native_instantiate(built, &exec));
  graph->counters.instantiations++;
  const tfcap_status launched = graph_launch(graph, exec, stream), finished = tfcap_wait(graph);
  graph->device->ops->exec_free(graph->device, exec);
  return launched == TFCAP_OK ? finished : launched;
}

static tfcap_status measure(tfcap_graph *graph, profile *self, tfcap_stream stream, timings *out) {
  const GArray *edges = self->scope->edges;
  dag_init(&self->order, self->scope->items->len, (edge *)edges->data, edges->len);
  TRY(dag_sort(&self->order, &(uint32_t){0}));
  TRY(run_once(graph, self->built, stream));
  TRY(read_clocks(self, out));
  find_critical_path(self, out);
  return TFCAP_OK;
}

tfcap_status tfcap_profile(tfcap_graph *graph, tfcap_stream stream, tfcap_timings **out) {
  REQUIRE(out);
  *out = NULL;
  REQUIRE(graph);
  TRY(graph->device->ops->stream_check(graph->device, stream));
  g_autoptr(native) built = NULL;
  TRY(native_build(graph, BUILD_WITHOUT_OFF | BUILD_TIMED, &built));
  g_auto(profile) self = {built, built->items.scopes->pdata[0]};
  timings *found = g_new(timings, 1);
  *found = (timings){
      {sizeof found->shown}, g_ptr_array_new(), g_new0(tfcap_timing, self.scope->items->len)};
  g_autoptr(tfcap_timings) shown = &found->shown;
  if (!tfcap_empty(graph)) TRY(measure(graph, &self, stream, found));
  shown->tasks = (const tfcap_timing *const *)found->list->pdata;
  shown->num_tasks = found->list->len;
  shown->dot = write_dot(&self, found);
  shown->trace = write_trace(&self, found);
  *out = g_steal_pointer(&shown);
  return TFCAP_OK;
}

void tfcap_timings_free(tfcap_timings *shown) {
  g_autofree timings *self = (timings *)shown;
  if (!self) return;
  g_free((char *)shown->dot);
  g_free((char *)shown->trace);
  g_ptr_array_unref(self->list);
  g_free(self->times);
}
