/* The tables of pixel formats and array types. */
#pragma once

#include "base.h"

#include <tfcap/filter.h>

typedef enum { FAMILY_RGB, FAMILY_YUV, FAMILY_GRAY } format_family;

/* How samples lie in a row. Kernels are given these numbers, so samples.cuh has the same order. */
typedef enum {
  PACKING_BYTES,  /* A sample has one or two bytes. Offsets and steps count bytes. */
  PACKING_GROUPS, /* As in v210: three to a 32-bit word. Offsets and steps count samples. */
  PACKING_FIELDS, /* A pixel is one word. Offsets count its bits, and steps its 2 or 4 bytes. */
} format_packing;

typedef struct {
  const char *name;
  unsigned cuda_since; /* N if GStreamer's CUDA memory has the format from 1.N on, else 0. */
  format_family family;
  int bits, shift;  /* A sample's depth, and the unused bits below it: 10 and 6 in P010_10LE. */
  int sub_x, sub_y; /* The pixels across and down that share a chroma sample. */
  /* R'G'B' or Y'CbCr, then alpha or padding. A component with a step of 0 is absent. */
  struct component {
    int plane, offset, step;
    int bits; /* 0 means the format's `bits`. */
  } components[4];
  bool alpha, big_endian;
  format_packing packing;
  int mosaic; /* For Bayer, 1 + the place of red in a 2x2 tile. */
} pixel_format;

const pixel_format *format_find(const char *name);
bool format_is_grouped(const pixel_format *format);
/* The fewest pixels side by side that share no sample or byte with others. */
int format_group_width(const pixel_format *format);
int format_component_bits(const pixel_format *format, int component);
/* How many rows of the picture share one row of the plane. */
int format_plane_sub_y(const pixel_format *format, int plane);
/* Whether each pixel has a fourth sample that means nothing. */
bool format_has_padding(const pixel_format *format);

/* Looks up an array type, and gives the size of its elements. Returns its name as a string that is
 * never freed, or NULL if there is no such type. */
const char *array_type_find(const char *name, size_t *bytes);
/* Lists the array types. Returns NULL for an index past the last. */
const char *array_type_name(size_t index);
/* The name that kernel code uses for an array type. The type has to exist. */
const char *array_type_in_code(const char *name);
