/* The header of a .npy file. */
#pragma once

#include "files/array.h"

#define NPY_SIGNATURE "\x93NUMPY"

enum { NPY_MAX_HEADER_BYTES = 16384 };

typedef struct {
  array_file array; /* Without its data. */
  size_t number_bytes;
  bool is_bool, is_complex, swapped, fortran_order;
  size_t data_offset, data_bytes;
} npy_header;

/* `start` is the first NPY_MAX_HEADER_BYTES or more of a file of `file_bytes`, or all of it. On
 * success, the data lies within the file. */
tfcap_status npy_header_parse(GBytes *start, size_t file_bytes, npy_header *out);
