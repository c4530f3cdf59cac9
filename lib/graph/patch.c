/* Keeps used patches for later captures, because emptying a graph takes less time than destroying
 * it and making another. */
#include "graph/patch.h"

/* What a callback has tied to a graph is released only with that graph, so each graph is reused
 * only a few times. */
enum { MOST_USES = 8, MOST_SPARES = 64 };

patch *patch_take(tfcap_graph *graph) {
  GPtrArray *spares = graph->spare_patches;
  if (spares->len) return g_ptr_array_steal_index_fast(spares, spares->len - 1);
  return g_memdup2(&(patch){graph, .nodes = g_ptr_array_new()}, sizeof(patch));
}

void patch_free(void *data) {
  g_autofree patch *self = data;
  tfcap_device *device = self->owner->device;
  if (self->graph) device->ops->graph_free(device, self->graph);
  g_ptr_array_unref(self->nodes);
}

void patch_recycle(void *data) {
  patch *self = data;
  tfcap_device *device = self->owner->device;
  bool reusable = ++self->uses < MOST_USES && self->owner->spare_patches->len < MOST_SPARES;
  for (guint i = 0; reusable && i < self->nodes->len; i++)
    reusable = device->ops->node_remove(device, self->nodes->pdata[i]) == TFCAP_OK;
  if (reusable)
    g_ptr_array_add(self->owner->spare_patches, self);
  else
    patch_free(self);
}
