/* A Graphviz picture of the stages, in a box for each kernel. */
#pragma once

#include "codegen/plan.h"

/* To be freed. */
char *plan_dot(const plan *self);

/* The names of the ops that it computes, on one line. */
char *dispatch_to_text(const plan *self, const dispatch *which);
