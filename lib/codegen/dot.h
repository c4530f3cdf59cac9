/* A Graphviz picture of the stages, in a box for each kernel. */
#pragma once

#include "codegen/plan.h"

/* To be freed. */
char *plan_dot(const plan *self);
