#include "mapping.h"

#include "pinned.h"

#include <string.h>

/* A meta maps only the memory in which a plane starts, so each plane has to end there too. */
static bool can_map_by_plane(GstBuffer *buffer, const GstVideoMeta *meta, const Format *format) {
  if (!meta || !format->is_raw || meta->format != GST_VIDEO_INFO_FORMAT(&format->info))
    return false;
  guint memories = gst_buffer_n_memory(buffer), index = 0, length = 0;
  gsize skip = 0;
  for (guint i = 0; i < meta->n_planes; i++)
    if (!gst_buffer_find_memory(buffer, meta->offset[i], 1, &index, &length, &skip) ||
        (memories > 1 && (memories != meta->n_planes || index != i || (i > 0 && skip > 0))))
      return false;
  return true;
}

static tfcap_plane plane_at(const GstMapInfo *map, gsize offset, int stride) {
  offset = MIN(offset, map->size);
  return (tfcap_plane){map->data + offset, (size_t)stride, map->size - offset};
}

static bool has_negative_stride(const GstVideoMeta *meta) {
  for (guint i = 0; meta && i < meta->n_planes; i++)
    if (meta->stride[i] < 0) return true;
  return false;
}

/* The filter takes no negative stride, so such a plane's rows are copied into the usual order. Its
 * offset is that of its top row, which lies last. False if a row is outside the memory. */
static bool turn_upright(Mapping *self, const GstVideoMeta *meta, const Format *format, guint index,
                         tfcap_plane *plane) {
  int components[GST_VIDEO_MAX_COMPONENTS];
  gst_video_format_info_component(format->info.finfo, index, components);
  const gsize stride = (gsize) - (gssize)meta->stride[index];
  const gsize rows =
      (gsize)GST_VIDEO_FORMAT_INFO_SCALE_HEIGHT(format->info.finfo, *components, (int)meta->height);
  if (meta->offset[index] / stride < rows - 1 || plane->bytes == 0) return false;
  /* The top row may end with the memory, before its padding. */
  const gsize top_row = MIN(stride, plane->bytes);
  char *copy = self->upright[index] = g_malloc0(rows * stride);
  for (gsize y = 0; y < rows; y++)
    memcpy(copy + y * stride, (char *)plane->data - y * stride, y ? stride : top_row);
  *plane = (tfcap_plane){copy, stride, rows * stride};
  return top_row >= MIN(stride, (gsize)GST_VIDEO_INFO_COMP_WIDTH(&format->info, *components) *
                                    (gsize)GST_VIDEO_INFO_COMP_PSTRIDE(&format->info, *components));
}

static bool map_by_plane(Mapping *self, GstMapFlags flags, tfcap_plane *planes) {
  for (; self->count < self->meta->n_planes; self->count++) {
    GstMapInfo *map = &self->maps[self->count];
    void *data = NULL;
    int stride = 0;
    *map = (GstMapInfo)GST_MAP_INFO_INIT;
    if (!gst_video_meta_map(self->meta, self->count, map, &data, &stride, flags)) return false;
    gsize offset = (uintptr_t)data - (uintptr_t)map->data;
    /* A meta with its own way of mapping may not say how large the plane is. */
    planes[self->count] =
        map->memory && offset <= map->size
            ? plane_at(map, offset, stride)
            : (tfcap_plane){data, (size_t)stride, (size_t)stride * self->meta->height};
  }
  return true;
}

static bool map_whole(Mapping *self, const GstVideoMeta *meta, GstMapFlags flags,
                      const Format *format, tfcap_plane *planes) {
  const GstVideoInfo *layout = self->on_device ? cuda_buffer_layout(self->buffer) : &format->info;
  guint count = format->media.rank ? 1 : GST_VIDEO_INFO_N_PLANES(&format->info);
  if (!gst_buffer_map(self->buffer, &self->maps[0],
                      self->on_device ? flags | cuda_map_flag() : flags))
    return false;
  self->count = 1;
  for (guint i = 0; i < count; i++)
    planes[i] = plane_at(&self->maps[0], meta ? meta->offset[i] : layout->offset[i],
                         meta ? meta->stride[i] : layout->stride[i]);
  return true;
}

/* Finds each plane's kind of memory. Each GstMemory is asked about only once, because a second
 * sighting gets it registered. */
static void classify(const Mapping *self, const Target *target, tfcap_plane *planes) {
  for (guint i = 0; i < TFCAP_MAX_PLANES && planes[i].data; i++) {
    const GstMapInfo *map = &self->maps[i];
    if (i > 0 && (i >= self->count || map->memory == map[-1].memory))
      planes[i].memory = planes[i - 1].memory;
    else if (self->on_device)
      planes[i].memory = TFCAP_MEMORY_DEVICE;
    else if (map->memory && (uintptr_t)planes[i].data - (uintptr_t)map->data <= map->size)
      planes[i].memory = pinned_kind_of(self->buffer, map, target);
  }
}

const GstVideoCropMeta *mapping_crop(GstBuffer *buffer, const Format *format) {
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta(buffer);
  return crop && (int)crop->width == format->info.width && (int)crop->height == format->info.height
             ? crop
             : NULL;
}

void mapping_origin(GstBuffer *buffer, const Format *format, int origin[2]) {
  const GstVideoCropMeta *crop = !format->media.rank && gst_buffer_get_video_meta(buffer)
                                     ? mapping_crop(buffer, format)
                                     : NULL;
  const GstVideoFormatInfo *layout = format->info.finfo;
  origin[0] = crop ? (int)crop->x : 0;
  origin[1] = crop ? (int)crop->y : 0;
  if (crop && GST_VIDEO_FORMAT_INFO_IS_YUV(layout) && layout->n_planes == 1)
    origin[0] -= origin[0] % (layout->format == GST_VIDEO_FORMAT_v210 ? 6 : 1 << layout->w_sub[1]);
}

/* A crop that starts inside a chroma sample or a packed group is moved back to the start of that
 * sample or group. */
static void apply_crop(const GstVideoCropMeta *crop, const GstVideoFormatInfo *layout,
                       tfcap_plane *planes) {
  bool packed = GST_VIDEO_FORMAT_INFO_IS_YUV(layout) && layout->n_planes == 1;
  for (guint i = 0; i < layout->n_planes; i++) {
    int components[GST_VIDEO_MAX_COMPONENTS];
    gst_video_format_info_component(layout, i, components);
    int c = components[packed];
    gsize across = layout->format == GST_VIDEO_FORMAT_v210
                       ? (gsize)crop->x / 6 * 16
                       : (gsize)(crop->x >> layout->w_sub[c]) * (gsize)layout->pixel_stride[c];
    gsize skipped = MIN((crop->y >> layout->h_sub[c]) * planes[i].stride + across, planes[i].bytes);
    planes[i].data = (char *)planes[i].data + skipped;
    planes[i].bytes -= skipped;
  }
}

/* At a height such as 486, each field of 4:2:0 has an odd number of rows, and the two need one more
 * row of chroma than a progressive frame. Buffers have room for that row, but decoders do not fill it.
 * If the plane ends before it, the filter repeats the field's last row instead. */
static void hide_unfilled_row(const Format *format, tfcap_plane *planes) {
  const GstVideoInfo *info = &format->info;
  if (!format->is_raw || !format->media.interlaced || format->media.alternate ||
      info->height % 4 != 2)
    return;
  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS(info); c++) {
    tfcap_plane *plane = &planes[GST_VIDEO_INFO_COMP_PLANE(info, c)];
    if (info->finfo->h_sub[c])
      plane->bytes = MIN(plane->bytes, plane->stride * (size_t)(info->height / 2));
  }
}

bool mapping_open(Mapping *self, GstBuffer *buffer, GstMapFlags flags, const Format *format,
                  const Target *target, tfcap_plane *planes, Error *error) {
  GstVideoMeta *meta = format->media.rank ? NULL : gst_buffer_get_video_meta(buffer);
  const GstVideoCropMeta *crop =
      meta && flags == GST_MAP_READ ? mapping_crop(buffer, format) : NULL;
  const bool reversed = flags == GST_MAP_READ && has_negative_stride(meta);
  if (gst_buffer_get_size(buffer) == 0)
    return format->info.size == 0 ||
           FAIL(error, STREAM, FORMAT, "the buffer is too small: it is empty");
  if (meta &&
      (meta->width < (crop ? crop->x : 0) + (guint64)format->info.width ||
       meta->height < (crop ? crop->y : 0) + (guint64)GST_VIDEO_INFO_FIELD_HEIGHT(&format->info)))
    return FAIL(error, STREAM, FORMAT,
                "the buffer is too small: its video meta has fewer pixels than the caps");
  *self = (Mapping){buffer, .on_device =
                                target && !reversed && cuda_buffer_is_ours(buffer, target->device)};
  if (!self->on_device && !reversed && can_map_by_plane(buffer, meta, format)) self->meta = meta;
  if (!(self->meta ? map_by_plane(self, flags, planes)
                   : map_whole(self, meta, flags, format, planes)))
    return FAIL(error, STREAM, FORMAT, "the buffer cannot be mapped");
  for (guint i = 0; reversed && i < GST_VIDEO_INFO_N_PLANES(&format->info); i++)
    if (meta->stride[i] < 0 && !turn_upright(self, meta, format, i, &planes[i]))
      return FAIL(error, STREAM, FORMAT,
                  "the buffer is too small: plane %u has a stride of %d, and leaves its memory", i,
                  meta->stride[i]);
  if (target && !reversed) classify(self, target, planes);
  if (crop) apply_crop(crop, format->info.finfo, planes);
  if (flags == GST_MAP_READ) hide_unfilled_row(format, planes);
  return true;
}

void mapping_close(Mapping *self) {
  for (guint i = 0; i < self->count; i++) {
    if (self->meta)
      gst_video_meta_unmap(self->meta, i, &self->maps[i]);
    else
      gst_buffer_unmap(self->buffer, &self->maps[i]);
  }
  for (guint i = 0; i < G_N_ELEMENTS(self->upright); i++) g_free(self->upright[i]);
  *self = (Mapping){0};
}
