/* What the parts of lowering share. */
#pragma once

#include "ir/build.h"

typedef enum {
  FORM_DATA,
  FORM_COLORS,
  /* Y'CbCr with chroma at each pixel, which gives the same as R'G'B' under a linear stage. */
  FORM_LUMA,
  FORM_CHROMA,
  /* Chroma on the input's own grid, for a graph whose stages all declare `planes`. */
  FORM_OWN_CHROMA,
  /* Alpha for the three forms above, if the step is made from a frame that has alpha. */
  FORM_ALPHA,
  FORM_GATE,
  FORM_REGIONS,
  FORM_TEXT, /* For `draw`, the table of its rendered text. */
  NUM_FORMS
} form;

typedef struct {
  ir *ir;
  bool rewrites;
  int (*ops)[NUM_FORMS]; /* For each step, the op of each form, or NONE. */
  bool *opaque;          /* For each step with luma, whether its alpha is known to be 1. */
} lowering;

static inline int *forms_of(const lowering *self, const step *of) {
  return self->ops[of - ir_step(self->ir, 0)];
}

static inline bool *opacity_of(const lowering *self, const step *of) {
  return &self->opaque[of - ir_step(self->ir, 0)];
}

/* Gives an op that has the values of op `index` and is stored as a picture. */
int as_picture(ir *self, int index, storage where);
/* Adds an op that reads these channels from the memory of op `data`. */
int add_reader(ir *self, const step *source, int data, channels which);
/* The op that gives a step's colours. */
int as_colors(const lowering *self, const step *source);
