/* What a frame holds, and how its planes are laid out. */
#pragma once

#include "media/format.h"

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
