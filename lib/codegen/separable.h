/* The sizes of a filter with tables of weights. kernel/filter.cuh is its code. */
#pragma once

#include "codegen/kernel/layout.h"
#include "codegen/plan.h"

/* Decides where the result of the member's first step may lie. */
void plan_filter(const plan *self, member *filter);

/* The columns of its input that so many columns of its result need at once. */
int filter_columns(const member *filter, int width);

/* The pixels that one block makes of a member, which may be on another grid than the stored op. */
extent block_extent(const plan *self, const dispatch *which, const member *of);

typedef struct {
  FilterLayout layout;   /* Without its addresses. */
  size_t table_bytes[2]; /* Across and down. */
  size_t between_bytes;  /* 0 unless it runs apart. */
  unsigned down_grid[2]; /* Of the first step's kernel, or zeros. */
} filter_sizes;

/* For the frame or one field. The table's room is the same for each. */
filter_sizes size_filter(const plan *self, const dispatch *which, const member *filter, field part);
