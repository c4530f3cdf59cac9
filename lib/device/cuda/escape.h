/* Finds work that a callback launches on one of CUDA's default streams instead of the captured one.
 * Such work runs once, at once, and is missing from the graph. */
#pragma once

#include "device/device.h"

uint64_t escape_clock(void);
/* Whether a callback that has just returned ran long enough to launch anything. `start` is what
 * escape_clock gave before the call. */
bool escape_had_time(uint64_t start);

/* Checks a callback that has just added nothing to the capture, and fails if it launches on a
 * default stream. This calls the callback again, perhaps many times. */
tfcap_status check_for_escape(tfcap_device *device, tfcap_stream stream, tfcap_stream_fn fn,
                              void *data);
