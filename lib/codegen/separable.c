#include "codegen/separable.h"

#include "codegen/source_rows.h"

/* Past these limits the first step gets a kernel of its own, because a block would repeat too much
 * of its neighbours' work, or there would be too few blocks. A filter with more than two channels
 * has narrower blocks. A filter behind a gate has a higher limit, because most blocks skip it. */
enum { MOST_REACH = 40, MOST_REACH_OF_COLORS = 20, MOST_GATED_REACH = 128, MOST_RATIO = 8 };

/* The reach that a filter has room for if it starts out too wide, and may shrink while it plays. */
enum { USUAL_REACH = 8 };

/* A sum is split among more threads until there are enough threads, or until each would have fewer
 * than FEWEST_TAPS. */
enum { ENOUGH_THREADS = 1 << 15, FEWEST_TAPS = 24, WARP = 32 };

static bool is_wide(const member *filter) {
  const footprint *span = &filter->filter.span;
  return MAX(span->ratio[0], span->ratio[1]) > MOST_RATIO ||
         span->reach[0] / MAX(span->ratio[0], 1) > filter->filter.most_reach;
}

void plan_filter(const plan *self, member *filter) {
  filter_plan *own = &filter->filter;
  own->span = filter_footprint(&self->ir, plan_op(self, filter->op));
  own->most_reach = filter->gate != NONE ? MOST_GATED_REACH
                    : source_rows_of(self, plan_op(self, filter->op)).channels > 2
                        ? MOST_REACH_OF_COLORS
                        : MOST_REACH;
  own->in_memory = own->span.live || is_wide(filter);
  own->in_shared = own->span.live || !is_wide(filter);
}

/* Whether, with the values as they are now, the first step is a kernel of its own. */
static bool filter_runs_apart(const member *filter) {
  return filter->filter.in_memory && (!filter->filter.in_shared || is_wide(filter));
}

/* A span starts at a multiple of 4, and its last round may have three taps to spare. */
int filter_columns(const member *filter, int width) {
  const footprint *span = &filter->filter.span;
  const double reach = is_wide(filter) ? USUAL_REACH : span->reach[0];
  return round_up((int)ceil((width - 1) * MIN(span->ratio[0], MOST_RATIO) + 2 * reach) + 4, 8);
}

extent block_extent(const plan *self, const dispatch *which, const member *of) {
  const int *own = plan_op(self, of->op)->grid.sub, *root = dispatch_root(self, which)->grid.sub;
  return (extent){which->block.width * root[0] / own[0], which->block.height * root[1] / own[1]};
}

static int choose_split(size_t sums, int taps) {
  int split = 1;
  while (split < WARP && sums * (size_t)split < ENOUGH_THREADS && taps / split >= 2 * FEWEST_TAPS)
    split *= 2;
  return split;
}

/* Finds the tiles whose taps, margins and all, stay clear of the source's edges. */
static void find_alike_tiles(const filter_plan *filter, extent block, FilterLayout *layout) {
  enum { SPARE = 4 };
  const margins *around = &filter->margins;
  const int margin = MAX(MAX(around->left, around->right), MAX(around->top, around->bottom));
  for (int axis = 0; filter->span.in_place && axis < 2; axis++) {
    const double ratio = filter->span.ratio[axis];
    const int pitch = (int)((axis ? block.height : block.width) * ratio);
    const int clear = (int)ceil((margin + SPARE) * ratio + filter->span.reach[axis]);
    if (pitch == 0 || pitch % 4) continue;
    const int first = (clear + pitch - 1) / pitch, end = (layout->source[axis] - clear) / pitch;
    layout->alike[axis].first = first, layout->alike[axis].step = pitch;
    layout->alike[axis].count = MAX(end - first, 0);
  }
}

filter_sizes size_filter(const plan *self, const dispatch *which, const member *filter,
                         field part) {
  enum { SPARE_TAPS = 8, ENTRY_BYTES = 4 * sizeof(float) };
  const op *made = plan_op(self, filter->op), *input = op_input(&self->ir, made, 0);
  const footprint *span = &filter->filter.span;
  const margins *around = &filter->filter.margins;
  const extent size = op_extent(dispatch_root(self, which), part), source = op_extent(input, part),
               whole = op_extent(input, FIELD_NONE), block = block_extent(self, which, filter);
  const int groups[] = {(around->left + block.width + around->right) / 4,
                        (around->top + block.height + around->bottom) / 4};
  filter_sizes out = {{.tiles = {(size.width + which->block.width - 1) / which->block.width,
                                 (size.height + which->block.height - 1) / which->block.height},
                       .source = {source.width, source.height}}};
  FilterLayout *layout = &out.layout;
  for (int axis = 0; axis < 2; axis++) {
    const double taps = 2 * span->reach[axis] + 3 * span->ratio[axis] + SPARE_TAPS;
    layout->capacity[axis] = round_up((int)MIN(taps, axis ? whole.height : whole.width), 4);
    out.table_bytes[axis] = (size_t)layout->tiles[axis] * ENTRY_BYTES *
                            (size_t)(1 + groups[axis] * (1 + layout->capacity[axis]));
  }
  find_alike_tiles(&filter->filter, block, layout);
  if (!filter_runs_apart(filter)) return out;

  const source_rows rows = source_rows_of(self, made);
  const extent result = op_extent(made, part);
  const size_t words = (size_t)(source.width + 6) / 4 * (size_t)rows.step * (size_t)rows.num_planes;
  const size_t quads = (size_t)layout->tiles[1] * (size_t)groups[1];
  const size_t useful_quads = (size_t)(result.height + 3) / 4;
  layout->split[0] = choose_split(useful_quads * (size_t)((result.width + 3) / 4 * rows.channels),
                                  layout->capacity[0]);
  layout->split[1] = choose_split(useful_quads * words, layout->capacity[1]);
  out.between_bytes = 4 * words * quads * ENTRY_BYTES;
  const size_t block_quads = layout->split[1] == 1 ? TFCAP_QUADS_A_BLOCK : 1;
  const size_t block_words = TFCAP_MOST_THREADS / block_quads / (size_t)layout->split[1];
  out.down_grid[0] = (unsigned)((words + block_words - 1) / block_words);
  out.down_grid[1] = (unsigned)((quads + block_quads - 1) / block_quads);
  return out;
}
