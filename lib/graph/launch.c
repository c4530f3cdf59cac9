#include "graph/launch.h"

enum { RETIRED_BETWEEN_POLLS = 64 };

/* A release may free a nested graph, and so retire more. */
static void release_all(GArray *items) {
  gsize count = 0;
  g_autofree owned *taken = items->len ? g_array_steal(items, &count) : NULL;
  for (gsize i = 0; i < count; i++) taken[i].release(taken[i].data);
}

void graph_retire(tfcap_graph *graph, void *data, tfcap_release_fn release) {
  if (graph->retired->len % RETIRED_BETWEEN_POLLS == RETIRED_BETWEEN_POLLS - 1)
    (void)tfcap_poll(graph);
  if (graph->in_flight)
    g_array_append_vals(graph->retired, &(owned){data, release}, 1);
  else
    release(data);
}

/* A caller may never wait for the graph, and then it is never seen to be idle. So each batch of
 * retired things gets an event, and is released by a later launch once that has been reached. */
static tfcap_status release_batch(tfcap_graph *graph, tfcap_stream stream) {
  tfcap_device *device = graph->device;
  if (graph->retiring->len && device->ops->event_poll(device, graph->retiring_done) == TFCAP_OK)
    release_all(graph->retiring);
  if (graph->retiring->len || !graph->retired->len) return TFCAP_OK;
  if (!graph->retiring_done) TRY(device->ops->event_new(device, 0, &graph->retiring_done));
  TRY(device->ops->event_record(device, graph->retiring_done, stream));
  GArray *emptied = graph->retiring;
  graph->retiring = graph->retired;
  graph->retired = emptied;
  return TFCAP_OK;
}

static tfcap_status own_stream(tfcap_graph *graph, tfcap_stream *out) {
  if (!graph->stream) TRY(device_take_stream(graph->device, &graph->stream));
  *out = graph->stream;
  return TFCAP_OK;
}

tfcap_status tfcap_graph_stream(tfcap_graph *graph, tfcap_stream *out) {
  REQUIRE(out);
  *out = NULL;
  REQUIRE(graph);
  return graph->device->backend == TFCAP_BACKEND_CPU ? TFCAP_OK : own_stream(graph, out);
}

tfcap_status tfcap_wait_for(tfcap_graph *graph, tfcap_stream stream) {
  REQUIRE(graph);
  tfcap_device *device = graph->device;
  TRY(device->ops->stream_check(device, stream));
  if (device->backend == TFCAP_BACKEND_CPU) return TFCAP_OK;
  if (graph->num_awaited == graph->awaited->len) {
    device_event *event = NULL;
    TRY(device->ops->event_new(device, 0, &event));
    g_ptr_array_add(graph->awaited, event);
  }
  return device->ops->event_record(device, graph->awaited->pdata[graph->num_awaited++], stream);
}

tfcap_status tfcap_signal(tfcap_graph *graph, tfcap_stream stream) {
  REQUIRE(graph);
  tfcap_device *device = graph->device;
  TRY(device->ops->stream_check(device, stream));
  if (device->backend == TFCAP_BACKEND_CPU || !graph->in_flight) return TFCAP_OK;
  return device->ops->stream_wait(device, stream, graph->finished);
}

static tfcap_status launch(tfcap_graph *graph, device_exec *exec, tfcap_stream stream) {
  tfcap_device *device = graph->device;
  const device_ops *ops = device->ops;
  bool timed = graph->flags & TFCAP_FLAG_TIME;
  if (!graph->finished) TRY(ops->event_new(device, graph->flags, &graph->finished));
  if (timed && !graph->started) TRY(ops->event_new(device, TFCAP_FLAG_TIME, &graph->started));

  if (graph->in_flight) TRY(ops->stream_wait(device, stream, graph->finished));
  for (; graph->num_awaited > 0; graph->num_awaited--)
    TRY(ops->stream_wait(device, stream, graph->awaited->pdata[graph->num_awaited - 1]));
  if (timed) TRY(ops->event_record(device, graph->started, stream));
  TRY(ops->launch(device, exec, stream));
  graph->in_flight = true;
  graph->counters.launches++;
  return ops->event_record(device, graph->finished, stream);
}

tfcap_status graph_launch(tfcap_graph *graph, device_exec *exec, tfcap_stream stream) {
  if (graph->device->backend == TFCAP_BACKEND_CPU) TRY(own_stream(graph, &stream));
  TRY(launch(graph, exec, stream));
  return release_batch(graph, stream);
}

static tfcap_status settle(tfcap_graph *graph, bool wait) {
  REQUIRE(graph);
  tfcap_device *device = graph->device;
  if (!graph->finished) return TFCAP_OK;
  tfcap_status status =
      (wait ? device->ops->event_wait : device->ops->event_poll)(device, graph->finished);
  if (status == TFCAP_AGAIN || !graph->in_flight) return status;

  uint64_t ns = 0;
  if (status == TFCAP_OK && graph->started &&
      device->ops->event_elapsed(device, graph->started, graph->finished, &ns) == TFCAP_OK) {
    graph->counters.timed_launches++;
    graph->counters.device_ns += ns;
  }
  graph->in_flight = false;
  release_all(graph->retiring);
  release_all(graph->retired);
  return status;
}

tfcap_status tfcap_wait(tfcap_graph *graph) { return settle(graph, true); }
tfcap_status tfcap_poll(tfcap_graph *graph) { return settle(graph, false); }

void graph_free_events(tfcap_graph *graph) {
  device_event **events[] = {&graph->started, &graph->finished, &graph->retiring_done};
  for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
    if (*events[i]) graph->device->ops->event_free(graph->device, g_steal_pointer(events[i]));
}

tfcap_status tfcap_set_flags(tfcap_graph *graph, unsigned flags) {
  if (flags & ~(unsigned)(TFCAP_FLAG_SLEEP | TFCAP_FLAG_TIME))
    return FAIL(TFCAP_ERROR_INVALID, "0x%x holds an unknown flag", flags);
  TRY(tfcap_wait(graph));
  graph_free_events(graph);
  graph->flags = flags;
  return TFCAP_OK;
}
