/* Writes a dispatch's source: the files of codegen/kernel, the stages' code, and glue between them.
 *
 * Sizes, matrices and numbers are arguments, and ops are named by their index in the dispatch, so
 * the same source serves every picture size and is found in the cache again. */
#pragma once

#include "codegen/plan.h"

/* Lays out the arguments, and for a generated dispatch fills in its kernels. */
void emit_dispatch(const plan *self, dispatch *which);

/* The source of kernel/NAME.cuh, whose kernel is tfcap_NAME. The caller frees it. */
char *fixed_source(const char *name);
