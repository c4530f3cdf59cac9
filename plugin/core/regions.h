/* A buffer's regions of interest and detected objects, as `regions` and `boxes` read them. */
#pragma once

#include "format.h"

typedef struct {
  /* Together, the six numbers of an array named TFCAP_REGIONS. No two regions of a buffer share an id. */
  float x, y, width, height, score, id;
  GQuark label;
  bool is_object; /* `id` is that of a detected object in the buffer's analytics meta. */
} Region;

/* Of Region, or NULL. */
GArray *regions_of(GstBuffer *buffer, const Format *format, Error *error);

/* NULL if there is none with this id. `regions` may be NULL. */
const Region *regions_find(const GArray *regions, int64_t id);

/* Of tfcap_array. They point into `regions`. */
GArray *regions_as_arrays(const GArray *regions);

/* Whether the meta holds the objects of GStreamer's analytics library. */
bool is_analytics_meta(const GstMeta *meta);
