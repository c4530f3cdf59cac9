/* A frame's overlays, laid out for the kernel that draws them. */
#pragma once

#include "media/media.h"

/* Checks the frame's overlays, and appends a tfcap_overlay to `out` for each that is visible in
 * `input`. */
tfcap_status overlays_list(const tfcap_frame *frame, const media *input, GArray *out);

/* Whether two such lists are known to have the same pixels in the same places. */
bool overlays_equal(const GArray *a, const GArray *b);

size_t overlays_bytes(const GArray *list);
/* Writes an OverlayLayout for each overlay, and then their pixels. That takes overlays_bytes. */
void overlays_write(const GArray *list, void *out);
