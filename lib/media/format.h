/* The tables of pixel formats and array types. */
#pragma once

#include "base.h"

#include <tfcap/filter.h>

typedef enum { FAMILY_RGB, FAMILY_YUV, FAMILY_GRAY } format_family;

typedef struct {
  const char *name;
  format_family family;
  int bits, shift;
  int sub_x, sub_y;
  /* R'G'B' or Y'CbCr, then alpha or padding. In bytes; a step of 0 means that there is none. */
  struct component {
    int plane, offset, step;
  } components[4];
  bool alpha, big_endian;
  int mosaic; /* For Bayer, 1 + the place of red in a 2x2 tile. */
} pixel_format;

const pixel_format *format_find(const char *name);
/* v210, whose offsets and steps count samples. */
bool format_is_grouped(const pixel_format *format);
/* Whether each pixel has a fourth sample that means nothing. */
bool format_has_padding(const pixel_format *format);

/* An array type's name as a string that is never freed, or NULL. */
const char *array_type_find(const char *name, size_t *bytes);
/* NULL past the last. */
const char *array_type_name(size_t index);
/* What kernels call a type that exists. */
const char *array_type_in_code(const char *name);
