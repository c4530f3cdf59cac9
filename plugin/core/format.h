/* Fixed caps, as libtfcap and as GStreamer describe them. */
#pragma once

#include "caps_tools.h"
#include "route.h"

#include <gst/video/video.h>

typedef struct {
  tfcap_media media;
  /* Bayer is laid out as grey. An array has only `size`, which is 0 if each buffer has its own, and
   * a width and a height if it is seen as a picture. */
  GstVideoInfo info;
  bool is_raw, in_cuda;
  bool has_overlay;   /* Its buffers may bring subtitles that are yet to be drawn. */
  size_t video_bytes; /* Of an array whose caps are raw video: the size of a frame. */
} Format;

/* A side that a `scale` works out may be rounded to a power of two up to this, to suit downstream. */
enum { MOST_SIDE_MULTIPLE = 16 };

/* Fails for an array that is too small for the frames that its caps promise. */
bool format_check_size(const Format *self, const tfcap_media *made, Error *error);

/* The type in which the program takes its input, or NULL if it takes pictures. */
const char *array_input_type(const tfcap_program *program);

/* Whether a filter that is made for one is right for the other. Either may be NULL. */
bool media_are_equal(const tfcap_media *a, const tfcap_media *b);

bool format_is_bayer(const char *name);

/* Every picture that the element takes, at any size: raw video, Bayer, and raw video in CUDA memory. */
GstCaps *format_picture_caps(bool bayer);

/* The error names the field that is to blame. */
bool format_of_input(Format *self, tfcap_program *program, const GstCaps *caps, Error *error);

/* What the program makes of `in` when it is asked for these caps, of which only the shape of a tensor
 * counts. The last error says why it fails. */
tfcap_status format_ask_output(const Route *route, const Format *in, const GstStructure *caps,
                               tfcap_media *out);

/* An array is described by the program. `described` says that the user has given these caps for
 * it. */
bool format_of_output(Format *self, const Route *route, const Format *in, const GstCaps *caps,
                      bool described, Error *error);

/* Whether the program leaves the buffers as they are. */
bool format_is_kept(const Route *route, const Format *in, const Format *out);

/* Pools count a buffer's bytes in 32 bits. */
bool fits_buffer(size_t bytes, Error *error);
