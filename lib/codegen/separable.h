/* The sizes of a filter with tables of weights. kernel/filter.cuh is its code. */
#pragma once

#include "codegen/kernel/layout.h"
#include "codegen/plan.h"

/* Decides where the result of the member's first step may lie. */
void plan_filter(const plan *self, member *filter);

/* How many columns of its input the filter needs at once for `width` columns of its result. */
int filter_columns(const member *filter, int width);

/* The pixels that one block makes of a member, which may be on another grid than the stored op. */
extent block_extent(const plan *self, const dispatch *which, const member *of);

typedef struct {
  FilterLayout layout;   /* The addresses are not filled in. */
  size_t table_bytes[2]; /* Across and down. */
  size_t between_bytes;  /* 0 unless the first step is a kernel of its own. */
  unsigned down_grid[2]; /* The grid of the first step's kernel, or zeros. */
} filter_sizes;

/* The sizes for the whole frame or for one field. A table has the same capacity in both cases. */
filter_sizes size_filter(const plan *self, const dispatch *which, const member *filter, field part);
