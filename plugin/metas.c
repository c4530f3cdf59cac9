/* The metas of an output: those of its input that still hold, and its results. */
#include "element.h"
#include "regions.h"
#include "results.h"

#include <math.h>

static bool has_tag(const GstMeta *meta, const char *tag) {
  return gst_meta_api_type_has_tag(meta->info->api, g_quark_from_static_string(tag));
}

static bool names_places(const GstMeta *meta) {
  return has_tag(meta, GST_META_TAG_VIDEO_SIZE_STR) ||
         has_tag(meta, GST_META_TAG_VIDEO_ORIENTATION_STR) || is_analytics_meta(meta);
}

/* Where places go is known only with the frame's results. */
static gboolean transform_meta(GstBaseTransform *transform G_GNUC_UNUSED,
                               GstBuffer *out G_GNUC_UNUSED, GstMeta *meta,
                               GstBuffer *in G_GNUC_UNUSED) {
  return !has_tag(meta, GST_META_TAG_VIDEO_COLORSPACE_STR) && !names_places(meta);
}

static void *copy_param(const void *structure, void *unused G_GNUC_UNUSED) {
  return gst_structure_copy(structure);
}

/* It grows to whole pixels, and ends with the picture. */
static void move_region(const Frame *frame, const GstVideoRegionOfInterestMeta *region,
                        const double *to_source) {
  const double slack = 1e-6;
  double box[] = {(int)region->x, (int)region->y, region->w, region->h};
  if (!tfcap_map_box(to_source, true, box)) return;
  double left = MAX(floor(box[0] + slack), 0), top = MAX(floor(box[1] + slack), 0);
  double right = MIN(ceil(box[0] + box[2] - slack), frame->made.width),
         bottom = MIN(ceil(box[1] + box[3] - slack), frame->made.height);
  if (right <= left || bottom <= top) return;
  GstVideoRegionOfInterestMeta *moved = gst_buffer_add_video_region_of_interest_meta_id(
      frame->out, region->roi_type, (guint)left, (guint)top, (guint)(right - left),
      (guint)(bottom - top));
  moved->id = region->id;
  moved->parent_id = region->parent_id;
  moved->params = g_list_copy_deep(region->params, copy_param, NULL);
}

static bool only_scales(const double *m, double across, double down) {
  const double scale[] = {across, 0, 0, 0, down, 0, 0, 0, 1};
  for (size_t i = 0; i < G_N_ELEMENTS(scale); i++)
    if (fabs(m[i] - scale[i]) > 1e-9) return false;
  return true;
}

#if GST_CHECK_VERSION(1, 28, 0)
static void move_by_matrix(const Frame *frame, GstMeta *meta, const GstVideoMetaTransform *sizes,
                           const double *m) {
  const GstVideoRectangle from = {0, 0, 2 * TFCAP_MAX_SIDE, 2 * TFCAP_MAX_SIDE},
                          to = {0, 0, sizes->out_info->width, sizes->out_info->height};
  double area = (m[0] * m[4] - m[1] * m[3]) / m[8];
  if (m[6] != 0 || m[7] != 0) return;
  const double inverse[2][3] = {{m[4], -m[1], (m[1] * m[5] - m[2] * m[4]) / m[8]},
                                {-m[3], m[0], (m[2] * m[3] - m[0] * m[5]) / m[8]}};
  GstVideoMetaTransformMatrix motion;
  gst_video_meta_transform_matrix_init(&motion, sizes->in_info, &from, sizes->out_info, &to);
  for (int i = 0; i < 6; i++) motion.matrix[i / 3][i % 3] = (float)(inverse[i / 3][i % 3] / area);
  meta->info->transform_func(frame->out, meta, frame->in,
                             gst_video_meta_transform_matrix_get_quark(), &motion);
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
static void move_meta(GstTfcap *self, const Frame *frame, GstMeta *meta, const double *to_source) {
  GstVideoInfo *in = &self->in.info, out = self->out.info;
  if (frame->made.rank)
    gst_video_info_set_format(&out, GST_VIDEO_FORMAT_RGB, (guint)frame->made.width,
                              (guint)frame->made.height);
  GstVideoMetaTransform sizes = {in, &out};

  bool scales =
      only_scales(to_source, (double)in->width / out.width, (double)in->height / out.height);
  if (scales && in->width == out.width && in->height == out.height)
    copy_meta(frame->out, meta, frame->in);
  else if (meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
    move_region(frame, (const GstVideoRegionOfInterestMeta *)meta, to_source);
  else if (scales)
    meta->info->transform_func(frame->out, meta, frame->in,
                               gst_video_meta_transform_scale_get_quark(), &sizes);
#if GST_CHECK_VERSION(1, 28, 0)
  else
    move_by_matrix(frame, meta, &sizes, to_source);
#endif
}

/* An element downstream may rely on them to hide something. */
static void warn_of_lost_regions(GstTfcap *self, GstBuffer *in) {
  void *state = NULL;
  for (GstMeta *meta = NULL; !self->lost_regions && (meta = gst_buffer_iterate_meta(in, &state));) {
    self->lost_regions =
        meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE || is_analytics_meta(meta);
    if (self->lost_regions)
      GST_ELEMENT_WARNING(
          self, STREAM, FAILED,
          ("Regions are dropped, because no matrix tells where the graph moves them"), (NULL));
  }
}

static void move_metas(GstTfcap *self, const Frame *frame, const double *to_picture) {
  double to_source[9];
  int origin[2];
  mapping_origin(frame->in, &self->in, origin);
  for (int i = 0; i < 9; i++) {
    int shift = i < 3 ? origin[0] : i < 6 ? origin[1] : 0;
    to_source[i] = to_picture[i] + shift * to_picture[6 + i % 3];
  }
  void *state = NULL;
  for (GstMeta *meta = NULL; (meta = gst_buffer_iterate_meta(frame->in, &state));)
    if (names_places(meta) && meta->info->transform_func &&
        !has_tag(meta, GST_META_TAG_MEMORY_STR) &&
        !has_tag(meta, GST_META_TAG_VIDEO_COLORSPACE_STR) &&
        (void *)meta != mapping_crop(frame->in, &self->in))
      move_meta(self, frame, meta, to_source);
}

static GstBuffer *make_writable(GstBuffer *buffer) {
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

GstMessage *gst_tfcap_finish_frame(GstElement *element, Frame *frame) {
  static const double identity[] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
  static const tfcap_array *const no_reports[] = {NULL};
  static const tfcap_results unchanged = {sizeof unchanged, no_reports, identity};
  GstTfcap *self = GST_TFCAP(element);
  const tfcap_results *results = frame->filter ? tfcap_filter_results(frame->filter) : &unchanged;
  frame->out = make_writable(frame->out);
  if (frame->follows_drop) GST_BUFFER_FLAG_SET(frame->out, GST_BUFFER_FLAG_DISCONT);
  if (frame->in && frame->made.width && results->to_source)
    move_metas(self, frame, results->to_source);
  if (frame->in && !frame->made.rank && !results->to_source) warn_of_lost_regions(self, frame->in);
  results_attach(frame->out, results, &frame->made, frame->device_pointer,
                 frame->in && !self->in.media.rank);
  if (!*results->reports || !g_atomic_int_get(&self->post_messages)) return NULL;
  return results_message(GST_OBJECT(self), frame, results);
}

void install_metas(GstBaseTransformClass *klass) {
  results_register_meta();
  klass->transform_meta = transform_meta;
}
