#include "graph/fragment.h"

#include "schedule/types.h"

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

/* The older nodes come first, and then the fragment's. */
static device_node *known_node(const fragment *self, guint older, guint index) {
  return index < older ? self->older->pdata[index] : self->nodes->pdata[index - older];
}

static guint find_known(fragment *self, guint older, device_node *node) {
  enum { MOST_SEARCHED = 16 };
  guint count = older + self->nodes->len, index = 0;
  void *found = NULL;
  if (count <= MOST_SEARCHED) {
    while (index < count && known_node(self, older, index) != node) index++;
    return index;
  }
  for (; self->indexed < count; self->indexed++)
    g_hash_table_insert(self->places, known_node(self, older, self->indexed),
                        GUINT_TO_POINTER(self->indexed));
  return g_hash_table_lookup_extended(self->places, node, NULL, &found) ? GPOINTER_TO_UINT(found)
                                                                        : count;
}

/* The node's place in the fragment, which it joins if it is new. NO_INDEX for an older node. */
static uint32_t place_of(fragment *self, device_node *node) {
  guint older = self->older ? self->older->len : 0, index = find_known(self, older, node);
  if (index == older + self->nodes->len) g_ptr_array_add(self->nodes, node);
  return index < older ? NO_INDEX : index - older;
}

static void append_shape(fragment *self, uint32_t value) { g_array_append_val(self->shape, value); }

/* This walks back from the ends, because listing all nodes would take time in proportion to the
 * whole graph. */
tfcap_status fragment_describe(fragment *self, tfcap_device *device, const GPtrArray *older) {
  g_ptr_array_set_size(self->nodes, 0);
  g_array_set_size(self->shape, 0);
  self->older = older;
  if (self->indexed) g_hash_table_remove_all(self->places);
  self->indexed = 0;
  for (guint i = 0; i < self->deps->len; i++) place_of(self, self->deps->pdata[i]);
  self->num_ends = self->nodes->len;
  self->patchable = true;
  self->needs_host = false;

  for (guint i = 0; i < self->nodes->len; i++) {
    node_kind kind = NODE_OTHER;
    TRY(device->ops->node_inspect(device, self->nodes->pdata[i], &kind, self->deps));
    self->patchable = self->patchable && kind <= NODE_KERNEL;
    self->needs_host =
        self->needs_host || kind == NODE_HOST || kind == NODE_RECORD || kind == NODE_WAIT;
    append_shape(self, kind);
    if (kind == NODE_KERNEL)
      device->ops->node_attributes(device, self->nodes->pdata[i], self->shape);
    for (guint d = 0; d < self->deps->len; d++) {
      uint32_t place = place_of(self, self->deps->pdata[d]);
      if (place != NO_INDEX) append_shape(self, place);
    }
    append_shape(self, NO_INDEX);
  }
  return TFCAP_OK;
}
