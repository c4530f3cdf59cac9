/* A buffer's regions of interest and detected objects, as the arrays that `regions` reads. */
#pragma once

#include "format.h"

/* Of tfcap_array, or NULL. */
GArray *regions_of(GstBuffer *buffer, const Format *format, Error *error);

/* Whether the meta holds the objects of GStreamer's analytics library. */
bool is_analytics_meta(const GstMeta *meta);
