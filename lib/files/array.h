/* An array that has been read from a file. */
#pragma once

#include "base.h"

/* The limit on the size of a file, and on that of a decoded picture. */
enum { MAX_ARRAY_MEBIBYTES = 1024 };

typedef struct {
  const char *type; /* As array_type_find gives it. */
  int rank;         /* At least 1. */
  size_t shape[TFCAP_MAX_RANK];
  GBytes *data;    /* Never empty. In C order and the machine's byte order, aligned for `type`. */
  int orientation; /* A picture's Exif orientation from 1 to 8, or 0 if the file has none. */
} array_file;
