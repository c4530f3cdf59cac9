/* A colour lookup table that has been read from a file. */
#pragma once

#include "base.h"

typedef struct {
  double low[3], high[3];
} lut_domain;

typedef struct {
  double size; /* Entries a side, or 0 if the file has no such table. */
  lut_domain domain;
} lut_table;

/* A colour goes through the shaper, which is a curve for each channel, and then through the
 * cube. */
typedef struct {
  lut_table cube, shaper;
} lut_tables;

typedef struct {
  lut_tables tables;
  /* Each entry is four floats. The shaper's come first, then the cube's with red changing fastest.
   * The caller unrefs them. */
  GBytes *entries;
} lut_file;
