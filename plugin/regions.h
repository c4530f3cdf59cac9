/* A buffer's regions of interest and detected objects, as the arrays that `regions` reads. */
#pragma once

#include "format.h"

bool regions_are_used(const tfcap_program *program);

/* Of tfcap_array, or NULL. */
GArray *regions_of(GstBuffer *buffer, const Format *format, GError **error);

/* Whether the meta holds the objects of GStreamer's analytics library. */
bool is_analytics_meta(const GstMeta *meta);
