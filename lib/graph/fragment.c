/* Captures one callback and finds the nodes that it made. */
#include "graph/graph.h"

void fragment_init(fragment *self) {
  *self = (fragment){.nodes = g_ptr_array_new(),
                     .shape = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                     .places = g_hash_table_new(NULL, NULL),
                     .deps = g_ptr_array_new()};
}

void fragment_clear(fragment *self) {
  g_ptr_array_unref(self->nodes);
  g_array_unref(self->shape);
  g_hash_table_unref(self->places);
  g_ptr_array_unref(self->deps);
}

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

/* The node's place in the fragment, which it joins if it is new. NO_INDEX for an older node. */
static uint32_t place_of(fragment *self, device_node *node) {
  void *place = NULL;
  if (g_hash_table_lookup_extended(self->places, node, NULL, &place))
    return GPOINTER_TO_UINT(place);
  g_hash_table_insert(self->places, node, GUINT_TO_POINTER(self->nodes->len));
  g_ptr_array_add(self->nodes, node);
  return self->nodes->len - 1;
}

static void append_shape(fragment *self, uint32_t value) { g_array_append_val(self->shape, value); }

/* Walks back from the ends, which are in `deps`: listing the whole graph would cost its size. */
static tfcap_status describe(fragment *self, tfcap_device *device, const GPtrArray *older) {
  g_ptr_array_set_size(self->nodes, 0);
  g_array_set_size(self->shape, 0);
  g_hash_table_remove_all(self->places);
  for (guint i = 0; i < older->len; i++)
    g_hash_table_insert(self->places, older->pdata[i], GUINT_TO_POINTER(NO_INDEX));
  for (guint i = 0; i < self->deps->len; i++) place_of(self, self->deps->pdata[i]);
  self->num_ends = self->nodes->len;
  self->patchable = true;

  for (guint i = 0; i < self->nodes->len; i++) {
    node_kind kind = NODE_OTHER;
    TRY(device->ops->node_inspect(device, self->nodes->pdata[i], &kind, self->deps));
    self->patchable = self->patchable && kind <= NODE_KERNEL;
    append_shape(self, kind);
    for (guint d = 0; d < self->deps->len; d++) {
      uint32_t place = place_of(self, self->deps->pdata[d]);
      if (place != NO_INDEX) append_shape(self, place);
    }
    append_shape(self, NO_INDEX);
  }
  return TFCAP_OK;
}

tfcap_status fragment_capture(tfcap_task *task, uint32_t lane, device_graph **into,
                              const GPtrArray *deps) {
  tfcap_device *device = task->graph->device;
  fragment *self = &task->graph->scratch;
  tfcap_stream stream = NULL;
  TRY(lane_stream(task->graph, lane, &stream));
  g_ptr_array_set_size(self->deps, 0);
  g_ptr_array_extend(self->deps, (GPtrArray *)deps, NULL, NULL);
  TRY(device->ops->capture(device, stream, into, self->deps, task->on, task->on_data));
  return describe(self, device, deps);
}
