/* Reads a 3-D table in the .cube format of Adobe and of DaVinci Resolve. */
#pragma once

#include "base.h"

typedef struct {
  double size;            /* Entries a side. */
  double low[3], high[3]; /* The ends of its domain. */
  GBytes *entries;        /* Four floats each, with red changing fastest. The caller's to unref. */
} cube_file;

tfcap_status cube_load(const char *path, cube_file *out);
/* Writes into `text`. */
tfcap_status cube_parse(char *text, const char *origin, cube_file *out);
