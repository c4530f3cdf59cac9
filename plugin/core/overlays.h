/* The subtitles in a buffer's overlay composition metadata, for the filter to draw. */
#pragma once

#include "format.h"

/* The overlays stay mapped until overlays_close, and the buffer has to live that long. */
typedef struct {
  GArray *list; /* Of tfcap_overlay. */
  GArray *maps;
} Overlays;

bool overlays_open(Overlays *self, GstBuffer *buffer, const Format *format, Error *error);
void overlays_close(Overlays *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Overlays, overlays_close)
