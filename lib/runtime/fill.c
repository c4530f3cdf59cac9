#include "runtime/fill.h"

#include "codegen/kernel/layout.h"

enum { MOVE_BLOCK = 256 };

bool needs_fill(const op *which) {
  return which->kind == OP_MOVE || which->kind == OP_STATE || which->kind == OP_REDUCE ||
         (which->kind == OP_DECODE && type_is_boxes(&which->step->type)) ||
         (which->kind == OP_FOREIGN && which->data &&
          !step_stage(which->step)->class->foreign->fills_outputs) ||
         (which->kind == OP_GATHER && which->data && !which->data->format);
}

static RowsLayout rows_between(const tfcap_plane *to, const tfcap_plane *from, size_t row_bytes,
                               size_t rows) {
  return (RowsLayout){to->data,
                      from->data,
                      (long long)to->stride,
                      (long long)from->stride,
                      (long long)row_bytes,
                      (long long)rows};
}

static unsigned count_blocks(size_t row_bytes) {
  const size_t per_block = (size_t)MOVE_BLOCK * TFCAP_MOVE_BYTES_A_THREAD;
  return (unsigned)((row_bytes + per_block - 1) / per_block);
}

tfcap_status switch_off_fill(kernel_task *task) {
  const MoveLayout nothing = {0};
  const tfcap_arg arg = {sizeof arg, .value = &nothing, sizeof nothing};
  const tfcap_launch launch = {sizeof launch, task->launch.function, .block = {1}, .args = &arg, 1};
  return kernel_task_switch_off(task, &launch, &nothing, sizeof nothing);
}

/* Clears the missing items of a gathered array, each of which is a row to the kernel. */
static tfcap_status clear_missing(kernel_task *task, const bindings *memory, const op *whole) {
  const step *part = ir_step(&memory->plan->ir, whole->step->partner);
  const size_t items = (size_t)part->batch.count, bytes = media_bytes(&part->type.data);
  tfcap_plane to[TFCAP_MAX_PLANES];
  MoveLayout move = {0};
  size_t missing = 0;
  for (size_t i = 0; part->batch.kind != EVERY_ITEM && i < items; i++) {
    const bool is_missing = memory->ends->at[(size_t)memory->ends->items_in + i].kind == NONE;
    move.spared_rows |= (unsigned long long)!is_missing << i;
    missing += is_missing;
  }
  if (missing == 0) return switch_off_fill(task);
  locate_planes(memory, whole, to);
  to->stride = bytes;
  move.planes[0] = rows_between(to, &(tfcap_plane){0}, bytes, items);
  const tfcap_arg arg = {sizeof arg, .value = &move, sizeof move};
  const tfcap_launch launch = {
      sizeof launch, task->launch.function, {count_blocks(bytes), (unsigned)items},
      {MOVE_BLOCK},  .args = &arg,          1};
  return kernel_task_set(task, &launch, &move, sizeof move);
}

tfcap_status update_fill(kernel_task *task, const bindings *memory, const op *which) {
  if (which->kind == OP_GATHER) return clear_missing(task, memory, which);
  tfcap_plane to[TFCAP_MAX_PLANES], from[TFCAP_MAX_PLANES] = {{0}};
  const media *data = which->data;
  const bool in_place = which->kind == OP_FOREIGN && step_stage(which->step)->call->in_place;
  locate_planes(memory, which, to);
  if (which->kind == OP_MOVE || in_place)
    locate_planes(memory, op_input(&memory->plan->ir, which, 0), from);
  /* The bytes are the same, though the format may be another. */
  if (in_place) media_planes(data, from[0].data, TFCAP_MEMORY_DEVICE, from);

  const size_t later_outputs = which->kind == OP_FOREIGN ? which->spare_bytes : 0;
  MoveLayout move = {0};
  const tfcap_arg arg = {sizeof arg, .value = &move, sizeof move};
  tfcap_launch launch = {sizeof launch, task->launch.function, {0, 1, (unsigned)data->num_planes},
                         {MOVE_BLOCK},  .args = &arg,          1};
  /* A task that starts without work gets an empty node, which no update can turn into a kernel. So
   * a state's fill keeps one idle block. */
  const bool lasts = which->kind == OP_STATE && !cadence_of(memory, which->step)->afresh;
  launch.grid[0] = lasts;
  for (int i = 0; !lasts && to[0].data != from[0].data && i < data->num_planes; i++) {
    const size_t row_bytes = data->row_bytes[i] + later_outputs;
    move.planes[i] = rows_between(&to[i], &from[i], row_bytes, data->rows[i]);
    launch.grid[0] = MAX(launch.grid[0], count_blocks(row_bytes));
    launch.grid[1] = MAX(launch.grid[1], (unsigned)data->rows[i]);
  }
  return kernel_task_set(task, &launch, &move, sizeof move);
}
