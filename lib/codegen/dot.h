/* A Graphviz picture of the stages, in a box for each kernel. */
#pragma once

#include "codegen/plan.h"

/* To be freed. */
/* `dispatch_ns` has the time that each took, or is NULL. */
char *plan_dot(const plan *self, const uint64_t *dispatch_ns);

/* The names of the ops that it computes, on one line. */
char *dispatch_to_text(const plan *self, const dispatch *which);
