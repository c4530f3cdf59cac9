/* What a filter with tables reads, as rows of samples. kernel/filter.cuh has the device code that
 * reads them. */
#pragma once

#include "codegen/plan.h"

typedef struct {
  bool stored; /* The rows lie in memory, and are not computed as they are read. */
  int channels;
  int num_planes; /* 1, or one for each channel. */
  int planes[4];  /* For a frame, the indices of those planes in it. */
  int step;       /* Samples from one pixel to the next. */
  int offsets[4]; /* For each channel, its index among a pixel's samples. */
  int sample_bytes;
  unsigned mask; /* The bits of a sample that hold its code. */
} source_rows;

source_rows source_rows_of(const plan *self, const op *filter);
