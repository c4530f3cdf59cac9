/* Chooses the size of a dispatch's blocks, and gives each tile its place in shared memory. */
#pragma once

#include "codegen/plan.h"

/* False if even the smallest block needs too much. */
bool fit_shared_memory(const plan *self, dispatch *which);
