/* A Graphviz picture of the stages, in a box for each kernel. */
#pragma once

#include "codegen/plan.h"

/* Both functions return text that the caller frees. */

/* `dispatch_ns` has the time that each dispatch took, or is NULL. */
char *plan_dot(const plan *self, const uint64_t *dispatch_ns);

/* The names of the ops that the dispatch computes, on one line. */
char *dispatch_to_text(const plan *self, const dispatch *which);
