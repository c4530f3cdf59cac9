/* Names and features of caps, and what sets two caps apart. */
#pragma once

#include <gst/gst.h>
#include <stdbool.h>

#define CAPS_RAW "video/x-raw"
#define CAPS_BAYER "video/x-bayer"
#define CAPS_AUDIO "audio/x-raw"
#define CAPS_BYTES "application/octet-stream"
#define FEATURE_CUDA "memory:CUDAMemory"
#define FEATURE_OVERLAY "meta:GstVideoOverlayComposition"
#define FEATURE_FIELDS "format:Interlaced" /* Each buffer is one field. */

bool caps_are_pictures(const GstStructure *caps);
bool caps_have_feature(const GstCaps *caps, guint index, const char *feature);
bool field_is(const GstStructure *caps, const char *name, const char *value);
void copy_field(GstStructure *to, const GstStructure *from, const char *name);

/* The part of `caps` that has the feature, or the part that lacks it. */
GstCaps *caps_by_feature(const GstCaps *caps, const char *feature, bool with);

/* Copies the caps without the features for overlays and single fields. */
GstCaps *caps_plain(const GstCaps *caps);
/* The raw video among `caps`, with the overlay feature in each of its spellings. */
GstCaps *caps_with_overlay(const GstCaps *caps);

/* What the first structure of `theirs` has that none of `ours` takes, such as "format=A420".
 * NULL if no single media type, feature or field is to blame. */
char *caps_find_conflict(const GstCaps *theirs, const GstCaps *ours);
