#include "mapping.h"

#include "pinned.h"

static bool refuse(GError **error, const char *why) {
  g_set_error_literal(error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, why);
  return false;
}

/* A meta maps only the memory in which a plane starts, so each plane has to end there too. */
static bool can_map_by_plane(GstBuffer *buffer, const GstVideoMeta *meta, const Format *format) {
  if (!meta || !format->is_raw || meta->format != GST_VIDEO_INFO_FORMAT(&format->info))
    return false;
  guint memories = gst_buffer_n_memory(buffer), index = 0, length = 0;
  gsize skip = 0;
  for (guint i = 0; i < meta->n_planes; i++)
    if (!gst_buffer_find_memory(buffer, meta->offset[i], 1, &index, &length, &skip) ||
        (memories > 1 && (memories != meta->n_planes || index != i)))
      return false;
  return true;
}

static tfcap_plane plane_at(const GstMapInfo *map, gsize offset, int stride, tfcap_device *device) {
  offset = MIN(offset, map->size);
  return (tfcap_plane){map->data + offset, (size_t)stride, map->size - offset,
                       pinned_kind_of(map->memory, device)};
}

static bool map_by_plane(Mapping *self, GstMapFlags flags, tfcap_device *device,
                         tfcap_plane *planes) {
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
            ? plane_at(map, offset, stride, device)
            : (tfcap_plane){data, (size_t)stride, (size_t)stride * self->meta->height};
  }
  return true;
}

static bool map_whole(Mapping *self, const GstVideoMeta *meta, GstMapFlags flags,
                      const Format *format, tfcap_device *device, tfcap_plane *planes) {
  guint count = format->media.rank ? 1 : GST_VIDEO_INFO_N_PLANES(&format->info);
  if (!gst_buffer_map(self->buffer, &self->maps[0], flags)) return false;
  self->count = 1;
  for (guint i = 0; i < count; i++)
    planes[i] = plane_at(&self->maps[0], meta ? meta->offset[i] : format->info.offset[i],
                         meta ? meta->stride[i] : format->info.stride[i], device);
  return true;
}

bool mapping_open(Mapping *self, GstBuffer *buffer, GstMapFlags flags, const Format *format,
                  tfcap_device *device, tfcap_plane *planes, GError **error) {
  GstVideoMeta *meta = format->media.rank ? NULL : gst_buffer_get_video_meta(buffer);
  if (gst_buffer_get_size(buffer) == 0)
    return refuse(error, "the buffer is too small: it is empty");
  if (meta && ((int)meta->width < format->info.width || (int)meta->height < format->info.height))
    return refuse(error, "the buffer is too small: its video meta has fewer pixels than the caps");
  *self = (Mapping){buffer, can_map_by_plane(buffer, meta, format) ? meta : NULL};
  if (self->meta ? map_by_plane(self, flags, device, planes)
                 : map_whole(self, meta, flags, format, device, planes))
    return true;
  mapping_close(self);
  return refuse(error, "the buffer cannot be mapped");
}

void mapping_close(Mapping *self) {
  for (guint i = 0; i < self->count; i++) {
    if (self->meta)
      gst_video_meta_unmap(self->meta, i, &self->maps[i]);
    else
      gst_buffer_unmap(self->buffer, &self->maps[i]);
  }
  *self = (Mapping){0};
}
