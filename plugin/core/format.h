/* Fixed caps, as libtfcap and as GStreamer describe them. */
#pragma once

#include "caps_tools.h"
#include "route.h"

#include <gst/video/video.h>

typedef struct {
  tfcap_media media;
  /* Bayer video is laid out as grey. An array has only `size`, which is 0 if each buffer has its
   * own, and a width and a height if it is seen as a picture. */
  GstVideoInfo info;
  bool is_raw, in_cuda;
  bool has_overlay;   /* Its buffers may bring subtitles that are yet to be drawn. */
  size_t video_bytes; /* The size of a frame, for an array whose caps are raw video. */
} Format;

/* A side that a `scale` works out may be rounded to a multiple of a power of two up to this, to
 * suit downstream. */
enum { MOST_SIDE_MULTIPLE = 16 };

/* Fails for an array that is too small for the frames that its caps promise. */
bool format_check_size(const Format *self, const tfcap_media *made, Error *error);

/* The type in which the program takes its input, or NULL if it takes pictures. */
const char *array_input_type(const tfcap_program *program);

/* Whether a filter that is made for `a` is also right for `b`. Either may be NULL. */
bool media_are_equal(const tfcap_media *a, const tfcap_media *b);

bool format_is_bayer(const char *name);

/* Every picture that the element takes, at any size: raw video, Bayer, and raw video in CUDA memory. */
GstCaps *format_picture_caps(bool bayer);

/* Reads the input's fixed caps. An error names the field that is to blame. */
bool format_of_input(Format *self, tfcap_program *program, const GstCaps *caps, Error *error);

/* Asks what the program makes of `in` when downstream wants `caps`, which may be NULL. Only a
 * tensor's shape is read from them. After a failure, tfcap_last_error gives the reason. */
tfcap_status format_ask_output(const Route *route, const Format *in, const GstStructure *caps,
                               tfcap_media *out);

/* Reads an output's fixed caps. An array gets its type and shape from the program instead.
 * `described` says that the user has given these caps for the array. */
bool format_of_output(Format *self, const Route *route, const Format *in, const GstCaps *caps,
                      bool described, Error *error);

/* Whether the program leaves the buffers as they are. */
bool format_is_kept(const Route *route, const Format *in, const Format *out);

/* Pools count a buffer's bytes in 32 bits. */
bool fits_buffer(size_t bytes, Error *error);
