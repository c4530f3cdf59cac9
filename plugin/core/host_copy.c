#include "host_copy.h"

#include "mapping.h"

#include <string.h>

bool needs_crop_meta(GstBuffer *buffer, const Format *format) {
  const GstVideoMeta *meta = format->media.rank ? NULL : gst_buffer_get_video_meta(buffer);
  return meta && mapping_crop(buffer, format) &&
         ((int)meta->width != format->info.width || (int)meta->height != format->info.height);
}

bool needs_video_meta(GstBuffer *buffer, const Format *format) {
  const GstVideoMeta *meta = format->media.rank ? NULL : gst_buffer_get_video_meta(buffer);
  /* CUDA memory knows its own layout. */
  if (!meta || format->in_cuda) return false;
  for (guint i = 0; i < GST_VIDEO_INFO_N_PLANES(&format->info); i++)
    if (meta->stride[i] != format->info.stride[i] || meta->offset[i] != format->info.offset[i])
      return true;
  return gst_buffer_get_size(buffer) > format->info.size;
}

static bool holds_rows(const tfcap_plane *plane, size_t rows, size_t row_bytes) {
  return (rows == 1 || plane->stride >= row_bytes) &&
         plane->bytes >= (rows - 1) * plane->stride + row_bytes;
}

static bool has_fewer_rows(const Format *format, int plane) {
  int components[GST_VIDEO_MAX_COMPONENTS];
  gst_video_format_info_component(format->info.finfo, (guint)plane, components);
  return format->info.finfo->h_sub[*components];
}

bool host_copy_picture(GstBuffer *to, GstBuffer *from, const Format *format, Error *error) {
  g_auto(Mapping) reading = {0}, writing = {0};
  tfcap_plane in[TFCAP_MAX_PLANES] = {{0}}, out[TFCAP_MAX_PLANES] = {{0}}, tight[TFCAP_MAX_PLANES];
  tfcap_media progressive = format->media;
  progressive.interlaced = progressive.alternate;
  if (!mapping_open(&reading, from, GST_MAP_READ, format, NULL, in, error) ||
      !mapping_open(&writing, to, GST_MAP_WRITE, format, NULL, out, error) ||
      !succeeded(tfcap_media_planes(&progressive, out->data, TFCAP_MEMORY_PAGEABLE, tight), error))
    return false;
  for (int i = 0; i < TFCAP_MAX_PLANES && tight[i].data; i++) {
    const size_t row_bytes = tight[i].stride,
                 later = i + 1 < TFCAP_MAX_PLANES ? tight[i + 1].bytes : 0;
    const size_t rows = (tight[i].bytes - later) / row_bytes;
    if (!holds_rows(&in[i], rows, row_bytes) || !holds_rows(&out[i], rows, row_bytes))
      return FAIL(error, STREAM, FORMAT, "the buffer is too small: plane %d lacks rows", i);
    for (size_t y = 0; y < rows; y++)
      memcpy((char *)out[i].data + y * out[i].stride, (char *)in[i].data + y * in[i].stride,
             row_bytes);
    /* If the bottom field has one more row of chroma than the source gives it, its last row is
     * repeated. */
    if (rows % 2 && format->media.interlaced && !format->media.alternate && !format->in_cuda &&
        has_fewer_rows(format, i))
      memcpy((char *)out[i].data + rows * out[i].stride,
             (char *)in[i].data + (rows > 1 ? rows - 2 : 0) * in[i].stride, row_bytes);
  }
  return true;
}
