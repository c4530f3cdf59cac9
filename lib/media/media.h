/* What a frame holds, and how its planes are laid out. */
#pragma once

#include "media/format.h"

/* A tfcap_media that has been checked, with its defaults filled in and its planes measured. */
typedef struct {
  tfcap_media info;
  const pixel_format *format; /* NULL for an array. */
  int num_planes;
  size_t row_bytes[TFCAP_MAX_PLANES], rows[TFCAP_MAX_PLANES];
} media;

tfcap_status media_init(media *self, const tfcap_media *given);

/* The size of all planes together, without padding. */
size_t media_bytes(const media *self);
void media_planes(const media *self, void *data, tfcap_memory memory, tfcap_plane *out);
/* The number of an array's elements, or of a picture's pixels. */
size_t media_count(const media *self);
/* Whether both have the same format and colour coding, so that equal bytes mean equal values. */
bool media_same_coding(const media *a, const media *b);
/* Gives text such as "NV12 640x360" or "float32[2, 3]", with "?" for a dimension of 0. */
char *media_to_text(const media *self);

/* From `first` to just before `end`. */
typedef struct {
  int first, end;
} row_range;

typedef enum { FIELD_TOP, FIELD_BOTTOM, FIELD_NONE } field;

/* How many of a frame's `rows` belong to the field. With FIELD_NONE, all do. */
int field_rows(int rows, field which);
