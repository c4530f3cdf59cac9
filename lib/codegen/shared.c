#include "codegen/shared.h"

#include "codegen/schedule.h"
#include "codegen/separable.h"
#include "codegen/source_rows.h"

/* In floats. A block that takes a third leaves room for others to work while it waits at a barrier.
 * The least still fits twice on any GPU that CUDA supports, and the most needs no special launch. */
static int budget(const plan *self, const op *root) {
  enum { LEAST = 32 << 10, MOST = 48 << 10, RESERVED = 1 << 10, MOST_TOTALS = 16 << 10 };
  const size_t totals = root->kind == OP_REDUCE ? media_bytes(root->data) : 0;
  const size_t third = CLAMP(self->options.shared_bytes / 3, LEAST + RESERVED, MOST + RESERVED);
  return (int)((third - RESERVED - (totals <= MOST_TOTALS ? totals : 0)) / sizeof(float));
}

static bool has_phase(const dispatch *which, const member *each) {
  return each->storage == STORAGE_TILE || each == root_member(which);
}

/* By member: the last phase that reads its value. */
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

/* Gives the buffer the lowest offset that no buffer has which is still in use at `phase`. */
static void allocate(dispatch *which, GPtrArray *taken, shared_buffer *made, int phase) {
  for (guint i = 0; i < taken->len; i++) {
    const shared_buffer *other = taken->pdata[i];
    if (other->last_phase < phase || other->offset >= made->offset + made->floats ||
        other->offset + other->floats <= made->offset)
      continue;
    made->offset = other->offset + other->floats;
    i = G_MAXUINT; /* The earlier ones may be in the way now. */
  }
  g_ptr_array_add(taken, made);
  which->shared_floats = MAX(which->shared_floats, made->offset + made->floats);
}

static extent with_margins(extent block, margins around) {
  return (extent){round_up(around.left, 4) + block.width + round_up(around.right, 4),
                  around.top + block.height + around.bottom};
}

/* Lays out shared memory for the dispatch's block, and gives the samples that a block computes. A
 * filter gets the columns that it would like, divided by `squeeze`. */
static double lay_out(const plan *self, dispatch *which, const int *last, int squeeze) {
  enum { FEWEST_COLUMNS = 16 };
  g_autoptr(GPtrArray) taken = g_ptr_array_new();
  double samples = 0;
  which->shared_floats = 0;
  for (int i = 0; i < count_members(which); i++) {
    member *each = member_at(which, i);
    const op *made = plan_op(self, each->op);
    const extent block = block_extent(self, which, each);
    const int computed_until = has_phase(which, each) ? i : last[i];
    if (each->has_tables) {
      filter_plan *filter = &each->filter;
      const source_rows rows = source_rows_of(self, made);
      const extent area = with_margins(block, filter->margins);
      filter->columns =
          MAX(round_up(filter_columns(each, area.width) / squeeze, 4), FEWEST_COLUMNS);
      filter->result =
          (shared_buffer){0, rows.channels * (area.width + 1) * area.height, computed_until};
      filter->between = (shared_buffer){
          0, filter->in_shared * rows.num_planes * filter->columns * rows.step * (area.height + 1),
          i};
      allocate(which, taken, &filter->result, i);
      allocate(which, taken, &filter->between, i);
      samples += filter->result.floats + filter->between.floats;
    }
    if (which->tuned && each->anchored && each->computed && made->kind == OP_PIXEL &&
        op_stage(made)->near) {
      each->near_boxes = (shared_buffer){0, 4 * (TFCAP_NEAR_BOXES + 1), computed_until};
      allocate(which, taken, &each->near_boxes, i);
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

/* Without tiles, each thread has one patch or one strip. A reduction ends with work for each block,
 * so there it has several. */
static extent simple_block(const plan *self, const dispatch *which) {
  const int rows = root_member(which)->strip_rows;
  if (dispatch_root(self, which)->kind == OP_REDUCE) return (extent){128, 64};
  return rows ? (extent){64, 4 * rows} : (extent){128, 16};
}

/* A thread that reads device memory pixel by pixel waits for each, so it should have few to read. */
static bool gathers(const plan *self, const dispatch *which) {
  for (int i = 0; i < count_members(which); i++) {
    const member *each = member_at(which, i);
    const op *made = plan_op(self, each->op);
    if (each->computed && each->anchored && !each->has_tables &&
        (made->kind == OP_FILTER || (made->kind == OP_SAMPLE && op_stage(made)->moves)))
      return true;
  }
  return false;
}

static void set_block(const plan *self, dispatch *which, extent block) {
  const op *root = dispatch_root(self, which);
  /* A thread of v210 writes 12 pixels. */
  if (root->data && root->data->format && format_is_grouped(root->data->format))
    block.width = block.width > 64 ? 96 : 48;
  which->block = block;
}

bool fit_shared_memory(const plan *self, dispatch *which) {
  static const extent blocks[] = {{128, 32}, {128, 16}, {64, 32}, {64, 16}, {32, 32}, {32, 16}};
  enum { MOST_GATHERED = 64 * 16, WORTH_OF_A_BLOCK = 256, MOST_SQUEEZE = 16 };
  const int room = budget(self, dispatch_root(self, which));
  g_autofree int *last = last_reads(self, which);
  set_block(self, which, simple_block(self, which));
  if (lay_out(self, which, last, 1) == 0) return true;

  /* The block that computes the fewest samples for each of its pixels, margins and all. */
  for (int squeeze = 1; squeeze <= MOST_SQUEEZE; squeeze *= 2) {
    const extent *best = NULL;
    double least = HUGE_VAL;
    for (const extent *each = blocks; each < blocks + G_N_ELEMENTS(blocks); each++) {
      if (each->width * each->height > MOST_GATHERED && gathers(self, which)) continue;
      set_block(self, which, *each);
      const double pixels = which->block.width * which->block.height;
      const double cost =
          lay_out(self, which, last, squeeze) * (1 + WORTH_OF_A_BLOCK / pixels) / pixels;
      if (which->shared_floats <= room && cost < least) best = each, least = cost;
    }
    if (!best) continue;
    set_block(self, which, *best);
    lay_out(self, which, last, squeeze);
    return true;
  }
  return false;
}
