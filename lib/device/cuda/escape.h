/* Finds work that a callback launches on one of CUDA's default streams instead of the captured one.
 * Such work runs once, at once, and is missing from the graph. */
#pragma once

#include "device/device.h"

uint64_t escape_clock(void);
/* Whether a callback that started at this time of that clock, and has just returned, ran long enough to have
 * launched anything. */
bool escape_had_time(uint64_t start);

/* For a callback that has just added nothing to the capture. It is called again, perhaps many times. */
tfcap_status check_for_escape(tfcap_device *device, tfcap_stream stream, tfcap_stream_fn fn,
                              void *data);
