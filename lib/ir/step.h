/* A node of the program, with what the input decides. */
#pragma once

#include "lang/foreign.h"
#include "lang/program.h"
#include "media/type.h"

typedef struct {
  const node *node;
  value *values; /* A copy, so that it holds still while a frame is set up. */
  double *lets;
  int result; /* Its own index; for a skipped stage, that of the step whose picture it passes on. */
  value_type type;
  bool linear;       /* With these values, its function only takes a weighted mean. */
  bool weighs_alpha; /* Its input may have alpha, and its means go by that. */
  media *taken;      /* Of foreign code, by input: how it gets a picture. Zeros for an array. */
  media *prepared;   /* By prelude of its stage: the array that it makes. */
  bool loops_alpha;  /* The result that it reads from the frame before may be transparent. */
} step;

/* NULL for an input. */
static inline const stage *step_stage(const step *self) { return self->node->stage; }
