/* How much of its input an op reads for each pixel that it makes. */
#pragma once

#include "ir/ir.h"

#include <math.h>

#define UNBOUNDED HUGE_VAL

/* How far one pass of the step reads in its first input, along axis 0 or 1, with its values as they
 * are now. UNBOUNDED if its stage does not say. */
double step_reach(const ir *self, const step *of, int axis);

/* Of a filter, across and down, in pixels of its input. */
typedef struct {
  double ratio[2]; /* From one pixel of the result to the next. */
  double reach[2]; /* From where a pixel comes from to its furthest tap. */
  bool live;       /* The reach can change from frame to frame. */
  bool trusted;    /* All of its stages are built in, so the tests hold them to their reach. */
  bool in_place;   /* None of them moves anything, so away from the edges the weights repeat. */
} footprint;

footprint filter_footprint(const ir *self, const op *filter);

enum { STENCIL_TAPS = 3 };

/* The most taps a side of a filter whose pixels share so few that each had best read its own, or 0.
 * With 2, a pixel is one bilinear read. STENCIL_TAPS are its own place and the two beside it. */
int filter_direct_taps(const ir *self, const op *filter);

/* Whether every pixel of the filter is known to have taps. */
bool filter_is_total(const op *filter);
