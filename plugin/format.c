#include "array_caps.h"
#include "cuda_interop.h"
#include "error.h"

static tfcap_color_matrix matrix_of(GstVideoColorMatrix matrix) {
  switch (matrix) {
  case GST_VIDEO_COLOR_MATRIX_BT601: return TFCAP_MATRIX_BT601;
  case GST_VIDEO_COLOR_MATRIX_BT709: return TFCAP_MATRIX_BT709;
  case GST_VIDEO_COLOR_MATRIX_BT2020: return TFCAP_MATRIX_BT2020;
  case GST_VIDEO_COLOR_MATRIX_FCC: return TFCAP_MATRIX_FCC;
  case GST_VIDEO_COLOR_MATRIX_SMPTE240M: return TFCAP_MATRIX_SMPTE240M;
  default: return TFCAP_MATRIX_DEFAULT;
  }
}

static tfcap_color_range range_of(GstVideoColorRange range) {
  return range == GST_VIDEO_COLOR_RANGE_0_255    ? TFCAP_RANGE_FULL
         : range == GST_VIDEO_COLOR_RANGE_16_235 ? TFCAP_RANGE_LIMITED
                                                 : TFCAP_RANGE_DEFAULT;
}

static tfcap_siting siting_of(GstVideoChromaSite site) {
  bool left = site & GST_VIDEO_CHROMA_SITE_H_COSITED, top = site & GST_VIDEO_CHROMA_SITE_V_COSITED;
  if (site == GST_VIDEO_CHROMA_SITE_UNKNOWN) return TFCAP_SITING_DEFAULT;
  if (left) return top ? TFCAP_SITING_TOP_LEFT : TFCAP_SITING_LEFT;
  return top ? TFCAP_SITING_TOP : TFCAP_SITING_CENTER;
}

static bool is_bayer(const char *name) {
  return gst_video_format_from_string(name) == GST_VIDEO_FORMAT_UNKNOWN;
}

/* Rows of Bayer video are padded to four samples, whatever a sample's size. */
static bool bayer_info(GstVideoInfo *info, const GstCaps *caps, const char *name) {
  bool wide = g_str_has_suffix(name, "le");
  g_autoptr(GstCaps) grey = gst_caps_copy(caps);
  gst_structure_set_name(gst_caps_get_structure(grey, 0), CAPS_RAW);
  gst_caps_set_simple(grey, "format", G_TYPE_STRING, wide ? "GRAY16_LE" : "GRAY8", NULL);
  if (!gst_video_info_from_caps(info, grey)) return false;
  info->stride[0] = GST_ROUND_UP_4(info->width) * (wide ? 2 : 1);
  info->size = (gsize)info->stride[0] * (gsize)info->height;
  return true;
}

bool caps_are_pictures(const GstStructure *caps) {
  return gst_structure_has_name(caps, CAPS_RAW) || gst_structure_has_name(caps, CAPS_BAYER);
}

bool caps_in_cuda(const GstCaps *caps, guint index) {
  const GstCapsFeatures *features = gst_caps_get_features(caps, index);
  return !gst_caps_features_is_any(features) && gst_caps_features_contains(features, FEATURE_CUDA);
}

void copy_field(GstStructure *to, const GstStructure *from, const char *name) {
  const GValue *value = gst_structure_get_value(from, name);
  if (value) gst_structure_set_value(to, name, value);
}

bool is_pixel_format(const char *name) {
  for (size_t i = 0; name && tfcap_format_name(i); i++)
    if (g_str_equal(tfcap_format_name(i), name)) return true;
  return false;
}

/* False unless the caps are those of a picture that the element takes. */
static bool format_of_picture(Format *self, const GstCaps *caps) {
  const GstStructure *structure = gst_caps_get_structure(caps, 0);
  const char *name = gst_structure_get_string(structure, "format");
  GstVideoInfo *info = &self->info;
  *self = (Format){{sizeof self->media}, .is_raw = gst_structure_has_name(structure, CAPS_RAW)};
  self->in_cuda = caps_in_cuda(caps, 0);
  if (!is_pixel_format(name) || !caps_are_pictures(structure) ||
      !(self->is_raw ? gst_video_info_from_caps(info, caps) : bayer_info(info, caps, name)))
    return false;
  self->media = (tfcap_media){sizeof self->media,
                              g_intern_string(name),
                              info->width,
                              info->height,
                              matrix_of(info->colorimetry.matrix),
                              range_of(info->colorimetry.range),
                              siting_of(info->chroma_site),
                              GST_VIDEO_INFO_IS_INTERLACED(info)};
  return true;
}

static bool refuse_caps(const char *side, const GstCaps *caps, GError **error) {
  g_autofree char *text = gst_caps_to_string(caps);
  g_set_error(error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
              "the graph %s pictures, and the caps are %.400s", side, text);
  return false;
}

static bool set_array(Format *self, const tfcap_media *array, const GstCaps *caps, GError **error) {
  *self = (Format){*array, .info.size = tfcap_media_bytes(array), .in_cuda = caps_in_cuda(caps, 0)};
  return fits_buffer(self->info.size, error);
}

bool format_of_input(Format *self, tfcap_program *program, const GstCaps *caps, GError **error) {
  const char *type = array_input_type(program);
  tfcap_media array;
  if (!type) return format_of_picture(self, caps) || refuse_caps("takes", caps, error);
  return array_from_caps(&array, type, gst_caps_get_structure(caps, 0), error) &&
         set_array(self, &array, caps, error);
}

bool format_of_output(Format *self, tfcap_program *program, const Format *in, const GstCaps *caps,
                      GError **error) {
  tfcap_media own = {sizeof own};
  tfcap_status status = tfcap_program_output(program, &in->media, &own);
  if (status == TFCAP_OK && own.rank)
    return array_fits_caps(&own, caps, error) && set_array(self, &own, caps, error);
  /* The program may fail only for want of the size that these caps have. */
  if (format_of_picture(self, caps)) return true;
  return status == TFCAP_OK ? refuse_caps("gives", caps, error) : set_library_error(error, status);
}

bool format_is_kept(tfcap_program *program, const Format *in, const Format *out) {
  const tfcap_media *x = &in->media, *y = &out->media;
  if (!(program_is_empty(program) || tfcap_program_keeps_input(program)) ||
      in->in_cuda != out->in_cuda)
    return false;
  return x->rank || (x->format == y->format && x->width == y->width && x->height == y->height &&
                     x->matrix == y->matrix && x->range == y->range && x->siting == y->siting);
}

static GstStructure *picture_structure(bool bayer, bool cuda) {
  g_autoptr(GString) text = g_string_new(bayer ? CAPS_BAYER : CAPS_RAW);
  const char *name = NULL, *separator = ", format = (string) { ";
  for (size_t i = 0; (name = tfcap_format_name(i)); i++) {
    if (is_bayer(name) != bayer || (cuda && !g_strv_contains(cuda_formats, name))) continue;
    g_string_append_printf(text, "%s%s", separator, name);
    separator = ", ";
  }
  g_string_append_printf(
      text, " }, width = [ 1, %d ], height = [ 1, %d ], framerate = " GST_VIDEO_FPS_RANGE,
      TFCAP_MAX_SIDE, TFCAP_MAX_SIDE);
  return gst_structure_from_string(text->str, NULL);
}

GstCaps *format_picture_caps(bool bayer) {
  GstCaps *caps = gst_caps_new_full(picture_structure(false, false),
                                    bayer ? picture_structure(true, false) : NULL, NULL);
  if (cuda_formats[0])
    gst_caps_append_structure_full(caps, picture_structure(false, true),
                                   gst_caps_features_from_string(FEATURE_CUDA));
  return caps;
}
