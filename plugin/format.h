/* Fixed caps, as libtfcap and as GStreamer describe them. */
#pragma once

#include <gst/video/video.h>
#include <tfcap/filter.h>

#define CAPS_RAW "video/x-raw"
#define CAPS_BAYER "video/x-bayer"
#define CAPS_TENSORS "other/tensors"

typedef struct {
  tfcap_media media;
  GstVideoInfo info; /* Bayer is laid out as grey. For a tensor only `size` is set. */
  bool is_raw, in_cuda;
} Format;

/* For a tensor, which only the graph can describe, `media` is left empty. */
bool format_from_caps(Format *self, const GstCaps *caps);

/* Every picture that the element takes, at any size: raw video, Bayer, and raw video in CUDA memory. */
GstCaps *format_picture_caps(bool bayer, bool cuda);
bool caps_in_cuda(const GstCaps *caps, guint index);
/* As NNStreamer spells it. */
GstStructure *format_tensor_structure(const tfcap_media *array);
