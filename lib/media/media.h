/* Pixel formats, array types and colorimetry. */
#pragma once

#include "base.h"
#include "codegen/kernel/layout.h"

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
  bool alpha;
  int mosaic; /* For Bayer, 1 + the place of red in a 2x2 tile. */
} pixel_format;

const pixel_format *format_find(const char *name);
/* v210, whose offsets and steps count samples. */
bool format_is_grouped(const pixel_format *format);
/* The format as an instance of the template in samples.cuh. */
void format_append_type(GString *out, const pixel_format *format, tfcap_color_range range);

/* An array type's name as a string that is never freed, or NULL. */
const char *array_type_find(const char *name, size_t *bytes);
/* NULL past the last. */
const char *array_type_name(size_t index);
/* What kernels call a type that exists. */
const char *array_type_in_code(const char *name);

/* Checked media, with its defaults filled in. */
typedef struct {
  tfcap_media info;
  const pixel_format *format; /* NULL for an array. */
  int num_planes;
  size_t row_bytes[TFCAP_MAX_PLANES], rows[TFCAP_MAX_PLANES];
} media;

tfcap_status media_init(media *self, const tfcap_media *given);

/* Without padding. */
size_t media_bytes(const media *self);
void media_planes(const media *self, void *data, tfcap_memory memory, tfcap_plane *out);
/* Of an array's elements, or a picture's pixels. */
size_t media_count(const media *self);
/* Whether the same bytes mean the same in both. */
bool media_same_coding(const media *a, const media *b);
/* Such as "NV12 640x360" or "float32[2, 3]", with "?" for a 0. */
char *media_to_text(const media *self);

/* From `first` to just before `end`. */
typedef struct {
  int first, end;
} row_range;

typedef enum { FIELD_TOP, FIELD_BOTTOM, FIELD_NONE } field;

/* The rows that `which` has of a frame's. */
int field_rows(int rows, field which);

/* Fills in all but the planes and strides. `on_planes` leaves Y'CbCr as it is, scaled to 0..1 and
 * -0.5..0.5; otherwise the matrix leads to R'G'B', or for an output from it. */
void media_describe(const media *self, field which, bool output, bool on_planes,
                    SurfaceLayout *out);

/* R'G'B' to that scaled Y'CbCr, in place. */
void media_rgb_to_yuv(const media *self, double color[3]);
