/* Fills in a kernel's arguments for one frame. */
#include "plan/plan.h"

#include <string.h>

/* A field is every other row of the frame. */
static size_t first_row(field part) { return part == FIELD_BOTTOM; }
static int row_step(field part) { return part == FIELD_NONE ? 1 : 2; }

static void fill_surface(const op *which, const op *root, const bindings *memory, field part,
                         SurfaceLayout *out) {
  tfcap_plane planes[TFCAP_MAX_PLANES];
  plan_locate(which, memory, planes);
  /* A picture of one row is read whole by both fields. */
  if (which != root && which->data->info.height == 1) part = FIELD_NONE;
  media_describe(which->data, part, which == root, root->channels != CHANNELS_RGBA, out);
  out->aligned = true;
  for (int i = 0; i < which->data->num_planes; i++) {
    out->plane[i] = (unsigned char *)planes[i].data + first_row(part) * planes[i].stride;
    out->stride[i] = (unsigned)planes[i].stride * (unsigned)row_step(part);
    if (((uintptr_t)planes[i].data | planes[i].stride | which->data->row_bytes[i]) % 4 ||
        planes[i].stride * which->data->rows[i] > G_MAXUINT32)
      out->aligned = false;
  }
}

static void fill_array(const op *which, const bindings *memory, void **out) {
  tfcap_plane planes[TFCAP_MAX_PLANES];
  plan_locate(which, memory, planes);
  *out = planes[0].data;
}

static void fill_picture(const plan *self, const op *which, const bindings *memory, field part,
                         PictureLayout *out) {
  FrameLayout extent = plan_extent(self, which, part);
  float *data = which->kind == OP_PREVIOUS ? memory->rings_before[op_writer(self, which)->buffer]
                : which->kept              ? memory->rings_now[which->buffer]
                                           : memory->scratch[which->buffer];
  out->data = data + first_row(part) * (size_t)extent.width * which->floats;
  out->pitch = extent.width * row_step(part);
  out->width = extent.width;
  out->height = extent.height;
}

G_STATIC_ASSERT(sizeof(FrameLayout) == sizeof(double) + 8 * sizeof(int)); /* No padding. */

/* The clock is left out where no code reads it, so that it does not update the node. */
static void fill_frame(const plan *self, const op *which, const tfcap_frame *frame, field part,
                       FrameLayout *out) {
  *out = plan_extent(self, which, part);
  if (!op_stage(which) || !op_stage(which)->uses_clock) return;
  out->time = frame->time;
  out->frame = frame->number;
}

static unsigned blocks(int size, unsigned per_block) {
  return ((unsigned)size + per_block - 1) / per_block;
}

static void size_launch(const plan *self, const kernel *which, field part, tfcap_launch *launch) {
  const op *root = kernel_root(self, which);
  bool whole = op_is(root, STAGE_KERNEL);
  FrameLayout extent = plan_extent(self, root, part);
  launch->block[0] = whole ? op_stage(root)->block[0] : TFCAP_BLOCK_WIDTH;
  launch->block[1] = whole ? op_stage(root)->block[1] : TFCAP_BLOCK_HEIGHT;
  launch->grid[0] = blocks(extent.width, launch->block[0] * which->cell[0]);
  launch->grid[1] = blocks(extent.height, launch->block[1] * which->cell[1] * which->rounds);
  if (root->data && field_rows(root->step->height, part) == 0) launch->grid[0] = 0;
}

void plan_arguments(const plan *self, const kernel *which, const bindings *memory, field part,
                    char *args, tfcap_launch *launch) {
  /* Padding too, because the bytes are compared with the last frame's. */
  memset(args, 0, which->args_bytes);
  for (guint i = 0; i < which->pieces->len; i++) {
    const piece *each = &g_array_index(which->pieces, piece, i);
    const op *about = plan_op(self, each->op);
    void *at = args + each->offset;
    switch (each->kind) {
    case PIECE_SURFACE: fill_surface(about, kernel_root(self, which), memory, part, at); break;
    case PIECE_ARRAY: fill_array(about, memory, at); break;
    case PIECE_PICTURE: fill_picture(self, about, memory, part, at); break;
    case PIECE_FRAME: fill_frame(self, about, memory->frame, part, at); break;
    default: plan_params(self, about, NULL, at, memory);
    }
  }
  size_launch(self, which, part, launch);
}
