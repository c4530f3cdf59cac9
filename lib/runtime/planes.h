/* What a frame's planes hold, by their addresses, strides and sizes. */
#pragma once

#include "media/media.h"

typedef struct {
  size_t bytes; /* From its first sample to its last. */
  /* It is interlaced chroma with only the rows of a progressive frame, as in GStreamer's CUDA memory,
   * so the bottom field's last row is missing. `bytes` leaves that row out. */
  bool lacks_row;
} plane_extent;

/* Fails unless the planes can hold the media. */
tfcap_status planes_measure(const media *described, const tfcap_plane *planes,
                            plane_extent out[TFCAP_MAX_PLANES]);

/* Whether the two frames may share a byte. */
bool planes_overlap(const media *a, const tfcap_plane *a_planes, const media *b,
                    const tfcap_plane *b_planes);

/* Whether an array starts where kernels can use words and vectors on it. Any picture does. */
bool planes_are_aligned(const media *described, const tfcap_plane *planes);
