/* Which of an input buffer's metas still hold for the output. */
#include "element.h"

static bool has_tag(const GstMeta *meta, const char *tag) {
  return gst_meta_api_type_has_tag(meta->info->api, g_quark_from_static_string(tag));
}

static gboolean transform_meta(GstBaseTransform *transform, GstBuffer *out, GstMeta *meta,
                               GstBuffer *in) {
  GstTfcap *self = GST_TFCAP(transform);
  if (has_tag(meta, GST_META_TAG_VIDEO_COLORSPACE_STR)) return FALSE;
  if (!has_tag(meta, GST_META_TAG_VIDEO_SIZE_STR) &&
      !has_tag(meta, GST_META_TAG_VIDEO_ORIENTATION_STR))
    return TRUE;

  /* The rest name places in the picture. */
  if (self->moves || self->out.media.rank || (void *)meta == mapping_crop(in, &self->in))
    return FALSE;
  if (self->in.info.width == self->out.info.width && self->in.info.height == self->out.info.height)
    return TRUE;
  GstVideoMetaTransform scale = {&self->in.info, &self->out.info};
  if (meta->info->transform_func)
    meta->info->transform_func(out, meta, in, gst_video_meta_transform_scale_get_quark(), &scale);
  return FALSE;
}

void install_metas(GstBaseTransformClass *klass) { klass->transform_meta = transform_meta; }
