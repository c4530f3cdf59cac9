#include "caps_fixate.h"

#include "colorimetry.h"
#include "tensor_caps.h"

/* How much of a picture in `from` is lost in `to`, with a little for any change at all. */
static int loss(const GstVideoFormatInfo *from, const GstVideoFormatInfo *to) {
  const GstVideoFormatFlags family =
      GST_VIDEO_FORMAT_FLAG_YUV | GST_VIDEO_FORMAT_FLAG_RGB | GST_VIDEO_FORMAT_FLAG_GRAY;
  int lost = from->format != to->format;
  lost += (from->flags & family) != (to->flags & family) ? 2 : 0;
  lost += to->depth[0] < from->depth[0] ? 8 : to->depth[0] > from->depth[0] ? 3 : 0;
  lost += GST_VIDEO_FORMAT_INFO_HAS_ALPHA(from) && !GST_VIDEO_FORMAT_INFO_HAS_ALPHA(to) ? 16 : 0;
  lost += GST_VIDEO_FORMAT_INFO_IS_GRAY(to) && !GST_VIDEO_FORMAT_INFO_IS_GRAY(from) ? 64 : 0;
  int coarser = (int)(to->w_sub[1] + to->h_sub[1]) - (int)(from->w_sub[1] + from->h_sub[1]);
  return lost + (coarser > 0 ? 8 * coarser : -coarser);
}

/* The pixel format that best holds the program's result. Bayer video is most likely demosaiced, so
 * it counts as RGB. */
static GstVideoFormatInfo natural_format(const Format *in, const tfcap_media *own) {
  GstVideoFormat format = gst_video_format_from_string(own->format);
  if (format == GST_VIDEO_FORMAT_UNKNOWN)
    format = in->info.finfo->depth[0] > 8 ? GST_VIDEO_FORMAT_RGBA64_LE : GST_VIDEO_FORMAT_RGBx;
  GstVideoFormatInfo natural = *gst_video_format_get_info(format);
  if (own->makes_alpha) natural.flags |= GST_VIDEO_FORMAT_FLAG_ALPHA;
  /* Linear light and HDR would show steps in 8 bits. */
  if (own->transfer != in->media.transfer && own->transfer >= TFCAP_TRANSFER_LINEAR)
    natural.depth[0] = MAX(natural.depth[0], own->transfer == TFCAP_TRANSFER_LINEAR ? 16 : 10);
  return natural;
}

static int format_loss(const GstVideoFormatInfo *from, const char *name) {
  GstVideoFormat format = gst_video_format_from_string(name);
  return format == GST_VIDEO_FORMAT_UNKNOWN ? 128 : loss(from, gst_video_format_get_info(format));
}

static GstCaps *choose_format(const GstVideoFormatInfo *from, const GstCaps *offers) {
  const char *best_name = NULL;
  guint best = 0;
  int least = G_MAXINT;
  for (guint i = 0; i < gst_caps_get_size(offers); i++) {
    const GValue *formats = gst_structure_get_value(gst_caps_get_structure(offers, i), "format");
    guint count = !formats                        ? 0
                  : GST_VALUE_HOLDS_LIST(formats) ? gst_value_list_get_size(formats)
                                                  : 1;
    for (guint f = 0; f < count; f++) {
      const char *name = g_value_get_string(
          GST_VALUE_HOLDS_LIST(formats) ? gst_value_list_get_value(formats, f) : formats);
      int lost = format_loss(from, name);
      if (lost < least) least = lost, best = i, best_name = name;
    }
  }
  GstCaps *chosen = gst_caps_copy_nth(offers, best);
  if (best_name) gst_caps_set_simple(chosen, "format", G_TYPE_STRING, best_name, NULL);
  return chosen;
}

static int fixate_side(GstStructure *out, const char *name, double wanted) {
  int side = 0;
  gst_structure_fixate_field_nearest_int(out, name, (int)CLAMP(wanted + 0.5, 1, TFCAP_MAX_SIDE));
  gst_structure_get_int(out, name, &side);
  return side;
}

/* The pixel aspect ratio in the caps, or 0 if they leave it open. */
static double fixed_pixel_aspect(const GstStructure *caps) {
  int par_n = 0, par_d = 1;
  if (!gst_structure_get_fraction(caps, "pixel-aspect-ratio", &par_n, &par_d)) return 0;
  return par_n > 0 ? (double)par_n / par_d : 1;
}

/* Chooses the size nearest to the graph's own that downstream allows, keeping the picture's
 * shape. */
static void choose_size(const tfcap_media *own, GstStructure *out) {
  const double fixed = fixed_pixel_aspect(out);
  const double shape = (fixed != 0 ? own->pixel_aspect / fixed : 1) * own->width / own->height;
  g_autoptr(GstStructure) trial = gst_structure_copy(out);
  int height = fixate_side(trial, "height", own->height),
      width = fixate_side(out, "width", height * shape);
  fixate_side(out, "height", ABS(width - height * shape) <= 0.5 ? height : width / shape);
}

static void prefer_pixel_aspect(GstStructure *out, int par_n, int par_d) {
  if (gst_structure_has_field(out, "pixel-aspect-ratio"))
    gst_structure_fixate_field_nearest_fraction(out, "pixel-aspect-ratio", par_n, par_d);
  else
    gst_structure_set(out, "pixel-aspect-ratio", GST_TYPE_FRACTION, par_n, par_d, NULL);
}

/* The program says what shape its pixels have at the chosen size. */
static void choose_pixel_aspect(const Route *route, const Format *in, const tfcap_media *own,
                                GstStructure *out) {
  int width = 0, height = 0, par_n = in->info.par_n, par_d = in->info.par_d;
  gst_structure_get(out, "width", G_TYPE_INT, &width, "height", G_TYPE_INT, &height, NULL);
  tfcap_media sized = {sizeof sized, .width = width, height};
  if (route_output(route, &in->media, &sized) != TFCAP_OK || sized.width != width ||
      sized.height != height)
    sized = *own;
  if (sized.pixel_aspect != in->media.pixel_aspect)
    gst_util_double_to_fraction(sized.pixel_aspect, &par_n, &par_d);
  prefer_pixel_aspect(out, par_n, par_d);
}

/* Takes ownership of `text`, which may be NULL. */
static void prefer(GstStructure *out, const char *field, char *text) {
  if (text && gst_structure_has_field(out, field))
    gst_structure_fixate_field_string(out, field, text);
  else if (text)
    gst_structure_set(out, field, G_TYPE_STRING, text, NULL);
  g_free(text);
}

/* The colorimetry is always written out, because GStreamer's defaults change with the size.
 * Transfer and primaries are those of the graph's result. */
static void choose_colorimetry(const Format *given, const tfcap_media *own, GstStructure *out) {
  const GstVideoInfo *in = &given->info;
  GstVideoInfo usual;
  int width = 0, height = 0;
  gst_structure_get(out, "width", G_TYPE_INT, &width, "height", G_TYPE_INT, &height, NULL);
  gst_video_info_set_format(&usual,
                            gst_video_format_from_string(gst_structure_get_string(out, "format")),
                            (guint)width, (guint)height);
  bool same_family = GST_VIDEO_INFO_IS_YUV(in) == GST_VIDEO_INFO_IS_YUV(&usual) &&
                     GST_VIDEO_INFO_IS_GRAY(in) == GST_VIDEO_INFO_IS_GRAY(&usual);
  GstVideoColorimetry color = same_family ? in->colorimetry : usual.colorimetry;
  if (!GST_VIDEO_INFO_IS_GRAY(in) || given->media.transfer >= TFCAP_TRANSFER_LINEAR) {
    color.transfer = in->colorimetry.transfer;
    color.primaries = in->colorimetry.primaries;
  }
  if (GST_VIDEO_INFO_IS_GRAY(&usual) && GST_VIDEO_INFO_IS_YUV(in))
    color.matrix = in->colorimetry.matrix;
  colorimetry_follow(&color, &given->media, own);
  prefer(out, "colorimetry", gst_video_colorimetry_to_string(&color));
  if (GST_VIDEO_INFO_IS_YUV(&usual) && same_family)
    prefer(out, "chroma-site", gst_video_chroma_site_to_string(in->chroma_site));
}

/* Keeps the input's caps. A field that only downstream names gets the input's default value. */
static GstCaps *keep_input(const Format *in, const GstCaps *input, const GstCaps *offers) {
  GstCaps *chosen = gst_caps_truncate(
      gst_caps_intersect_full((GstCaps *)input, (GstCaps *)offers, GST_CAPS_INTERSECT_FIRST));
  chosen = gst_caps_make_writable(chosen);
  GstStructure *out = gst_caps_get_structure(chosen, 0);
  if (gst_structure_has_field(out, "pixel-aspect-ratio"))
    prefer_pixel_aspect(out, in->info.par_n, in->info.par_d);
  if (in->is_raw && (gst_structure_has_field(out, "colorimetry") !=
                     gst_structure_has_field(gst_caps_get_structure(input, 0), "colorimetry")))
    choose_colorimetry(in, &in->media, out);
  return chosen;
}

static GstCaps *convert_input(const Route *route, const Format *in, const tfcap_media *own,
                              const GstCaps *offers) {
  const GstVideoFormatInfo natural = natural_format(in, own);
  GstCaps *chosen = choose_format(&natural, offers);
  GstStructure *out = gst_caps_get_structure(chosen, 0);
  if (!gst_structure_has_field(out, "width")) return chosen;
  choose_size(own, out);
  choose_pixel_aspect(route, in, own, out);
  if (gst_structure_has_name(out, CAPS_RAW)) choose_colorimetry(in, own, out);
  return chosen;
}

/* The pixel format that is nearest to a tensor that is seen as a picture. */
static const char *format_of_channels(const tfcap_media *tensor) {
  const bool deep = !g_str_equal(tensor->format, "uint8");
  if (tensor->rank == 2 || tensor->shape[2] == 1) return deep ? "GRAY16_LE" : "GRAY8";
  return deep ? "RGBA64_LE" : tensor->shape[2] == 4 ? "RGBA" : "RGB";
}

static GstCaps *fixate_array(const tfcap_media *own, const GstCaps *offers) {
  GstCaps *chosen = gst_caps_fixate(gst_caps_copy(offers));
  GstStructure *fields = gst_caps_get_structure(chosen, 0);
  if (caps_are_tensors(fields) && tfcap_media_bytes(own) && !field_is(fields, "format", "flexible"))
    tensor_complete_caps(fields, own);
  return chosen;
}

GstCaps *caps_fixate(const Route *route, const Format *given, const GstCaps *input,
                     const GstCaps *offers) {
  Format in = *given;
  tfcap_media own;
  if (format_ask_output(route, &in, NULL, &own) != TFCAP_OK) own = in.media;
  if (own.rank || !caps_are_pictures(gst_caps_get_structure(offers, 0)))
    return fixate_array(&own, offers);
  if (in.media.rank)
    gst_video_info_set_format(&in.info, GST_VIDEO_FORMAT_RGBA, (guint)own.width, (guint)own.height);
  if (given->info.width && in.media.rank && !tfcap_program_input_format(route->program))
    own.format = format_of_channels(&in.media);
  bool same = !in.media.rank && own.width == in.media.width && own.height == in.media.height &&
              g_str_equal(own.format, in.media.format) && own.interlaced == in.media.interlaced &&
              own.pixel_aspect == in.media.pixel_aspect && colorimetry_is_kept(&in.media, &own) &&
              (!own.makes_alpha || GST_VIDEO_INFO_HAS_ALPHA(&in.info));
  bool keeps = same && (in.is_raw || route_is_empty(route) || route_keeps_input(route)) &&
               gst_caps_can_intersect(input, offers);
  GstCaps *chosen =
      keeps ? keep_input(&in, input, offers) : convert_input(route, &in, &own, offers);
  GstStructure *out = gst_caps_get_structure(chosen, 0);
  if (gst_structure_has_field(out, "interlace-mode"))
    gst_structure_fixate_field_string(out, "interlace-mode",
                                      gst_video_interlace_mode_to_string(in.info.interlace_mode));
  chosen = gst_caps_fixate(chosen);
  out = gst_caps_get_structure(chosen, 0);
  colorimetry_carry_hdr(gst_caps_get_structure(input, 0), &in.media, &own, out);
  return chosen;
}
