/* Checks and measures a frame's planes, by their addresses, strides and sizes. */
#pragma once

#include "media/media.h"

typedef struct {
  size_t bytes; /* From the plane's first sample to its last. */
  /* The plane is interlaced chroma with only the rows of a progressive frame, as in GStreamer's
   * CUDA memory, so the bottom field's last row is missing. `bytes` leaves that row out. */
  bool lacks_row;
} plane_extent;

/* Measures each plane, and fails unless the planes can hold the media. */
tfcap_status planes_measure(const media *described, const tfcap_plane *planes,
                            plane_extent out[TFCAP_MAX_PLANES]);

/* Whether the two frames may share a byte. */
bool planes_overlap(const media *a, const tfcap_plane *a_planes, const media *b,
                    const tfcap_plane *b_planes);

/* Whether an array starts where kernels can use words and vectors on it. For a picture, the answer
 * is always yes. */
bool planes_are_aligned(const media *described, const tfcap_plane *planes);
