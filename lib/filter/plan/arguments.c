/* Fills in a kernel's arguments for one frame. */
#include "filter/plan/plan.h"

#include <string.h>

enum { BLOCK_WIDTH = 32, BLOCK_HEIGHT = 8 };

/* A field is every other row of the frame. */
static size_t first_row(field part) { return part == FIELD_BOTTOM; }
static int row_step(field part) { return part == FIELD_NONE ? 1 : 2; }

static void fill_surface(const plan *self, bool output, const tfcap_plane *planes, field part,
                         SurfaceLayout *out) {
  const media *described = output ? &self->output : &self->input;
  media_describe(described, part, output, self->on_planes, out);
  for (int i = 0; i < described->num_planes; i++) {
    out->plane[i] = (unsigned char *)planes[i].data + first_row(part) * planes[i].stride;
    out->stride[i] = (long long)planes[i].stride * row_step(part);
  }
}

static void fill_picture(const plan *self, const op *which, const bindings *memory, field part,
                         PictureLayout *out) {
  FrameLayout extent = plan_extent(self, which, part);
  float *data = which->kind == OP_PREVIOUS
                    ? memory->rings_before[plan_op(self, which->inputs[0])->buffer]
                : which->kept ? memory->rings_now[which->buffer]
                              : memory->scratch[which->buffer];
  out->data = data + first_row(part) * (size_t)extent.width * 4;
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
  const op *root = plan_op(self, which->roots[0]);
  const pixel_format *packed = which->is_last ? self->output.format : NULL;
  FrameLayout extent = plan_extent(self, root, part);
  unsigned cell_width = packed ? (unsigned)packed->sub_x * (format_is_grouped(packed) ? 3 : 1) : 1;
  unsigned cell_height = packed ? (unsigned)packed->sub_y : 1;
  launch->block[0] = which->is_whole ? op_stage(root)->block[0] : BLOCK_WIDTH;
  launch->block[1] = which->is_whole ? op_stage(root)->block[1] : BLOCK_HEIGHT;
  launch->grid[0] = blocks(extent.width, launch->block[0] * cell_width);
  launch->grid[1] = blocks(extent.height, launch->block[1] * cell_height);
  if (which->is_last && field_rows(root->step->height, part) == 0) launch->grid[0] = 0;
}

void plan_arguments(const plan *self, const kernel *which, const bindings *memory, field part,
                    char *args, tfcap_launch *launch) {
  /* Padding too, because the bytes are compared with the last frame's. */
  memset(args, 0, which->args_bytes);
  for (guint i = 0; i < which->pieces->len; i++) {
    const piece *each = &g_array_index(which->pieces, piece, i);
    const op *about = plan_op(self, MAX(each->op, 0));
    void *at = args + each->offset;
    switch (each->kind) {
    case PIECE_INPUT: fill_surface(self, false, memory->in, part, at); break;
    case PIECE_OUTPUT: fill_surface(self, true, memory->out, part, at); break;
    case PIECE_ARRAY: *(void **)at = memory->out[0].data; break;
    case PIECE_PICTURE: fill_picture(self, about, memory, part, at); break;
    case PIECE_FRAME: fill_frame(self, about, memory->frame, part, at); break;
    case PIECE_PARAMS: plan_params(self, about, NULL, at, memory->tables); break;
    }
  }
  size_launch(self, which, part, launch);
}
