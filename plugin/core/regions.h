/* A buffer's regions of interest and detected objects, as `regions` and `boxes` read them. */
#pragma once

#include "format.h"

typedef struct {
  /* These fields are the six numbers of an array named TFCAP_REGIONS. No two regions of a buffer
   * share an id. */
  float x, y, width, height, score, id;
  GQuark label;
  bool is_object; /* `id` is that of a detected object in the buffer's analytics meta. */
} Region;

/* Returns an array of Region, or NULL after an error. */
GArray *regions_of(GstBuffer *buffer, const Format *format, Error *error);

/* Returns NULL if no region has this id. `regions` may be NULL. */
const Region *regions_find(const GArray *regions, int64_t id);

/* Returns an array of tfcap_array, whose entries point into `regions`. */
GArray *regions_as_arrays(const GArray *regions);

/* Whether the meta holds the objects of GStreamer's analytics library. */
bool is_analytics_meta(const GstMeta *meta);
