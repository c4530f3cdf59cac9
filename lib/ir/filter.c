#include "ir/filter.h"

#include "ir/build.h"
#include "ir/footprint.h"

/* Writing a sample to memory and reading it back takes about as long as this many taps. */
enum { TAPS_A_STORED_SAMPLE = 60 };
/* For each row and column, working out the weights of two multiplied filters costs one reach times
 * the other. */
enum { MOST_PRODUCT_OF_REACHES = 4096 };

op filter_op(const ir *self, int input, factor taps) {
  op made = op_after(self, OP_FILTER, taps.step, input, EDGE_TAPS);
  made.grid = taps.to;
  made.factors[made.num_factors++] = taps;
  return made;
}

static double count_pixels(const op *each) {
  const extent size = op_extent(each, FIELD_NONE);
  return (double)size.width * size.height;
}

/* Estimates the taps of both directions over a whole picture. Four neighbouring pixels are made
 * together, and each goes through the taps of all four. */
static double count_taps(const op *filter, footprint span) {
  const double across = 2 * span.reach[0] + 3 * span.ratio[0] + 1;
  const double down = 2 * span.reach[1] + 3 * span.ratio[1] + 1;
  return count_pixels(filter) * (down * span.ratio[0] + across);
}

/* Whether a factor's result would change if colours were weighed by alpha. Built-in stages without
 * `//!weigh_alpha` only move pixels, so theirs would not. */
static bool must_ignore_alpha(const op *filter) {
  for (int i = 0; i < filter->num_factors; i++) {
    const step *each = filter->factors[i].step;
    if (!each->weighs_alpha && (!step_stage(each)->builtin || step_stage(each)->weighs_alpha))
      return true;
  }
  return false;
}

op filter_product(const ir *self, int input, factor taps) {
  const op *earlier = ir_op(self, input), later = filter_op(self, input, taps);
  if (earlier->kind != OP_FILTER || earlier->num_factors == MAX_FACTORS ||
      !filter_is_total(earlier) || filter_combiner(&later) != COMBINE_MEAN)
    return later;
  op both = filter_op(self, earlier->inputs->op, taps);
  for (both.num_factors = 0; both.num_factors < earlier->num_factors; both.num_factors++)
    both.factors[both.num_factors] = earlier->factors[both.num_factors];
  both.factors[both.num_factors++] = taps;
  if (op_weighs_alpha(&both) && must_ignore_alpha(&both)) return later;

  const footprint first = filter_footprint(self, earlier), second = filter_footprint(self, &later);
  const double apart = count_taps(earlier, first) + count_taps(&later, second) +
                       TAPS_A_STORED_SAMPLE * count_pixels(earlier);
  bool pays = count_taps(&both, filter_footprint(self, &both)) <= apart;
  for (int axis = 0; axis < 2; axis++)
    if (first.reach[axis] > 1 && first.reach[axis] * second.reach[axis] > MOST_PRODUCT_OF_REACHES)
      pays = false;
  return pays ? both : later;
}

/* `done` remembers each op's result, so that an op with several readers is regridded only once. */
static int regrid(ir *self, int input, chroma_grid to, bool rewrites, int *done) {
  op moved = *ir_op(self, input);
  if (done[input]) return done[input];
  if (rewrites && moved.kind == OP_PIXEL && moved.step->linear && stages_run_on(to)) {
    for (int i = 0; i < moved.num_inputs; i++)
      moved.inputs[i].op = regrid(self, moved.inputs[i].op, to, true, done);
    moved.grid = to;
  } else {
    moved =
        (rewrites ? filter_product : filter_op)(self, input, (factor){moved.step, moved.grid, to});
  }
  return done[input] = ir_add_op(self, moved);
}

int regrid_chroma(ir *self, int input, chroma_grid to, bool rewrites) {
  if (chroma_grid_equal(ir_op(self, input)->grid, to)) return input;
  g_autofree int *done = g_new0(int, self->ops->len);
  return regrid(self, input, to, rewrites, done);
}
