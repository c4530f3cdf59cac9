/* Frames in pixel formats, and their float64 meaning. Layouts come from GStreamer's own tables. */
#pragma once

#include "filter/image.h"

#include <gst/video/video.h>
#include <tfcap/filter.h>

typedef struct {
  tfcap_media media;
  const GstVideoFormatInfo *layout; /* NULL for an array. */
  int bits;                         /* Of the first component. */
  guint8 *data;
  size_t bytes;
  tfcap_plane planes[TFCAP_MAX_PLANES];
} frame;

/* Whether the format is Bayer, or one that this GStreamer has. Tests leave the others out. */
bool has_reference(const char *format);
/* The library's formats that GStreamer has, less those that differ from an earlier one only in their
 * depth, or as planes in their byte order. */
GPtrArray *distinct_formats(void);

/* BT.709 with left siting, in the format's usual range. */
tfcap_media media_of(const char *format, int width, int height);

/* Random bytes, with `padding` more after each row. It lasts until the end of the test. */
frame *frame_new(tfcap_media media, int padding, guint seed);
/* A view of memory in GStreamer's layout. */
frame frame_wrap(tfcap_media media, const GstVideoInfo *info, void *data);

int frame_bits(const frame *self, int component);
int frame_code(const frame *self, int component, int x, int y);

/* A component's code values, as the first value of each pixel. */
image *frame_component(const frame *self, int component);
/* Decodes the frame to R'G'B'A. */
image *frame_decode(const frame *self);
/* The component of a frame like `self` that holds `picture`, not yet rounded. */
image *frame_encode(const frame *self, const image *picture, int component);
/* A component's code values, moved to the chroma grid and bit depth of `to`. */
image *frame_regrid(const frame *from, const image *codes, const frame *to, int component);

/* Checks that each code value is at most `tolerance` from the exact one. Rounding alone accounts
 * for 0.5. */
void assert_component(const frame *actual, int component, const image *expected, double tolerance);
void assert_picture(const frame *actual, const image *expected, double tolerance);

tfcap_frame frame_pair(const frame *in, const frame *out);
tfcap_status try_filter(tfcap_device *device, const char *text, tfcap_filter_config config,
                        tfcap_filter **out);
/* Copies the plane to memory of this kind, which lasts until the end of the test. */
void move_plane(tfcap_device *device, tfcap_plane *plane, tfcap_memory kind);
/* Makes a filter with one frame in flight, whose kernels are tuned or plain on either device. */
tfcap_filter *filter_between(tfcap_device *device, const char *text, tfcap_media from,
                             tfcap_media to, bool tuned);
void run_frame(tfcap_filter *filter, const tfcap_frame *pair);
/* Runs one frame. `out` may leave its format and size open. */
frame *run_graph(tfcap_device *device, const char *text, const frame *in, tfcap_media out,
                 tfcap_filter_config config);
tfcap_filter_stats stats_of(tfcap_filter *filter);

/* Stage code in the loose style that people first type, which both compilers have to accept. Its
 * parts add up to the grey 0.5. */
#define EVERYDAY_STAGE                                                                        \
  "// A licence.\n//!tfcap 1\n//!stage mine\n#include <math.h>\n#include <stdint.h>\n#ifdef " \
  "ABSENT\n"                                                                                  \
  "#include <absent.h>\n#endif\n#define ONE 1\nfloat half(uint8_t n) { return n / 2.0f; }\n"  \
  "Color mine(Color c, Place, Params) { return clamp(-c, 0, 1) * 0 + half(ONE); }"
#define EVERYDAY_MATH                                                                              \
  "pixel{ int ONE = 1; c.r = min(max(pow(c.r, 1.0), 0), ONE) + 0 * (sin(x) + sqrt(x * x) + "       \
  "floor(x / 8) + "                                                                                \
  "atan2(x, y) + fmod(c.r, 0.1) + pow(c.g, 2) + lerp(c.r, c.g, 0.5) + min(time, 1) + max(x, y)); " \
  "}"

#define DEFAULTS ((tfcap_filter_config){0})
