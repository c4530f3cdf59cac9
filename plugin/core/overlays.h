/* The subtitles in a buffer's overlay composition metadata, for the filter to draw. */
#pragma once

#include "format.h"

/* They are mapped as long as this lives, and the buffer has to outlive it. */
typedef struct {
  GArray *list; /* Of tfcap_overlay. */
  GArray *maps;
} Overlays;

bool overlays_open(Overlays *self, GstBuffer *buffer, const Format *format, Error *error);
void overlays_close(Overlays *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Overlays, overlays_close)
