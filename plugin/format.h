/* Fixed caps, as libtfcap and as GStreamer describe them. */
#pragma once

#include <gst/video/video.h>
#include <tfcap/filter.h>

#define CAPS_RAW "video/x-raw"
#define CAPS_BAYER "video/x-bayer"
#define CAPS_TENSORS "other/tensors"

typedef struct {
  tfcap_media media;
  GstVideoInfo
      info; /* Bayer is laid out as grey. An array has only `size`: 0 if each buffer has its own. */
  bool is_raw, in_cuda;
} Format;

bool is_pixel_format(const char *name);

bool format_of_input(Format *self, tfcap_program *program, const GstCaps *caps, GError **error);
/* An array is described by the program, whatever its caps say. */
bool format_of_output(Format *self, tfcap_program *program, const Format *in, const GstCaps *caps,
                      GError **error);

/* Whether the program leaves the buffers as they are. */
bool format_is_kept(tfcap_program *program, const Format *in, const Format *out);

/* Whether the program has no stage of the user's, and so only converts and scales. */
static inline bool program_is_empty(const tfcap_program *program) {
  return !tfcap_program_label(program, 0);
}

/* Every picture that the element takes, at any size: raw video, Bayer, and raw video in CUDA memory. */
GstCaps *format_picture_caps(bool bayer);
bool caps_are_pictures(const GstStructure *caps);
bool caps_in_cuda(const GstCaps *caps, guint index);
void copy_field(GstStructure *to, const GstStructure *from, const char *name);
