/* Where an op's data is during one launch, and the copies between such places. */
#include "plan/plan.h"

#include <string.h>

/* Enough for any vector type. */
enum { ALIGNMENT = 16, MOVE_BLOCK = 256 };

static bool can_borrow(const op *borrower, const tfcap_plane *planes) {
  tfcap_plane tight[TFCAP_MAX_PLANES];
  const media *data = borrower->data;
  if (!borrower->may_borrow || !planes[0].data || (uintptr_t)planes[0].data % ALIGNMENT)
    return false;
  if (!data->format || (borrower->any_pitch && data->num_planes == 1 &&
                        planes[0].stride % ALIGNMENT == 0 && planes[0].stride))
    return true;
  media_planes(data, planes[0].data, TFCAP_MEMORY_DEVICE, tight);
  for (int i = 0; i < data->num_planes; i++)
    if (planes[i].data != tight[i].data || planes[i].stride != tight[i].stride) return false;
  return true;
}

static void *own_memory(const op *which, const bindings *memory) {
  switch (which->kind) {
  case OP_TABLE: return g_hash_table_lookup(memory->tables, which->step->values[0].table);
  case OP_UPLOAD: return memory->uploads[which->buffer].data;
  case OP_STATE: return memory->states[which->buffer];
  default: return memory->scratch[which->buffer];
  }
}

void plan_locate(const op *which, const bindings *memory, tfcap_plane *out) {
  const tfcap_plane *frame =
      which->is_output || which->kind == OP_FOREIGN ? memory->out : memory->in;
  if (which->kind == OP_INPUT || which->is_output || can_borrow(which, frame))
    memcpy(out, frame, TFCAP_MAX_PLANES * sizeof *out);
  else
    media_planes(which->data, own_memory(which, memory), TFCAP_MEMORY_DEVICE, out);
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

void plan_move_arguments(const plan *self, const op *which, const bindings *memory,
                         MoveLayout *args, tfcap_launch *launch) {
  tfcap_plane to[TFCAP_MAX_PLANES], from[TFCAP_MAX_PLANES] = {{0}};
  const media *data = which->data;
  bool in_place = which->kind == OP_FOREIGN && which->step->node->stage->call->in_place;
  plan_locate(which, memory, to);
  if (which->kind == OP_MOVE || in_place)
    plan_locate(plan_op(self, which->inputs[0]), memory, from);
  /* The bytes are the same, though the format may be another. */
  if (in_place) media_planes(data, from[0].data, TFCAP_MEMORY_DEVICE, from);

  *args = (MoveLayout){0};
  *launch = (tfcap_launch){
      sizeof *launch, launch->function, {0, 1, (unsigned)data->num_planes}, {MOVE_BLOCK}};
  /* A state's node is never without work, because a node that is made so is of another kind. */
  if (which->kind == OP_STATE && !memory->afresh) launch->grid[0] = 1;
  if (launch->grid[0] || to[0].data == from[0].data) return;
  for (int i = 0; i < data->num_planes; i++) {
    const size_t per_block = (size_t)MOVE_BLOCK * TFCAP_MOVE_BYTES_A_THREAD;
    args->planes[i] = rows_between(&to[i], &from[i], data->row_bytes[i], data->rows[i]);
    launch->grid[0] =
        MAX(launch->grid[0], (unsigned)((data->row_bytes[i] + per_block - 1) / per_block));
    launch->grid[1] = MAX(launch->grid[1], (unsigned)data->rows[i]);
  }
}
