#include "runtime/arguments.h"

#include "codegen/params.h"
#include "codegen/separable.h"
#include "codegen/source_rows.h"
#include "codegen/storage.h"
#include "ir/items.h"

#include <string.h>

typedef struct {
  const bindings *memory;
  const dispatch *dispatch;
  field part;
  launch_needs *needs;
  /* These belong to the argument that is being written. */
  const member *member;
  const op *op;
  const factor *factor;
} writing;

/* A field is every other row of the frame. */
static size_t first_row(field part) { return part == FIELD_BOTTOM; }
static int row_step(field part) { return part == FIELD_NONE ? 1 : 2; }

/* Fills in where the surface lies and how large it is, but not how its colours are converted. */
static void locate_surface(const writing *self, const op *which, bool output, SurfaceLayout *out) {
  const media *data = which->data;
  /* A picture of one row is read whole by both fields. */
  const field part = !output && data->info.height == 1 ? FIELD_NONE : self->part;
  /* With alternate fields, the planes hold one field only, so all of their rows are taken. */
  const field rows = data->info.alternate ? FIELD_NONE : part;
  tfcap_plane planes[TFCAP_MAX_PLANES];
  uintptr_t starts = 0;
  locate_planes(self->memory, which, planes);
  for (int i = 0; i < data->num_planes; i++) {
    out->plane[i] = (unsigned char *)planes[i].data + first_row(rows) * planes[i].stride;
    out->stride[i] = (unsigned)planes[i].stride * (unsigned)row_step(rows);
    out->row_bytes[i] = (int)data->row_bytes[i];
    starts |= (uintptr_t)planes[i].data | planes[i].stride;
    /* Aligned kernels read whole words, so a plane that ends within a word counts as unaligned. */
    if (!output &&
        planes[i].bytes < (data->rows[i] - 1) * planes[i].stride + (data->row_bytes[i] + 3) / 4 * 4)
      starts |= 1;
  }
  out->alignment = starts % 16 == 0 ? 16 : starts % 4 == 0 ? 4 : 1;
  if (out->alignment < 4) self->needs->aligned = false;
  out->width = data->info.width;
  out->height = field_rows(data->info.height, part);
  out->site_y = chroma_site(chroma_grid_of(data), 1, part);
}

static void write_surface(const writing *self, void *at) {
  SurfaceLayout *out = at;
  locate_surface(self, self->op, self->member->computed, out);
  color_matrix(self->op->data, self->member->computed, out->matrix);
  color_levels(self->op->data, self->member->computed, out->levels);
  out->opaque = (float)((1 << format_component_bits(self->op->data->format, 3)) - 1);
}

static void write_array(const writing *self, void *at) {
  *(void **)at = locate_array(self->memory, self->op);
}

G_STATIC_ASSERT(sizeof(((ArrayInputLayout *)NULL)->shape) == TFCAP_MAX_RANK * sizeof(long long));

static void write_array_input(const writing *self, void *at) {
  const media *data = self->op->data;
  ArrayInputLayout *out = at;
  write_array(self, (void *)&out->elements);
  out->count = (long long)media_count(data);
  for (int i = 0; i < data->info.rank; i++) out->shape[i] = (long long)data->info.shape[i];
}

static PictureLayout cell_of(const writing *self, const op *part) {
  const plan *planned = self->memory->plan;
  const op *whole = plan_op(planned, part->whole);
  const grid_cell cell = whole_find_cell(&planned->ir, whole->step, self->memory->item);
  const extent size = op_extent(part, FIELD_NONE);
  const size_t row_floats = picture_row_floats(planned, whole);
  float *data = locate_memory(self->memory, whole);
  data += (size_t)cell.row * (size_t)size.height * row_floats +
          (size_t)cell.column * (size_t)size.width * 4;
  return (PictureLayout){data, (int)(row_floats / 4), size.width, size.height};
}

static PictureLayout picture_of(const writing *self, const op *which) {
  if (which->storage == STORAGE_PART) return cell_of(self, which);
  const plan *planned = self->memory->plan;
  const op *writer = op_writer(planned, which);
  const extent size = op_extent(which, self->part);
  float *data =
      which == writer ? locate_memory(self->memory, which) : locate_previous(self->memory, which);
  return (PictureLayout){data + first_row(self->part) * picture_row_floats(planned, writer),
                         round_up(size.width, 4) * row_step(self->part), size.width, size.height};
}

/* Copies member by member, so that the struct's padding stays zero. */
static void write_picture(const writing *self, void *at) {
  const PictureLayout picture = picture_of(self, self->op);
  PictureLayout *out = at;
  out->data = picture.data, out->pitch = picture.pitch;
  out->width = picture.width, out->height = picture.height;
}

G_STATIC_ASSERT(sizeof(FrameLayout) == sizeof(double) + 8 * sizeof(int)); /* No padding. */

/* The time and frame number stay 0 if no code reads them, so that they do not cause a node update
 * for each frame. */
static FrameLayout frame_of(const writing *self, const step *of, chroma_grid grid, bool runs_code) {
  const extent size = extent_of(of, grid, self->part);
  const bool clock = runs_code && step_stage(of)->uses_clock;
  return (FrameLayout){.time = clock ? clock_of(self->memory, of)->time : 0,
                       .frame = clock ? clock_of(self->memory, of)->number : 0,
                       .width = size.width,
                       .height = size.height,
                       .step_x = grid.sub[0],
                       .step_y = grid.sub[1],
                       .fields = row_step(self->part),
                       .field = self->part == FIELD_BOTTOM,
                       .rows = extent_of(of, grid, FIELD_NONE).height};
}

static void write_frame(const writing *self, void *at) {
  *(FrameLayout *)at =
      frame_of(self, self->op->step, self->op->grid, self->member->computed && op_stage(self->op));
}

static void write_full_frame(const writing *self, void *at) {
  *(FrameLayout *)at = frame_of(self, self->op->step, FULL_GRID, true);
}

static void write_factor_frame(const writing *self, void *at) {
  *(FrameLayout *)at =
      frame_of(self, self->factor->step, self->factor->to, !factor_regrids(self->factor));
}

static RegionsLayout locate_regions(const bindings *memory, const op *regions) {
  const tfcap_plane boxes =
      regions->kind == OP_PLACE
          ? (tfcap_plane){locate_array(memory, regions), .bytes = media_bytes(regions->data)}
          : *locate_port(memory, regions->port);
  return (RegionsLayout){boxes.data, (long long)(boxes.bytes / sizeof(BoxLayout))};
}

static void write_params_of(const writing *self, const step *of, void *at) {
  const int regions = op_find_edge(self->op, EDGE_REGIONS);
  param_memory memory = {self->memory->tables};
  if (regions != NONE)
    memory.regions =
        locate_regions(self->memory, op_input(&self->memory->plan->ir, self->op, regions));
  step_select_item((step *)of, self->memory->item);
  step_set_phase((step *)of, cadence_of(self->memory, of)->phase);
  params_write(self->op, of, &memory, at);
}

static void write_params(const writing *self, void *at) {
  write_params_of(self, self->op->step, at);
}

static void write_factor_params(const writing *self, void *at) {
  const factor *own = self->factor;
  if (!factor_regrids(own)) {
    write_params_of(self, own->step, at);
    return;
  }
  GridsLayout *out = at;
  for (int axis = 0; axis < 2; axis++) {
    out->to_sub[axis] = own->to.sub[axis], out->from_sub[axis] = own->from.sub[axis];
    out->to_site[axis] = chroma_site(own->to, axis, self->part);
    out->from_site[axis] = chroma_site(own->from, axis, self->part);
  }
}

static void write_afresh(const writing *self, void *at) {
  const cadence *launch =
      cadence_of(self->memory, op_input(&self->memory->plan->ir, self->op, 1)->step);
  *(long long *)at = self->op->step->type.interlaced ? launch->input_afresh : launch->afresh;
}

static void write_matrix(const writing *self, void *at) {
  double m[3][3];
  color_yuv_to_rgb(self->op->matrix, m);
  *(MatrixLayout *)at =
      (MatrixLayout){(float)m[0][2], (float)m[1][1], (float)m[1][2], (float)m[2][1]};
}

/* The bottom field has the second half of each buffer. */
static void write_filter(const writing *self, void *at) {
  const plan *planned = self->memory->plan;
  const filter_plan *filter = &self->member->filter;
  const filter_sizes room = size_filter(planned, self->dispatch, self->member, FIELD_NONE);
  const filter_sizes own = self->part == FIELD_NONE
                               ? room
                               : size_filter(planned, self->dispatch, self->member, self->part);
  const op *root = dispatch_root(planned, self->dispatch);
  char *tables = locate_scratch(self->memory, root, filter->tables);
  FilterLayout *out = at;
  *out = own.layout;
  out->tables[0] = tables + first_row(self->part) * (room.table_bytes[0] + room.table_bytes[1]);
  out->tables[1] = (char *)out->tables[0] + room.table_bytes[0];
  if (own.between_bytes)
    out->between = (char *)locate_scratch(self->memory, root, filter->between_buffer) +
                   first_row(self->part) * room.between_bytes;

  unsigned *weigh = self->needs->grids[ENTRY_WEIGH], *down = self->needs->grids[ENTRY_DOWN];
  weigh[0] = (unsigned)MAX(out->tiles[0], out->tiles[1]), weigh[1] = 2, weigh[2]++;
  for (int axis = 0; axis < 2; axis++) down[axis] = MAX(down[axis], own.down_grid[axis]);
  down[2] += filter->in_memory;
}

static void write_planes(const writing *self, void *at) {
  const plan *planned = self->memory->plan;
  const op *input = op_input(&planned->ir, self->op, 0);
  const source_rows rows = source_rows_of(planned, self->op);
  PlanesLayout *out = at;
  if (op_is_picture(input)) {
    const PictureLayout picture = picture_of(self, input);
    const size_t floats = picture_row_floats(planned, op_writer(planned, input));
    for (int i = 0; i < rows.num_planes; i++) {
      out->plane[i] = (unsigned char *)(picture.data + (ptrdiff_t)i * round_up(picture.width, 4));
      out->stride[i] = (unsigned)(floats * sizeof(float)) * (unsigned)row_step(self->part);
    }
    return;
  }
  SurfaceLayout surface = {0};
  locate_surface(self, op_input(&planned->ir, input, 0), false, &surface);
  for (int i = 0; i < rows.num_planes; i++) {
    out->plane[i] = surface.plane[rows.planes[i]];
    out->stride[i] = surface.stride[rows.planes[i]];
  }
}

static const struct {
  void (*write)(const writing *, void *at);
  bool decides_weights;
} kinds[] = {
    [ARGUMENT_SURFACE] = {write_surface},
    [ARGUMENT_ARRAY] = {write_array},
    [ARGUMENT_ARRAY_INPUT] = {write_array_input},
    [ARGUMENT_PICTURE] = {write_picture},
    [ARGUMENT_FRAME] = {write_frame},
    [ARGUMENT_FULL_FRAME] = {write_full_frame},
    [ARGUMENT_PARAMS] = {write_params},
    [ARGUMENT_AFRESH] = {write_afresh},
    [ARGUMENT_MATRIX] = {write_matrix},
    [ARGUMENT_FILTER] = {write_filter, true},
    [ARGUMENT_PLANES] = {write_planes},
    [ARGUMENT_FACTOR_FRAME] = {write_factor_frame, true},
    [ARGUMENT_FACTOR_PARAMS] = {write_factor_params, true},
};

/* Whether the op's parameters differ from item to item in their `let` values and in nothing else. */
static bool only_lets_differ(const ir *program, const op *user) {
  if (!user->step->item_lets) return false;
  const int regions = op_find_edge(user, EDGE_REGIONS);
  return regions == NONE || !step_is_batch(op_input(program, user, regions)->step);
}

static unsigned count_blocks(int size, int per_block) {
  return (unsigned)((size + per_block - 1) / per_block);
}

/* Whether all items of a launch get the same Frame. They always have one size, but they share a
 * clock only if they are made from one picture. */
static bool has_common_frame(const step *of) {
  return of->batch.kind == EVERY_ITEM || !step_stage(of) || !step_stage(of)->uses_clock;
}

static bool has_common_params(const op *user, const step *of) {
  return !of->item_lets && !step_stage(of)->deinterlaces &&
         op_find_edge(user, EDGE_REGIONS) == NONE;
}

static bool is_common_to_items(const writing *self, enum argument_kind kind) {
  if (kind == ARGUMENT_FILTER) return false;
  if (!step_is_batch(self->op->step)) return true;
  switch (kind) {
  case ARGUMENT_FRAME:
  case ARGUMENT_FULL_FRAME: return has_common_frame(self->op->step);
  case ARGUMENT_FACTOR_FRAME: return has_common_frame(self->factor->step);
  case ARGUMENT_PARAMS: return has_common_params(self->op, self->op->step);
  case ARGUMENT_FACTOR_PARAMS:
    return factor_regrids(self->factor) || has_common_params(self->op, self->factor->step);
  default: return kind == ARGUMENT_MATRIX;
  }
}

launch_needs write_arguments(const bindings *memory, const dispatch *which, field part,
                             bool keeps_common, char *out) {
  launch_needs needs = {.aligned = true};
  writing state = {memory, which, part, &needs};
  for (guint i = 0; i < which->arguments->len; i++) {
    const kernel_argument *each = &g_array_index(which->arguments, kernel_argument, i);
    state.member = member_at(which, each->member);
    state.op = plan_op(memory->plan, state.member->op);
    if (keeps_common && each->kind == ARGUMENT_PARAMS &&
        only_lets_differ(&memory->plan->ir, state.op)) {
      step_select_item((step *)state.op->step, memory->item);
      params_write_lets(state.op->step, out + each->offset);
      continue;
    }
    state.factor = &state.op->factors[each->factor];
    if (keeps_common && is_common_to_items(&state, each->kind)) continue;
    /* The padding is cleared too, because the bytes are compared with the last frame's. */
    memset(out + each->offset, 0, each->bytes);
    kinds[each->kind].write(&state, out + each->offset);
  }
  const op *root = dispatch_root(memory->plan, which);
  if (root->kind == OP_TABULATE) {
    needs.grids[ENTRY_MAIN][0] = count_blocks((int)media_count(root->data), which->threads);
    needs.grids[ENTRY_MAIN][1] = 1;
    return needs;
  }
  const extent size = op_extent(root, part);
  if (root->data && field_rows(root->step->type.height, part) == 0) return needs;
  needs.grids[ENTRY_MAIN][0] = count_blocks(size.width, which->block.width);
  needs.grids[ENTRY_MAIN][1] = count_blocks(size.height, which->block.height);
  return needs;
}

bool same_weights(const plan *planned, const dispatch *which, const char *a, const char *b) {
  for (guint i = 0; i < which->arguments->len; i++) {
    const kernel_argument *each = &g_array_index(which->arguments, kernel_argument, i);
    const member *owner = member_at(which, each->member);
    if (!owner->has_tables || !kinds[each->kind].decides_weights) continue;
    /* Regions count as changed, because new ones may lie at the same address. */
    if (memcmp(a + each->offset, b + each->offset, each->bytes) != 0 ||
        op_find_edge(plan_op(planned, owner->op), EDGE_REGIONS) != NONE)
      return false;
  }
  return true;
}

bool dispatch_has_item(const bindings *memory, const dispatch *which) {
  const op *root = dispatch_root(memory->plan, which);
  if (!step_is_batch(root->step)) return true;
  const port *own = root->storage == STORAGE_PORT ? ir_port(&memory->plan->ir, root->port) : NULL;
  return endpoints_have_item(memory->ends, root->step, memory->item) &&
         (!own || own->kind != TFCAP_PORT_OUTPUT ||
          memory->ends->at[own->endpoint + memory->item].port);
}

int dispatch_fields(const bindings *memory, const dispatch *which, field out[2]) {
  const op *root = dispatch_root(memory->plan, which);
  const cadence *launch = cadence_of(memory, root->step);
  const bool by_field = launch->by_field && op_has_fields(root);
  const bool both = by_field && launch->only == FIELD_NONE;
  out[0] = both ? FIELD_TOP : by_field ? launch->only : FIELD_NONE;
  out[1] = FIELD_BOTTOM;
  return 1 + both;
}

bool dispatch_keeps_fields(const plan *planned, const dispatch *which) {
  const op *root = dispatch_root(planned, which);
  return root->storage == STORAGE_RING && root->step->type.interlaced;
}

bool stores_same_again(const bindings *memory, const dispatch *which) {
  return dispatch_keeps_fields(memory->plan, which) &&
         cadence_of(memory, dispatch_root(memory->plan, which)->step)->repeats;
}
