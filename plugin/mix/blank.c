#include "blank.h"

#include "core/pinned.h"

/* One row in the format that GStreamer packs from: alpha and three channels, of 8 or 16 bits. Some
 * packers read a few pixels past the width. */
static void *black_row(const GstVideoInfo *info) {
  enum { SPARE_PIXELS = 16 };
  const GstVideoFormatInfo *unpacked = gst_video_format_get_info(info->finfo->unpack_format);
  const gsize samples = 4 * ((gsize)info->width + SPARE_PIXELS);
  guint16 *row = g_new0(guint16, samples);
  int black[GST_VIDEO_MAX_COMPONENTS], scale[GST_VIDEO_MAX_COMPONENTS];
  gst_video_color_range_offsets(info->colorimetry.range, unpacked, black, scale);
  for (gsize i = 0; i < samples; i++) {
    const int value = i % 4 ? black[i % 4 - 1] : 0;
    if (unpacked->bits > 8)
      row[i] = (guint16)value;
    else
      ((guint8 *)row)[i] = (guint8)value;
  }
  return row;
}

GstBuffer *blank_new(const PortConfig *config) {
  const GstVideoInfo *info = &config->format.info;
  g_autoptr(GstAllocator) pinned = pinned_allocator_new(config->target->device);
  GstBuffer *buffer = gst_buffer_new_allocate(pinned, info->size, NULL);
  GstVideoFrame frame;
  if (!buffer) return NULL;
  gst_buffer_memset(buffer, 0, 0, info->size);
  if (!config->format.is_raw || !gst_video_frame_map(&frame, info, buffer, GST_MAP_WRITE))
    return buffer;
  g_autofree void *row = black_row(info);
  /* Each field of an interlaced picture has its own rows of chroma, and the packer writes them all
   * only with this flag. */
  const GstVideoPackFlags flags =
      config->format.media.interlaced ? GST_VIDEO_PACK_FLAG_INTERLACED : 0;
  for (int y = 0; y < info->height; y++)
    info->finfo->pack_func(info->finfo, flags, row, 0, frame.data, info->stride, info->chroma_site,
                           y, info->width);
  gst_video_frame_unmap(&frame);
  return buffer;
}
