/* Errors in GStreamer's terms. */
#pragma once

#include <gst/gst.h>
#include <tfcap/device.h>

/* The library's last error. Returns false. */
bool set_library_error(GError **error, tfcap_status status);

/* Pools count a buffer's bytes in 32 bits. */
bool fits_buffer(size_t bytes, GError **error);
