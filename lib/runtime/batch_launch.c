#include "runtime/batch_launch.h"

#include <string.h>

typedef struct {
  char *args; /* The arguments that its tables of weights were last made for, or NULL. */
  /* `is_weighed` says that the launch which is being set up makes the tables that are due. */
  bool weights_are_due, is_weighed;
} item_state;

struct batch_launch {
  plan_code *code;
  const dispatch *dispatch;
  int index, first_item, num_items;
  item_state *items;
  char *args;     /* The arguments of the item that was added last. */
  int args_field; /* The field that `args` is for, or NONE at the start of a frame. */
  bool aligned;   /* All items so far are aligned. */
  struct table {
    char *bytes;
    unsigned count, grid[3];
  } tables[NUM_ENTRIES];
};

static size_t table_bytes(const batch_launch *self) {
  return (size_t)self->dispatch->items_a_launch * item_bytes(self->dispatch);
}

batch_launch *batch_launch_new(plan_code *code, int index, int first_item, int num_items) {
  const dispatch *which = plan_dispatch(code->plan, index);
  batch_launch *self = g_new(batch_launch, 1);
  *self = (batch_launch){code,
                         which,
                         index,
                         first_item,
                         num_items,
                         g_new0(item_state, (size_t)num_items),
                         g_malloc0(which->argument_bytes)};
  for (entry each = 0; each < NUM_ENTRIES; each++)
    if (which->kernels[each].text) self->tables[each].bytes = g_malloc0(table_bytes(self));
  return self;
}

void batch_launch_free(batch_launch *self) {
  if (!self) return;
  for (int i = 0; i < self->num_items; i++) g_free(self->items[i].args);
  for (entry each = 0; each < NUM_ENTRIES; each++) g_free(self->tables[each].bytes);
  g_free(self->items);
  g_free(self->args);
  g_free(self);
}

/* Each item takes as many layers of the grid as its kernel would have if launched alone. */
static void append_item(const batch_launch *self, struct table *to, const unsigned grid[3]) {
  char *at = to->bytes + to->count++ * item_bytes(self->dispatch);
  memcpy(at, self->args, self->dispatch->argument_bytes);
  memcpy(at + self->dispatch->argument_bytes, &(BlocksLayout){grid[0], grid[1]},
         sizeof(BlocksLayout));
  to->grid[0] = MAX(to->grid[0], grid[0]);
  to->grid[1] = MAX(to->grid[1], grid[1]);
  to->grid[2] += MAX(grid[2], 1);
}

static void note_weights(const batch_launch *self, item_state *item) {
  const size_t bytes = self->dispatch->argument_bytes;
  if (!item->args || !same_weights(self->code->plan, self->dispatch, item->args, self->args)) {
    g_free(item->args);
    item->args = g_memdup2(self->args, bytes);
    item->weights_are_due = true;
  }
  item->is_weighed = item->weights_are_due;
}

static void add_item(batch_launch *self, item_state *item, const bindings *memory, field part) {
  launch_needs needs =
      write_arguments(memory, self->dispatch, part, self->args_field == (int)part, self->args);
  self->args_field = (int)part;
  self->aligned = self->aligned && needs.aligned;
  if (self->tables[ENTRY_WEIGH].bytes) note_weights(self, item);
  if (!item->is_weighed) needs.grids[ENTRY_WEIGH][0] = 0;
  if (stores_same_again(memory, self->dispatch)) needs.grids[ENTRY_MAIN][0] = 0;
  for (entry each = 0; each < NUM_ENTRIES; each++)
    if (self->tables[each].bytes && needs.grids[each][0])
      append_item(self, &self->tables[each], needs.grids[each]);
}

static tfcap_status set_task(const batch_launch *self, kernel_task *task, entry which) {
  const struct table *table = &self->tables[which];
  const tfcap_arg arg = {sizeof arg, .value = table->bytes, table_bytes(self)};
  tfcap_launch launch = task->launch;
  launch.args = &arg, launch.num_args = 1;
  launch.block[0] = (unsigned)entry_threads(self->dispatch, which);
  if (table->count == 0) return kernel_task_switch_off(task, &launch, table->bytes, arg.bytes);
  TRY(plan_code_choose(self->code, self->index, which, self->aligned, &launch.function));
  memcpy(launch.grid, table->grid, sizeof launch.grid);
  return kernel_task_set(task, &launch, table->bytes, arg.bytes);
}

tfcap_status batch_launch_update(batch_launch *self, kernel_task *tasks, bindings memory,
                                 bool is_second) {
  for (entry each = 0; each < NUM_ENTRIES; each++)
    self->tables[each] = (struct table){self->tables[each].bytes};
  self->args_field = NONE, self->aligned = true;
  for (int i = 0; i < self->num_items; i++) {
    field parts[2];
    memory.item = self->first_item + i;
    self->items[i].is_weighed = false;
    if (dispatch_has_item(&memory, self->dispatch) &&
        dispatch_fields(&memory, self->dispatch, parts) > is_second)
      add_item(self, &self->items[i], &memory, parts[is_second]);
  }
  for (entry each = 0; each < NUM_ENTRIES; each++)
    if (tasks[each].task) TRY(set_task(self, &tasks[each], each));
  return TFCAP_OK;
}

void batch_launch_done(batch_launch *self) {
  for (item_state *each = self->items; each < self->items + self->num_items; each++)
    each->weights_are_due = each->weights_are_due && !each->is_weighed;
}
