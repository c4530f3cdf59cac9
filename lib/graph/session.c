/* All callbacks of a graph share one capture, because beginning and ending a capture takes time in
 * proportion to the whole graph. */
#include "graph/session.h"

/* Lanes have streams of their own, because libraries keep scratch memory by stream: two branches
 * captured on one would share it while they run side by side. */
static tfcap_status lane_stream(tfcap_graph *graph, uint32_t lane, tfcap_stream *out) {
  GPtrArray *streams = graph->lane_streams;
  if (lane >= streams->len) g_ptr_array_set_size(streams, (int)lane + 1);
  *out = streams->pdata[lane];
  if (!*out) TRY(device_take_stream(graph->device, out));
  streams->pdata[lane] = *out;
  return TFCAP_OK;
}

static tfcap_status link_streams(session *self, tfcap_stream from, tfcap_stream to) {
  tfcap_device *device = self->graph->device;
  if (!self->link) TRY(device->ops->event_new(device, 0, &self->link));
  /* These fail on a capture that another thread has just broken. */
  bool linked = device->ops->event_record(device, self->link, from) == TFCAP_OK &&
                device->ops->stream_wait(device, to, self->link) == TFCAP_OK;
  return linked ? TFCAP_OK : TFCAP_AGAIN;
}

static tfcap_status enter(session *self, tfcap_stream stream) {
  tfcap_device *device = self->graph->device;
  if (!self->origin) {
    TRY(device->ops->capture_begin(device, stream, *self->into));
    self->origin = stream;
  }
  if (stream == self->origin) return TFCAP_OK;
  if (!self->joined) self->joined = g_hash_table_new(NULL, NULL);
  return g_hash_table_add(self->joined, stream) ? link_streams(self, self->origin, stream)
                                                : TFCAP_OK;
}

tfcap_status session_capture(session *self, tfcap_task *task, uint32_t lane,
                             const GPtrArray *deps) {
  tfcap_device *device = self->graph->device;
  fragment *made = &self->graph->scratch;
  tfcap_stream stream = NULL;
  TRY(lane_stream(self->graph, lane, &stream));
  TRY(enter(self, stream));
  TRY(device->ops->capture_call(device, stream, deps, task->on, task->on_data, made->deps));
  return fragment_describe(made, device, deps);
}

tfcap_status session_end(session *self, tfcap_status so_far) {
  if (!self->origin) return so_far;
  tfcap_device *device = self->graph->device;
  g_autofree char *first_error = so_far == TFCAP_OK ? NULL : g_strdup(tfcap_last_error());
  g_autoptr(GList) others = self->joined ? g_hash_table_get_keys(self->joined) : NULL;
  /* If a join fails, so does capture_end below, which reports it. */
  for (GList *other = others; other; other = other->next)
    (void)link_streams(self, other->data, self->origin);
  const tfcap_location first_found = tfcap_last_error_location();
  tfcap_status ended = device->ops->capture_end(device, self->origin, self->into);
  if (self->link) device->ops->event_free(device, self->link);
  g_clear_pointer(&self->joined, g_hash_table_unref);
  *self = (session){self->graph, self->into};
  /* A node that was refused in a broken capture is worth another try too. */
  if (so_far == TFCAP_ERROR_DEVICE && ended == TFCAP_AGAIN) return ended;
  if (!first_error) return ended;
  error_set_at(first_found, "%s", first_error);
  return so_far;
}
