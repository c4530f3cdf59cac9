#include "metas.h"

#include "mapping.h"
#include "regions.h"

#include <math.h>

static bool has_tag(const GstMeta *meta, const char *tag) {
  return gst_meta_api_type_has_tag(meta->info->api, g_quark_from_static_string(tag));
}

static bool names_places(const GstMeta *meta) {
  return has_tag(meta, GST_META_TAG_VIDEO_SIZE_STR) ||
         has_tag(meta, GST_META_TAG_VIDEO_ORIENTATION_STR) || is_analytics_meta(meta) ||
         meta->info->api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE;
}

static void *copy_param(const void *structure, void *unused G_GNUC_UNUSED) {
  return gst_structure_copy(structure);
}

/* The moved region is rounded outwards to whole pixels, and cut to the picture. */
static void move_region(const Derivation *how, const GstVideoRegionOfInterestMeta *region,
                        const double *to_source) {
  const double slack = 1e-6;
  double box[] = {(int)region->x, (int)region->y, region->w, region->h};
  if (!tfcap_map_box(to_source, true, box)) return;
  double left = MAX(floor(box[0] + slack), 0), top = MAX(floor(box[1] + slack), 0);
  double right = MIN(ceil(box[0] + box[2] - slack), how->width),
         bottom = MIN(ceil(box[1] + box[3] - slack), how->height);
  if (right <= left || bottom <= top) return;
  GstVideoRegionOfInterestMeta *moved = gst_buffer_add_video_region_of_interest_meta_id(
      how->out, region->roi_type, (guint)left, (guint)top, (guint)(right - left),
      (guint)(bottom - top));
  moved->id = region->id;
  moved->parent_id = region->parent_id;
  moved->params = g_list_copy_deep(region->params, copy_param, NULL);
}

/* GStreamer before 1.28 can only stretch overlays over the whole picture, which is wrong with bars
 * or a crop. */
static void move_overlays(const Derivation *how, const GstVideoOverlayCompositionMeta *meta,
                          const double *to_source) {
  g_autoptr(GstVideoOverlayComposition) moved = gst_video_overlay_composition_copy(meta->overlay);
  for (guint i = 0; i < gst_video_overlay_composition_n_rectangles(moved); i++) {
    GstVideoOverlayRectangle *each = gst_video_overlay_composition_get_rectangle(moved, i);
    int x = 0, y = 0;
    guint width = 0, height = 0;
    gst_video_overlay_rectangle_get_render_rectangle(each, &x, &y, &width, &height);
    double box[] = {x, y, width, height};
    if (!tfcap_map_box(to_source, true, box)) return;
    gst_video_overlay_rectangle_set_render_rectangle(each, (int)lround(box[0]), (int)lround(box[1]),
                                                     (guint)lround(box[2]), (guint)lround(box[3]));
  }
  gst_buffer_add_video_overlay_composition_meta(how->out, moved);
}

static bool only_scales(const double *m, double across, double down) {
  const double scale[] = {across, 0, 0, 0, down, 0, 0, 0, 1};
  for (size_t i = 0; i < G_N_ELEMENTS(scale); i++)
    if (fabs(m[i] - scale[i]) > 1e-9) return false;
  return true;
}

#if GST_CHECK_VERSION(1, 28, 0)
static void move_by_matrix(const Derivation *how, GstMeta *meta, const GstVideoMetaTransform *sizes,
                           const double *m) {
  const GstVideoRectangle from = {0, 0, 2 * TFCAP_MAX_SIDE, 2 * TFCAP_MAX_SIDE},
                          to = {0, 0, sizes->out_info->width, sizes->out_info->height};
  double area = (m[0] * m[4] - m[1] * m[3]) / m[8];
  if (m[6] != 0 || m[7] != 0) return;
  const double inverse[2][3] = {{m[4], -m[1], (m[1] * m[5] - m[2] * m[4]) / m[8]},
                                {-m[3], m[0], (m[2] * m[3] - m[0] * m[5]) / m[8]}};
  GstVideoMetaTransformMatrix transform;
  gst_video_meta_transform_matrix_init(&transform, sizes->in_info, &from, sizes->out_info, &to);
  for (int i = 0; i < 6; i++)
    transform.matrix[i / 3][i % 3] = (float)(inverse[i / 3][i % 3] / area);
  meta->info->transform_func(how->out, meta, how->in, gst_video_meta_transform_matrix_get_quark(),
                             &transform);
}
#endif

/* GStreamer 1.28.1 loses detected objects in a plain copy, so they are scaled by 1 instead. */
static void copy_meta(GstBuffer *to, GstMeta *meta, GstBuffer *from) {
  GstVideoInfo any;
  gst_video_info_set_format(&any, GST_VIDEO_FORMAT_GRAY8, 1, 1);
  if (is_analytics_meta(meta))
    meta->info->transform_func(to, meta, from, gst_video_meta_transform_scale_get_quark(),
                               &(GstVideoMetaTransform){&any, &any});
  else
    meta->info->transform_func(to, meta, from, g_quark_from_static_string("gst-copy"),
                               &(GstMetaTransformCopy){FALSE, 0, G_MAXSIZE});
}

/* A meta that cannot follow the picture is left behind. */
static void move_meta(const Derivation *how, GstMeta *meta, const double *to_source) {
  GstVideoInfo in, out;
  gst_video_info_set_format(&in, GST_VIDEO_FORMAT_RGB, (guint)how->from->info.width,
                            (guint)how->from->info.height);
  gst_video_info_set_format(&out, GST_VIDEO_FORMAT_RGB, (guint)how->width, (guint)how->height);
  GstVideoMetaTransform sizes = {&in, &out};

  bool scales =
      only_scales(to_source, (double)in.width / out.width, (double)in.height / out.height);
  if (scales && in.width == out.width && in.height == out.height)
    copy_meta(how->out, meta, how->in);
  else if (meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
    move_region(how, (const GstVideoRegionOfInterestMeta *)meta, to_source);
  else if (meta->info->api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE)
    move_overlays(how, (const GstVideoOverlayCompositionMeta *)meta, to_source);
  else if (scales)
    meta->info->transform_func(how->out, meta, how->in, gst_video_meta_transform_scale_get_quark(),
                               &sizes);
#if GST_CHECK_VERSION(1, 28, 0)
  else
    move_by_matrix(how, meta, &sizes, to_source);
#endif
}

/* Whether what the meta says is still true of the output, leaving places aside. */
static bool still_holds(const Derivation *how, const GstMeta *meta) {
  if (!meta->info->transform_func || has_tag(meta, GST_META_TAG_MEMORY_STR) ||
      has_tag(meta, GST_META_TAG_MEMORY_REFERENCE_STR))
    return false;
  if (how->from->media.has_overlays &&
      meta->info->api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE)
    return false;
  if (how->is_repeat && meta->info->api == GST_VIDEO_CAPTION_META_API_TYPE) return false;
  return (how->same_pixels || !has_tag(meta, GST_META_TAG_VIDEO_COLORSPACE_STR)) &&
         (how->same_audio || !has_tag(meta, "audio"));
}

void metas_carry_over(const Derivation *how) {
  const bool moves = how->to_source && how->width && how->from->info.width;
  const void *crop = moves ? mapping_crop(how->in, how->from) : NULL;
  double to_buffer[9];
  int origin[2];
  mapping_origin(how->in, how->from, origin);
  for (int i = 0; moves && i < 9; i++) {
    int shift = i < 3 ? origin[0] : i < 6 ? origin[1] : 0;
    to_buffer[i] = how->to_source[i] + shift * how->to_source[6 + i % 3];
  }
  void *state = NULL;
  for (GstMeta *meta = NULL; (meta = gst_buffer_iterate_meta(how->in, &state));) {
    if (!still_holds(how, meta) || meta == crop) continue;
    if (!names_places(meta))
      copy_meta(how->out, meta, how->in);
    else if (moves)
      move_meta(how, meta, to_buffer);
  }
}

GstBuffer *metas_alone(GstBuffer *buffer, const Format *format, bool anyway) {
  static const double identity[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
  Derivation how = {
      buffer,  anyway ? gst_buffer_new() : NULL, format, format->info.width, format->info.height,
      identity};
  void *state = NULL;
  for (GstMeta *meta = NULL; !how.out && (meta = gst_buffer_iterate_meta(buffer, &state));)
    if (still_holds(&how, meta)) how.out = gst_buffer_new();
  if (!how.out) return NULL;
  gst_buffer_copy_into(how.out, buffer, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0,
                       G_MAXSIZE);
  metas_carry_over(&how);
  return how.out;
}

bool metas_have_regions(GstBuffer *buffer) {
  void *state = NULL;
  for (GstMeta *meta = NULL; (meta = gst_buffer_iterate_meta(buffer, &state));)
    if (meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE || is_analytics_meta(meta))
      return true;
  return false;
}

GstBuffer *metas_make_writable(GstBuffer *buffer) {
  if (gst_buffer_is_writable(buffer)) return buffer;
  g_autoptr(GstBuffer) original = buffer;
  GstBuffer *copy = gst_buffer_copy_region(
      original, GST_BUFFER_COPY_ALL & ~(guint)GST_BUFFER_COPY_META, 0, G_MAXSIZE);
  void *state = NULL;
  for (GstMeta *meta = NULL; (meta = gst_buffer_iterate_meta(original, &state));)
    if (meta->info->transform_func) copy_meta(copy, meta, original);
  /* A pool gives up a buffer that comes back while a copy still shares its memory. */
  if (original->pool) gst_buffer_add_parent_buffer_meta(copy, original);
  return copy;
}
