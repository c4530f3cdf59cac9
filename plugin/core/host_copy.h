/* The rare work on a picture's pixels that the host does itself. */
#pragma once

#include "format.h"

/* These say whether a reader needs the buffer's crop meta, or its video meta, to find the
 * picture. */
bool needs_crop_meta(GstBuffer *buffer, const Format *format);
bool needs_video_meta(GstBuffer *buffer, const Format *format);

/* Copies the picture from one layout to another. */
bool host_copy_picture(GstBuffer *to, GstBuffer *from, const Format *format, Error *error);
