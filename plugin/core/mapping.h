/* A buffer, mapped and described as planes. */
#pragma once

#include "format.h"
#include "target.h"

typedef struct {
  GstBuffer *buffer;  /* Borrowed. NULL when nothing is mapped. */
  GstVideoMeta *meta; /* Set when each plane was mapped through it. */
  bool on_device;
  guint count;
  GstMapInfo maps[GST_VIDEO_MAX_PLANES];
  void *upright[GST_VIDEO_MAX_PLANES]; /* Copies of the planes that have negative strides. */
} Mapping;

/* Maps the buffer, and leaves it to the filter to check that the planes are large enough. Without a
 * `target`, any memory is mapped on the host. */
bool mapping_open(Mapping *self, GstBuffer *buffer, GstMapFlags flags, const Format *format,
                  const Target *target, tfcap_plane *planes, Error *error);
/* Call this even if mapping_open has failed. */
void mapping_close(Mapping *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Mapping, mapping_close)

/* The buffer's crop meta, if it picks the picture of the caps out of a larger one. */
const GstVideoCropMeta *mapping_crop(GstBuffer *buffer, const Format *format);
/* Where the cropped picture starts. The buffer's other metas count from the corner of the larger
 * picture. */
void mapping_origin(GstBuffer *buffer, const Format *format, int origin[2]);
