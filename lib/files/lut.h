/* Colour lookup tables, from .cube files of Adobe's and of DaVinci Resolve's kind, and from Hald
 * pictures. */
#pragma once

#include "files/array_file.h"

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

/* Recognizes the format by the file's content. */
tfcap_status lut_load(const char *path, lut_file *out);

/* Overwrites parts of `text` as it parses. */
tfcap_status lut_parse_cube(char *text, const char *origin, lut_file *out);
tfcap_status lut_from_hald(const array_file *picture, lut_file *out);
