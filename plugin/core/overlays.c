#include "overlays.h"

#include "mapping.h"

static void unmap(void *picture) { gst_video_frame_unmap(picture); }

/* GStreamer scales the pixels and applies the rectangle's opacity, once for all the frames that it is on. */
static bool add_rectangle(Overlays *self, GstVideoOverlayRectangle *rectangle,
                          const int origin[2]) {
  GstVideoFrame picture;
  GstVideoInfo info;
  int x = 0, y = 0;
  guint width = 0, height = 0;
  gst_video_overlay_rectangle_get_render_rectangle(rectangle, &x, &y, &width, &height);
  if (width == 0 || height == 0) return true;
  if (MAX(width, height) > TFCAP_MAX_SIDE) return false;
  GstBuffer *pixels =
      gst_video_overlay_rectangle_get_pixels_argb(rectangle, GST_VIDEO_OVERLAY_FORMAT_FLAG_NONE);
  gst_video_info_set_format(&info, GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, width, height);
  if (!pixels || !gst_video_frame_map(&picture, &info, pixels, GST_MAP_READ)) return false;
  const tfcap_overlay made = {sizeof made,
                              picture.data[0],
                              (size_t)picture.info.stride[0],
                              MAX(x, -2 * TFCAP_MAX_SIDE) - origin[0],
                              MAX(y, -2 * TFCAP_MAX_SIDE) - origin[1],
                              (int)width,
                              (int)height,
                              gst_video_overlay_rectangle_get_seqnum(rectangle) + UINT64_C(1)};
  g_array_append_val(self->maps, picture);
  g_array_append_val(self->list, made);
  return true;
}

bool overlays_open(Overlays *self, GstBuffer *buffer, const Format *format, Error *error) {
  void *state = NULL;
  int origin[2];
  mapping_origin(buffer, format, origin);
  *self = (Overlays){g_array_new(FALSE, FALSE, sizeof(tfcap_overlay)),
                     g_array_new(FALSE, FALSE, sizeof(GstVideoFrame))};
  g_array_set_clear_func(self->maps, unmap);
  for (GstMeta *meta = NULL; (meta = gst_buffer_iterate_meta_filtered(
                                  buffer, &state, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE));) {
    GstVideoOverlayComposition *all = ((GstVideoOverlayCompositionMeta *)meta)->overlay;
    for (guint i = 0; i < gst_video_overlay_composition_n_rectangles(all); i++)
      if (!add_rectangle(self, gst_video_overlay_composition_get_rectangle(all, i), origin))
        return FAIL(error, STREAM, FORMAT,
                    "an overlay of the buffer is too large, or cannot be mapped");
  }
  return true;
}

void overlays_close(Overlays *self) {
  g_clear_pointer(&self->list, g_array_unref);
  g_clear_pointer(&self->maps, g_array_unref);
}
