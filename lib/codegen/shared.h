/* Chooses the size of a dispatch's blocks, and gives each tile its place in shared memory. */
#pragma once

#include "codegen/plan.h"

typedef enum {
  FIT_NONE,    /* Even the smallest block needs too much. */
  FIT_CRAMPED, /* Only blocks that are mostly margins fit. */
  FIT_WELL,
} fit;

fit fit_shared_memory(const plan *self, dispatch *which);
