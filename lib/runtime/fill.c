#include "runtime/fill.h"

#include "codegen/kernel/layout.h"

enum { MOVE_BLOCK = 256 };

bool needs_fill(const op *which) {
  return which->kind == OP_MOVE || which->kind == OP_STATE || which->kind == OP_REDUCE ||
         (which->kind == OP_FOREIGN && which->data);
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

tfcap_status update_fill(kernel_task *task, const bindings *memory, const op *which) {
  tfcap_plane to[TFCAP_MAX_PLANES], from[TFCAP_MAX_PLANES] = {{0}};
  const media *data = which->data;
  const bool in_place = which->kind == OP_FOREIGN && step_stage(which->step)->call->in_place;
  locate_planes(memory, which, to);
  if (which->kind == OP_MOVE || in_place)
    locate_planes(memory, op_input(&memory->plan->ir, which, 0), from);
  /* The bytes are the same, though the format may be another. */
  if (in_place) media_planes(data, from[0].data, TFCAP_MEMORY_DEVICE, from);

  MoveLayout move = {0};
  const tfcap_arg arg = {sizeof arg, .value = &move, sizeof move};
  tfcap_launch launch = {sizeof launch, task->launch.function, {0, 1, (unsigned)data->num_planes},
                         {MOVE_BLOCK},  .args = &arg,          1};
  /* A node that is made without work cannot be given any later, so a state's keeps one idle block. */
  const bool lasts = which->kind == OP_STATE && !memory->cadence.afresh;
  launch.grid[0] = lasts;
  for (int i = 0; !lasts && to[0].data != from[0].data && i < data->num_planes; i++) {
    const size_t per_block = (size_t)MOVE_BLOCK * TFCAP_MOVE_BYTES_A_THREAD;
    move.planes[i] = rows_between(&to[i], &from[i], data->row_bytes[i], data->rows[i]);
    launch.grid[0] =
        MAX(launch.grid[0], (unsigned)((data->row_bytes[i] + per_block - 1) / per_block));
    launch.grid[1] = MAX(launch.grid[1], (unsigned)data->rows[i]);
  }
  return kernel_task_set(task, &launch, &move, sizeof move);
}
