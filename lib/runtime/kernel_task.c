#include "runtime/kernel_task.h"

#include <string.h>

kernel_task kernel_task_new(tfcap_graph *graph, const char *name, tfcap_function *function) {
  return (kernel_task){tfcap_add(graph, name), {sizeof(tfcap_launch), function, .block = {1}}};
}

void kernel_task_clear(kernel_task *self) { g_clear_pointer(&self->args, g_free); }

bool kernel_task_differs(const kernel_task *self, const tfcap_launch *launch, const void *args,
                         size_t bytes) {
  const tfcap_launch *old = &self->launch;
  return !self->args || old->function != launch->function || memcmp(self->args, args, bytes) != 0 ||
         memcmp(old->grid, launch->grid, sizeof old->grid) != 0 ||
         memcmp(old->block, launch->block, sizeof old->block) != 0 ||
         old->shared_bytes != launch->shared_bytes;
}

void kernel_task_remember(kernel_task *self, const tfcap_launch *launch, const void *args,
                          size_t bytes) {
  if (!self->args) self->args = g_malloc(bytes + 1);
  memcpy(self->args, args, bytes);
  self->launch = *launch;
}

tfcap_status kernel_task_set(kernel_task *self, const tfcap_launch *launch, const void *args,
                             size_t bytes) {
  TRY(tfcap_enable(self->task, true));
  const bool stays_idle = launch->grid[0] == 0 && self->launch.grid[0] == 0;
  if (stays_idle || !kernel_task_differs(self, launch, args, bytes)) return TFCAP_OK;
  TRY(tfcap_kernel(self->task, launch));
  kernel_task_remember(self, launch, args, bytes);
  return TFCAP_OK;
}

tfcap_status kernel_task_switch_off(kernel_task *self, const tfcap_launch *launch, const void *args,
                                    size_t bytes) {
  tfcap_launch least = *launch;
  least.grid[0] = 1;
  if (!self->args && least.function) TRY(kernel_task_set(self, &least, args, bytes));
  return tfcap_enable(self->task, false);
}
