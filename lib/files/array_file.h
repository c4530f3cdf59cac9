/* Arrays from files: numpy's .npy, PNG and JPEG. */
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

typedef tfcap_status (*array_parser)(GBytes *content, array_file *out);

/* The picture decoder that a file's first bytes call for, or NULL. */
array_parser picture_find_parser(GBytes *start);

/* Recognizes the format by the file's content. On success the caller owns `out->data`; on failure
 * `out` is left as it was, and the message names the file.
 *
 * Pictures are uint8 or uint16, of shape [height, width] if grey, [height, width, 3] if in colour,
 * and [height, width, 4] if they have any transparency. Alpha is straight. Gamma and colour
 * profiles are ignored, and the pixels are in the order in which the file has them. */
tfcap_status array_file_load(const char *path, array_file *out);

/* Parses a .npy file in memory. A scalar has shape [1], bool becomes uint8, and complex numbers add
 * a last dimension of 2. As in numpy, anything after the first array is ignored. On success the
 * caller owns `out->data`. */
tfcap_status npy_parse(GBytes *content, array_file *out);
