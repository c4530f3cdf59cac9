/* What a filter with tables reads, as rows of samples. kernel/filter.cuh has the other side. */
#pragma once

#include "codegen/plan.h"

typedef struct {
  bool stored; /* They lie in memory. Otherwise they are computed as they are read. */
  int channels;
  int num_planes; /* 1, or one for each channel. */
  int planes[4];  /* Of a frame: which of its planes those are. */
  int step;       /* Samples from one pixel to the next. */
  int offsets[4]; /* By channel: which of a pixel's samples it is. */
  int sample_bytes;
  unsigned mask; /* The bits of a sample that hold its code. */
} source_rows;

source_rows source_rows_of(const plan *self, const op *filter);
