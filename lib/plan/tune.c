/* Chooses how a fused kernel's threads share its work: a cell each, which is the plain way, a patch
 * each (kernel/patch.cuh), or a tile for each block (kernel/tile.cuh and kernel/pairs.cuh). */
#include "plan/plan.h"

#include <math.h>

/* Unrolling makes copies of each stage, and the compiler's time grows alike. */
enum { MOST_PATCHED_STAGES = 2 };

static bool reads_only_neighbours(const plan *self, const op *sampler) {
  const stage *def = op_stage(sampler);
  double reach = 0;
  return def->reach && !def->reach_is_live &&
         plan_evaluate(self, sampler->step, def->reach, &reach) == TFCAP_OK && reach <= 1;
}

/* Only taps that are known when it is compiled can be shared with a neighbour. And what each tap
 * computes is copied some 80 times, so that has to be no more than a read. */
static bool reads_a_small_window(const plan *self, const op *sampler) {
  const stage *def = op_stage(sampler);
  return reads_only_neighbours(self, sampler) && !def->moves && !def->separable &&
         def->num_inputs == 1 && plan_op(self, sampler->inputs[0])->kind == OP_UNPACK;
}

/* Pictures of floats are read best with one pixel a thread, which subsampled chroma rules out. */
static bool suits_patches(const plan *self, int index) {
  const kernel *which = plan_kernel(self, index);
  const op *root = kernel_root(self, which);
  if (root->kind != OP_PACK || root->num_inputs != 1 || format_is_grouped(root->data->format))
    return false;
  for (guint i = 0; i < which->ops->len; i++) {
    const op *each = plan_op(self, int_at(which->ops, i));
    if (each->data) continue;
    bool reads_floats = !kernel_computes(index, each) || each->kind == OP_VIEW;
    if (reads_floats ? root->data->format->sub_x == 1
                     : op_is(each, STAGE_SAMPLE) && !reads_a_small_window(self, each))
      return false;
  }
  return which->stages <= MOST_PATCHED_STAGES && which->samplers <= (which->upsamples ? 0 : 1);
}

/* A tile has just the block's own pixels, and packing colours as Y'CbCr reads their neighbours too.
 * Shared memory has room for one tile of each set of channels, and not for v210's. */
static bool choose_tiles(plan *self, int index) {
  const kernel *which = plan_kernel(self, index);
  const op *root = kernel_root(self, which);
  const pixel_format *packed = format_packed(root);
  unsigned taken = 0;
  if (op_is(root, STAGE_REDUCE) ||
      (packed &&
       ((root->num_inputs == 1 && packed->family == FAMILY_YUV) || format_is_grouped(packed))))
    return false;
  for (guint i = 0; i < which->ops->len; i++) {
    op *each = plan_op(self, int_at(which->ops, i));
    if (!kernel_computes(index, each) || !op_stage(each) || !op_stage(each)->separable) continue;
    each->tiled = !(taken >> each->channels & 1);
    taken |= 1U << each->channels;
  }
  return taken;
}

/* A stage that stays in place has three taps within a reach of 1. And interpolating chroma costs so
 * much that a tile pays wherever two pixels share a row. */
static bool reads_in_pairs(const plan *self, const kernel *which, const op *separable) {
  double motion[9];
  return reads_only_neighbours(self, separable) && op_stage(separable)->moves &&
         plan_own_motion(self, separable->step, motion) &&
         (!which->upsamples || fabs(motion[4]) <= 0.5);
}

static bool suits_pairs(const plan *self, int index) {
  const kernel *which = plan_kernel(self, index);
  for (guint i = 0; i < which->ops->len; i++) {
    const op *each = plan_op(self, int_at(which->ops, i));
    if (each->tiled && kernel_computes(index, each) && !reads_in_pairs(self, which, each))
      return false;
  }
  return kernel_is_light(which);
}

static void weigh(const plan *self, int index) {
  kernel *which = plan_kernel(self, index);
  for (guint i = 0; i < which->ops->len; i++) {
    const op *each = plan_op(self, int_at(which->ops, i));
    if (!kernel_computes(index, each)) continue;
    which->stages += each->kind == OP_STAGE;
    which->samplers += op_is(each, STAGE_SAMPLE);
    if (each->channels == CHANNELS_RGBA && format_read(self, each) &&
        format_read(self, each)->sub_x > 1)
      which->upsamples = true;
  }
}

/* Each tap would otherwise check that its word is aligned. */
static bool suits_a_fork(const plan *self, const kernel *which) {
  bool reads_words = false;
  for (guint i = 0; i < which->ops->len; i++) {
    const pixel_format *read = format_read(self, plan_op(self, int_at(which->ops, i)));
    reads_words = reads_words || (read && (read->bits > 8 || read->components[3].step));
  }
  return reads_words && kernel_is_light(which) && which->samplers;
}

void plan_tune(plan *self, int index, bool tune) {
  kernel *which = plan_kernel(self, index);
  const op *root = kernel_root(self, which);
  const pixel_format *packed = format_packed(root);
  if (!op_is_generated(root)) return;
  which->cell[0] = packed ? (unsigned)packed->sub_x * (format_is_grouped(packed) ? 3 : 1) : 1;
  which->cell[1] = packed                      ? (unsigned)packed->sub_y
                   : op_is(root, STAGE_REDUCE) ? TFCAP_REDUCE_ROWS_A_THREAD
                                               : 1;
  which->rounds = 1;
  weigh(self, index);
  if (!tune) return;
  if (choose_tiles(self, index)) {
    which->way = suits_pairs(self, index) ? WAY_PAIRS : WAY_TILES;
    which->rounds = TFCAP_TILE_HEIGHT / TFCAP_BLOCK_HEIGHT / which->cell[1];
  } else if (suits_patches(self, index)) {
    which->way = WAY_PATCHES;
    which->cell[0] = TFCAP_PATCH_WIDTH, which->cell[1] = TFCAP_PATCH_HEIGHT;
  } else if (suits_a_fork(self, which)) {
    which->way = WAY_FORKED;
  }
}
