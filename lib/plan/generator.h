/* What generate.c and glue.c share while they write one kernel. An op goes by its place in it. */
#pragma once

#include "plan/plan.h"

#define GLUE "#line 1 \"tfcap/glue\"\n"

typedef struct {
  const plan *plan;
  int index;
  kernel *kernel;
  GString *out;
} generator;

static inline const op *op_at(const generator *self, guint place) {
  return plan_op(self->plan, int_at(self->kernel->ops, place));
}

static inline guint place_of(const generator *self, int index) {
  guint place = 0;
  while (int_at(self->kernel->ops, place) != index) place++;
  return place;
}

static inline const stage *computed_stage(const generator *self, guint place) {
  const op *found = op_at(self, place);
  return kernel_computes(self->index, found) ? op_stage(found) : NULL;
}

static inline bool is_tiled(const generator *self, guint place) {
  return computed_stage(self, place) && op_at(self, place)->tiled;
}

/* Glue that does not fit a stage's code is reported at the top of the stage's own file. */
void append_origin(const generator *self, const stage *def);
void append_code(const generator *self, guint place);

/* The op's function, after the code of its stage. */
void append_op(const generator *self, guint place);
/* The kernel itself, after its ops. */
void append_body(const generator *self);
