/* How much of its input an op reads for each pixel that it makes. */
#pragma once

#include "ir/ir.h"

#include <math.h>

#define UNBOUNDED HUGE_VAL

/* How far one pass of the step reads in its first input, along axis 0 or 1, with its values as they
 * are now. UNBOUNDED if its stage does not say. */
double step_reach(const ir *self, const step *of, int axis);

/* What a filter reads, across and down, in pixels of its input. */
typedef struct {
  double ratio[2]; /* The distance from one pixel of the result to the next. */
  double reach[2]; /* The distance from a pixel's place to its furthest tap. */
  bool live;       /* The reach can change from frame to frame. */
  bool trusted;    /* All stages are built in, so the tests check their reach. */
  bool in_place;   /* No stage moves pixels, so the weights repeat away from the edges. */
} footprint;

footprint filter_footprint(const ir *self, const op *filter);

enum { STENCIL_TAPS = 3 };

/* If a filter's pixels share so few taps that each had best read its own, this returns the most
 * taps along one axis, and otherwise 0. With 2, a pixel is one bilinear read. With STENCIL_TAPS, it
 * reads its own place and the two beside it. */
int filter_direct_taps(const ir *self, const op *filter);

/* Whether every pixel of the filter is known to have taps. */
bool filter_is_total(const op *filter);
