/* Exif's tag for how a picture has to be turned to stand upright. */
#pragma once

#include "files/array.h"

/* Reads the orientation from Exif data, which starts with a TIFF header. Returns 0 if the tag is
 * absent or damaged. */
int orientation_from_exif(const guint8 *data, size_t bytes);

/* Turns the picture upright, and clears its `orientation`. */
void orientation_apply(array_file *picture);
