/* Gives each stored op its layout and its memory. */
#pragma once

#include "codegen/plan.h"

/* Decides which pictures are opaque, and which are interleaved. */
void plan_choose_layouts(plan *self);

/* A scratch buffer is used again only by a dispatch that all of its readers come before through the
 * graph's own edges, so that it is safe under every optimizer. */
void plan_assign_buffers(plan *self);

/* Brings the sizes of the scratch buffers up to date, after an array or a filter has grown. */
void plan_size_scratch(plan *self);

/* The number of floats in one row of a stored picture. */
size_t picture_row_floats(const plan *self, const op *stored);

/* Counts one arena for the buffers outside batches, and one for each item of the largest batch. */
int plan_count_arenas(const plan *self);
