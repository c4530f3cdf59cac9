/* Reads the arrays that a tfcap_frame brings. */
#pragma once

#include "media/media.h"

tfcap_status frame_read_array(const tfcap_frame *frame, size_t index, tfcap_array *out,
                              media *layout);
/* Fails, and says what the array is and what it has to be. */
tfcap_status refuse_array(const tfcap_array *given, const media *layout, const char *expected);
