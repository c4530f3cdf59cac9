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
  /* Goes with each of those three if a frame with alpha is among what the step is made from. */
  FORM_ALPHA,
  FORM_GATE,
  FORM_REGIONS,
  FORM_TEXT, /* Of `draw`: the table of its rendered text. */
  NUM_FORMS
} form;

typedef struct {
  ir *ir;
  bool rewrites;
  int (*ops)[NUM_FORMS]; /* By step, with NONE for a form that it lacks. */
  bool *opaque;          /* By step, for those with luma: its alpha is known to be 1. */
} lowering;

static inline int *forms_of(const lowering *self, const step *of) {
  return self->ops[of - ir_step(self->ir, 0)];
}

static inline bool *opacity_of(const lowering *self, const step *of) {
  return &self->opaque[of - ir_step(self->ir, 0)];
}

/* An op that is in memory as a picture, with the values of op `index`. */
int as_picture(ir *self, int index, storage where);
/* Adds an op that reads these channels from the memory of op `data`. */
int add_reader(ir *self, const step *source, int data, channels which);
/* The op that gives a step's colours. */
int as_colors(const lowering *self, const step *source);
