/* Colorimetry and HDR metadata, between caps and the library's media. */
#pragma once

#include <gst/video/video.h>
#include <stdbool.h>
#include <tfcap/filter.h>

/* The fields that hold HDR metadata, as a list for an initializer. */
#define HDR_FIELDS "mastering-display-info", "content-light-level"

/* Fills in `media` from the caps, and corrects `info`, which was read from them. An output's transfer
 * function and primaries stay open unless the caps state them. */
void colorimetry_read(const GstStructure *caps, bool is_output, GstVideoInfo *info,
                      tfcap_media *media);

/* Changes the input's colorimetry into that of the graph's result. */
void colorimetry_follow(GstVideoColorimetry *color, const tfcap_media *in, const tfcap_media *made);
/* Whether colorimetry_follow would change nothing. */
bool colorimetry_is_kept(const tfcap_media *in, const tfcap_media *made);

/* Gives the fixed caps `out` the input's HDR metadata if it is still true of the output, and
 * otherwise removes it from them. */
void colorimetry_carry_hdr(const GstStructure *input, const tfcap_media *in,
                           const tfcap_media *made, GstStructure *out);
