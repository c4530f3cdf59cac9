#include "graph/native.h"

#include "graph/patch.h"

#include <string.h>

void native_free(void *data) {
  native *self = data;
  if (!self) return;
  const device_ops *ops = self->device->ops;
  if (self->graph) ops->graph_free(self->device, self->graph);
  g_ptr_array_unref(self->tables);
  for (uint32_t i = 0; self->placed && i < self->items.all->len; i++) {
    placement *place = &self->placed[i];
    g_clear_pointer(&place->patch, patch_free);
    g_clear_pointer(&place->shape, g_bytes_unref);
    tfcap_module_unref(place->module);
    for (size_t k = 0; k < G_N_ELEMENTS(place->clocks); k++)
      if (place->clocks[k]) ops->event_free(self->device, place->clocks[k]);
  }
  if (self->origin_clock) ops->event_free(self->device, self->origin_clock);
  tfcap_module_unref(self->condition_module);
  device_return_flags(self->device, self->spare);
  items_clear(&self->items);
  g_free(self->placed);
  g_ptr_array_unref(self->nodes);
  g_array_unref(self->node_items);
  g_byte_array_unref(self->topology);
  g_free(self);
}

/* Finds the item of a node that CUDA has refused. If CUDA names no known node, the cause is most
 * likely in the body of a conditional node. */
static uint32_t find_culprit(const native *self, const device_node *node) {
  guint index = 0;
  if (g_ptr_array_find(self->nodes, node, &index))
    return g_array_index(self->node_items, uint32_t, index);
  for (uint32_t i = 0; i < self->items.all->len; i++)
    if (task_is_conditional(item_at(&self->items, i)->task)) return i;
  return NO_INDEX;
}

tfcap_status native_instantiate(const native *self, device_exec **out) {
  device_node *refused = NULL;
  const tfcap_status status =
      self->device->ops->instantiate(self->device, self->graph, out, &refused);
  return status == TFCAP_ERROR_DEVICE
             ? item_blame(&self->items, find_culprit(self, refused), status)
             : status;
}

node_params native_condition(const native *self, uint32_t index, char args[CONDITION_BYTES]) {
  const item *own = item_at(&self->items, index);
  const uint64_t condition = self->placed[own->role == ROLE_RETEST ? own->parent : index].condition;
  const int *flag = item_is_on(&self->items, index) ? own->task->flag : NULL;
  void *pointers[2];
  function_arg_pointers(self->condition, args, pointers);
  memcpy(pointers[0], &condition, sizeof condition);
  memcpy(pointers[1], (const void *)&flag, sizeof flag);
  return (node_params){NODE_KERNEL,
                       .kernel = {self->condition, {1, 1, 1}, {1, 1, 1}, .args = args}};
}
