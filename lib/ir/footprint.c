#include "ir/footprint.h"

#include "ir/expressions.h"
#include "ir/transform.h"

/* The reach that a separable stage gets room for if it declares none. */
enum { ASSUMED_REACH = 24 };

double step_reach(const ir *self, const step *of, int axis) {
  const term *declared = step_stage(of)->reach[axis];
  double reach = 0;
  if (!declared || step_evaluate(self, of, declared, &reach) != TFCAP_OK || !(reach >= 0))
    return UNBOUNDED;
  return reach;
}

static footprint factor_footprint(const ir *self, const factor *each) {
  footprint own = {.trusted = true, .in_place = true};
  if (factor_regrids(each)) {
    for (int axis = 0; axis < 2; axis++) {
      own.ratio[axis] = (double)each->to.sub[axis] / each->from.sub[axis];
      own.reach[axis] = MAX(own.ratio[axis] / 2, 1);
    }
    return own;
  }
  const value_type *in = input_type(self, each->step, 0), *out = &each->step->type;
  double transform[9];
  const bool known = step_transform(self, each->step, transform);
  for (int axis = 0; axis < 2; axis++) {
    const double zoom = known ? fabs(transform[axis ? 4 : 0]) : 0;
    const double reach = step_reach(self, each->step, axis);
    own.ratio[axis] = isnormal(zoom) ? MIN(1 / zoom, TFCAP_MAX_SIDE)
                      : axis         ? (double)in->height / out->height
                                     : (double)in->width / out->width;
    own.reach[axis] = reach == UNBOUNDED ? ASSUMED_REACH : MIN(reach, TFCAP_MAX_SIDE);
  }
  own.live = step_stage(each->step)->reach_is_live;
  own.trusted = step_stage(each->step)->builtin;
  own.in_place = own.trusted && !step_stage(each->step)->moves;
  return own;
}

footprint filter_footprint(const ir *self, const op *filter) {
  footprint all = {{1, 1}, .trusted = true, .in_place = true};
  for (int i = 0; i < filter->num_factors; i++) {
    const footprint own = factor_footprint(self, &filter->factors[i]);
    for (int axis = 0; axis < 2; axis++) {
      all.reach[axis] += own.reach[axis] * all.ratio[axis];
      all.ratio[axis] *= own.ratio[axis];
    }
    all.live = all.live || own.live;
    all.trusted = all.trusted && own.trusted;
    all.in_place = all.in_place && own.in_place;
  }
  return all;
}

/* Whether the filter reads chroma straight from a frame, and takes it to the pixels' grid and back. */
static bool is_round_trip(const ir *self, const op *filter, const footprint *span) {
  const op *input = ir_op(self, filter->inputs->op);
  return input->kind == OP_UNPACK && input->storage == STORAGE_INLINE && filter->num_factors == 2 &&
         factor_regrids(&filter->factors[0]) && factor_regrids(&filter->factors[1]) &&
         span->ratio[0] == 1 && span->ratio[1] == 1;
}

int filter_direct_taps(const ir *self, const op *filter) {
  enum { MOST_TAPS = 8 };
  const footprint own = filter_footprint(self, filter);
  if (own.live || filter_combiner(filter) != COMBINE_MEAN) return 0;
  if (is_round_trip(self, filter, &own)) return STENCIL_TAPS;
  const factor *first = filter->factors;
  /* A stage that stays in place has three taps within a reach of 1. */
  bool pair = filter->num_factors == 1 && !factor_regrids(first) && step_stage(first->step)->moves;
  bool sparse = true;
  for (int axis = 0; axis < 2; axis++) {
    const double taps = 2 * own.reach[axis], ratio = own.ratio[axis];
    pair = pair && taps <= 2 && (ratio == 1 || ratio >= 2);
    sparse = sparse && taps <= MIN(1.34 * ratio, MOST_TAPS) && ratio > 2;
  }
  const int most = 2 * (int)ceil(MAX(own.reach[0], own.reach[1]));
  return pair ? 2 : sparse ? MAX(most, 4) : 0;
}

bool filter_is_total(const op *filter) {
  for (int i = 0; i < filter->num_factors; i++) {
    const factor *each = &filter->factors[i];
    if (!factor_regrids(each) && !each->step->linear) return false;
  }
  return true;
}
