#include "codegen/shared.h"

#include "codegen/schedule.h"
#include "codegen/separable.h"
#include "codegen/source_rows.h"
#include "ir/transform.h"

/* CUDA itself uses this much shared memory for each block. */
enum { RESERVED_BYTES = 1 << 10 };

/* How many floats of shared memory a block may use. It gets a third of the multiprocessor's, so
 * that two other blocks can work while one waits at a barrier. LEAST fits twice on any GPU that
 * CUDA supports, and MOST is the most that a kernel gets without asking CUDA for more. */
static int budget(const plan *self, const op *root) {
  enum { LEAST = 32 << 10, MOST = 48 << 10, MOST_TOTALS = 16 << 10 };
  const size_t totals = root->kind != OP_REDUCE ? 0
                        : root->prelude         ? MOST_TOTALS
                                                : media_bytes(root->data);
  const size_t third =
      CLAMP(self->options.shared_bytes / 3, LEAST + RESERVED_BYTES, MOST + RESERVED_BYTES);
  return (int)((third - RESERVED_BYTES - (totals <= MOST_TOTALS ? totals : 0)) / sizeof(float));
}

static bool has_phase(const dispatch *which, const member *each) {
  return each->storage == STORAGE_TILE || each == root_member(which);
}

/* Gives, for each member, the last phase that reads its value. */
static int *last_reads(const plan *self, const dispatch *which) {
  int *last = g_new0(int, which->members->len);
  for (int i = count_members(which) - 1; i >= 0; i--) {
    const member *user = member_at(which, i);
    const int phase = has_phase(which, user) ? i : last[i];
    for (int k = 0; user->computed && k < plan_op(self, user->op)->num_inputs; k++)
      last[user->inputs[k]] = MAX(last[user->inputs[k]], phase);
  }
  return last;
}

/* Places the buffer at the lowest offset where it overlaps no buffer that is still in use at
 * `phase`. */
static void allocate(dispatch *which, GPtrArray *taken, shared_buffer *made, int phase) {
  for (guint i = 0; i < taken->len; i++) {
    const shared_buffer *other = taken->pdata[i];
    if (other->last_phase < phase || other->offset >= made->offset + made->floats ||
        other->offset + other->floats <= made->offset)
      continue;
    made->offset = other->offset + other->floats;
    i = G_MAXUINT; /* Start again, since an earlier buffer may be in the way now. */
  }
  g_ptr_array_add(taken, made);
  which->shared_floats = MAX(which->shared_floats, made->offset + made->floats);
}

/* A stencil's six sets of weights are written before the first phase, and stay until the kernel
 * ends. */
static void allocate_stencils(dispatch *which, GPtrArray *taken) {
  for (member *each = member_at(which, 0); each <= root_member(which); each++) {
    if (each->direct_taps != STENCIL_TAPS) continue;
    each->lines = (shared_buffer){0, 6 * 4, count_members(which)};
    allocate(which, taken, &each->lines, 0);
  }
}

/* Whether a block lists the regions that are near it for this op. The blend of overlays has to draw
 * them in order, so it uses no such list; its gate does, to tell whether any is near. */
static bool lists_near_boxes(const plan *self, const op *made) {
  const bool may_list =
      made->kind == OP_GATE || (made->kind == OP_PIXEL && !draws_overlays(self, made));
  return may_list && op_stage(made)->near;
}

static extent with_margins(extent block, margins around) {
  return (extent){round_up(around.left, 4) + block.width + round_up(around.right, 4),
                  around.top + block.height + around.bottom};
}

/* Whether the member is a crop that kernel/crop.cuh makes in a phase of its own. */
static bool makes_crop(const plan *self, const dispatch *which, const member *each) {
  const op *made = plan_op(self, each->op);
  return which->tuned && each->anchored && each->computed && made->kind == OP_SAMPLE &&
         stage_crops(op_stage(made));
}

/* Lays out shared memory for the dispatch's block, and gives the number of samples that a block
 * computes. To need less memory, a filter goes through its columns in `parts` rounds. */
static double lay_out(const plan *self, dispatch *which, const int *last, int parts) {
  g_autoptr(GPtrArray) taken = g_ptr_array_new();
  double samples = 0;
  which->shared_floats = 0;
  allocate_stencils(which, taken);
  for (int i = 0; i < count_members(which); i++) {
    member *each = member_at(which, i);
    const op *made = plan_op(self, each->op);
    const extent block = block_extent(self, which, each);
    const int computed_until = has_phase(which, each) ? i : last[i];
    if (each->has_tables) {
      filter_plan *filter = &each->filter;
      const source_rows rows = source_rows_of(self, made);
      const extent area = with_margins(block, filter->margins);
      const int wanted = filter_columns(each, area.width);
      filter->columns = round_up((wanted - 4 + parts - 1) / parts, 4) + 4;
      filter->result =
          (shared_buffer){0, rows.channels * (area.width + 1) * area.height, computed_until};
      filter->between = (shared_buffer){
          0, filter->in_shared * rows.num_planes * filter->columns * rows.step * (area.height + 1),
          i};
      allocate(which, taken, &filter->result, i);
      allocate(which, taken, &filter->between, i);
      filter->between.last_phase--; /* It is free again by the time that a tile is filled. */
      samples += filter->result.floats + (double)filter->between.floats * wanted / filter->columns;
    }
    if (each->direct_taps && each->direct_taps != STENCIL_TAPS) {
      const extent area = with_margins(block, each->margins);
      const int floats = each->direct_taps == 2 ? 2 : 2 + each->direct_taps;
      each->lines =
          (shared_buffer){0, round_up(floats * (area.width + area.height), 4), computed_until};
      allocate(which, taken, &each->lines, i);
    }
    if (which->tuned && each->anchored && each->computed && lists_near_boxes(self, made)) {
      each->near_boxes = (shared_buffer){0, 4 * (TFCAP_NEAR_BOXES + 1), computed_until};
      allocate(which, taken, &each->near_boxes, i);
    }
    if (makes_crop(self, which, each)) {
      /* The result, three channels of twice as many source columns, and the taps. */
      const extent area = with_margins(block, each->margins);
      const int floats = (4 + 3 * 2) * area.width * area.height + 5 * (area.width + area.height);
      each->crop = (shared_buffer){0, round_up(floats, 4), computed_until};
      allocate(which, taken, &each->crop, i);
      samples += floats;
    }
    if (each->storage == STORAGE_TILE) {
      const extent area = with_margins(block, each->margins);
      each->tile =
          (shared_buffer){0, channels_of(self, made).count * area.width * area.height, last[i]};
      allocate(which, taken, &each->tile, i);
      samples += each->tile.floats;
    }
  }
  return samples;
}

/* The block of a dispatch without tiles, in which each thread has one patch or one strip. A
 * reduction has a fixed cost for each block, so its blocks are larger. */
static extent simple_block(const plan *self, const dispatch *which) {
  const int rows = root_member(which)->strip_rows;
  if (dispatch_root(self, which)->kind == OP_REDUCE) return (extent){128, 64};
  return rows ? (extent){32, 8 * rows} : (extent){128, 16};
}

/* Whether the op samples around its pixel, but has no window in shared memory. Deinterlacing does
 * not count, because it reads only its own column. */
static bool reads_wide_window(const plan *self, const op *made) {
  return made->kind == OP_SAMPLE && placement_of(self, made)->halo == NONE &&
         !op_stage(made)->moves && !op_stage(made)->deinterlaces &&
         step_reach(&self->ir, made->step, 1) > 0;
}

/* Whether a row of the result may come from many rows of the input, as in a quarter turn. */
static bool crosses_rows(const plan *self, const op *made) {
  double moves[9];
  return made->kind == OP_SAMPLE && op_stage(made)->moves &&
         !(step_transform(&self->ir, made->step, moves) && fabs(moves[3]) < fabs(moves[4]) / 4);
}

/* The most pixels that a block should make, so that a picture has enough blocks. A filter that
 * shrinks reads many for each. */
static double most_pixels(const plan *self, const dispatch *which) {
  enum { MOST_READ = 12288, FEWEST = 48 * 8 };
  double most = HUGE_VAL;
  for (const member *each = member_at(which, 0); each <= root_member(which); each++) {
    const double *ratio = each->filter.span.ratio;
    const extent own = block_extent(self, which, each);
    if (!each->computed || !each->anchored) continue;
    if (each->has_tables)
      most = MIN(most, MOST_READ / (ratio[0] * ratio[1]) * which->block.width *
                           which->block.height / (own.width * own.height));
    if (each->direct_taps > STENCIL_TAPS) most = FEWEST;
    if (crosses_rows(self, plan_op(self, each->op))) most = MIN(most, 64 * 16);
    /* In a narrow block, more of the reads overlap and so hit the cache. */
    if (reads_wide_window(self, plan_op(self, each->op))) most = MIN(most, 32 * 16);
  }
  return MAX(most, FEWEST);
}

static void set_block(const plan *self, dispatch *which, extent block) {
  const op *root = dispatch_root(self, which);
  /* A thread of v210 writes 12 pixels. */
  if (root->data && root->data->format && format_is_grouped(root->data->format))
    block.width = block.width > 64 ? 96 : 48;
  which->block = block;
}

/* The threads that a multiprocessor should hold at once. Its 65536 registers are shared among them,
 * so there are fewer where a thread needs more than 64. */
static int resident_threads(const plan *self, const dispatch *which) {
  int most = 1024;
  for (const member *each = member_at(which, 0); each <= root_member(which); each++) {
    const op *made = plan_op(self, each->op);
    if (made->data && made->data->format && format_is_grouped(made->data->format)) return 512;
    const source_rows rows = each->has_tables ? source_rows_of(self, made) : (source_rows){0};
    const bool filters_floats =
        each->has_tables && (rows.kind != ROWS_STORED || rows.sample_bytes == 4);
    if (each->gate != NONE || filters_floats) most = 768;
  }
  return most;
}

/* Whether the dispatch depends on the L1 cache, as colour tables, wide windows and crops do. That
 * cache gets only the shared memory which the blocks leave free. */
static bool needs_cache(const plan *self, const dispatch *which) {
  for (const member *each = member_at(which, 0); each <= root_member(which); each++) {
    const op *made = plan_op(self, each->op);
    if (!each->computed || !class_of(made)->runs_stage) continue;
    if (reads_wide_window(self, made) || makes_crop(self, which, each)) return true;
    for (guint i = 0; i < op_stage(made)->params->len; i++)
      if (stage_param(op_stage(made), i)->type == TFCAP_TYPE_CUBE) return true;
  }
  return false;
}

/* The more blocks fit on a multiprocessor, the fewer threads each gets. Small blocks leave fewer
 * threads idle in a phase, and while one waits at a barrier, more others have work. */
static void choose_threads(const plan *self, dispatch *which, bool has_tiles) {
  enum { FEWEST = 128, WARP = 32 };
  const int resident = resident_threads(self, which);
  const size_t each = (size_t)which->shared_floats * sizeof(float) + RESERVED_BYTES;
  const int blocks = (int)CLAMP(self->options.shared_bytes / each, 2, (size_t)resident / FEWEST);
  which->threads = TFCAP_MOST_THREADS;
  /* Without tiles the compiler finds the best count itself, unless so many would crowd the cache. */
  const bool is_bound = has_tiles || most_pixels(self, which) < HUGE_VAL;
  which->resident_blocks = is_bound ? resident / TFCAP_MOST_THREADS : 0;
  if (!has_tiles || needs_cache(self, which)) return;
  which->threads = CLAMP(resident / blocks / WARP * WARP, FEWEST, TFCAP_MOST_THREADS);
  which->resident_blocks = MIN(blocks, resident / which->threads);
}

typedef struct {
  extent block;
  int parts; /* The rounds in which a filter goes through its columns. */
} layout;

/* Finds the layout that computes the fewest samples for each output pixel, counting the margins. */
static layout best_layout(const plan *self, dispatch *which, const int *last) {
  static const extent blocks[] = {{128, 32}, {128, 16}, {64, 32}, {64, 16},
                                  {32, 32},  {32, 16},  {32, 8}};
  enum { MOST_PARTS = 8 };
  enum { PIXELS_A_BLOCK = 512 }; /* Starting a block costs as much as computing this many. */
  const double cost_of_a_part = 0.15;
  const int room = budget(self, dispatch_root(self, which));
  const double most = most_pixels(self, which);
  layout best = {0};
  double least = HUGE_VAL;
  for (const extent *each = blocks; each < blocks + G_N_ELEMENTS(blocks); each++) {
    set_block(self, which, *each);
    const double pixels = which->block.width * which->block.height;
    if (pixels > most) continue;
    for (int parts = 1; parts <= MOST_PARTS; parts++) {
      const double cost = lay_out(self, which, last, parts) / pixels *
                          (1 + PIXELS_A_BLOCK / pixels) * (1 + cost_of_a_part * (parts - 1));
      if (which->shared_floats <= room && cost < least) best = (layout){*each, parts}, least = cost;
    }
  }
  return best;
}

fit fit_shared_memory(const plan *self, dispatch *which) {
  /* With slow device memory, even a small block is better than storing another op. */
  const int fewest_roomy = has_fast_memory(self) ? 48 * 16 : 32 * 16;
  g_autofree int *last = last_reads(self, which);
  set_block(self, which, simple_block(self, which));
  const bool has_tiles = lay_out(self, which, last, 1) > 0;
  const double wanted = MIN(most_pixels(self, which), 64 * 16);
  if (has_tiles) {
    const layout best = best_layout(self, which, last);
    if (!best.parts) return FIT_NONE;
    set_block(self, which, best.block);
    lay_out(self, which, last, best.parts);
  }
  choose_threads(self, which, has_tiles);
  const int pixels = which->block.width * which->block.height;
  return has_tiles && pixels < fewest_roomy && 2 * pixels <= wanted ? FIT_CRAMPED : FIT_WELL;
}
