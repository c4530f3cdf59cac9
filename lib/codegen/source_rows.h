/* What a filter with tables reads, as rows of samples. kernel/filter.cuh has the device code that
 * reads them. */
#pragma once

#include "codegen/plan.h"

typedef enum {
  ROWS_COMPUTED, /* Each pixel is computed by itself as it is read. */
  ROWS_STORED,   /* They lie in memory as they are needed. */
  ROWS_UNPACKED, /* They are a frame's components, each at full size and weighed by alpha. */
} rows_kind;

typedef struct {
  rows_kind kind;
  int channels;
  int num_planes; /* 1, or one for each channel. */
  int planes[4];  /* For a frame, the indices of those planes in it. */
  int step;       /* Samples from one pixel to the next. */
  int offsets[4]; /* For each channel, its index among a pixel's samples. */
  int sample_bytes;
  unsigned mask; /* The bits of a sample that hold its code. */
} source_rows;

source_rows source_rows_of(const plan *self, const op *filter);
