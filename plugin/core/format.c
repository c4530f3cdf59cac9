#include "format.h"

#include "array_caps.h"
#include "colorimetry.h"
#include "cuda_interop.h"

#include <math.h>
#include <string.h>

/* A Bayer format's name starts with its pattern, such as "rggb". */
bool format_is_bayer(const char *name) { return strspn(name, "rgb") == 4; }

/* An older GStreamer lacks some of the library's formats. */
static bool is_offered(const char *name, bool bayer, bool cuda) {
  guint major = 0, minor = 0, micro = 0, nano = 0;
  if (bayer) return format_is_bayer(name);
  gst_version(&major, &minor, &micro, &nano);
  return gst_video_format_from_string(name) != GST_VIDEO_FORMAT_UNKNOWN &&
         (!cuda || tfcap_format_in_gst_cuda(name, minor));
}

/* Rows of Bayer video are padded to four samples, whatever a sample's size. */
static bool bayer_info(GstVideoInfo *info, const GstCaps *caps, const char *name) {
  bool wide = g_str_has_suffix(name, "le");
  g_autoptr(GstCaps) grey = gst_caps_copy(caps);
  gst_structure_set_name(gst_caps_get_structure(grey, 0), CAPS_RAW);
  gst_caps_set_simple(grey, "format", G_TYPE_STRING, wide ? "GRAY16_LE" : "GRAY8", NULL);
  if (!gst_video_info_from_caps(info, grey)) return false;
  info->stride[0] = GST_ROUND_UP_4(info->width) * (wide ? 2 : 1);
  info->size = (gsize)info->stride[0] * (gsize)GST_VIDEO_INFO_FIELD_HEIGHT(info);
  return true;
}

const char *array_input_type(const tfcap_program *program) {
  const char *format = tfcap_program_input_format(program);
  for (size_t i = 0; format && tfcap_format_name(i); i++)
    if (g_str_equal(tfcap_format_name(i), format)) return NULL;
  return format;
}

/* Names the field, present or missing, for which the element refuses a picture's caps. NULL if
 * there is none. */
static char *find_obstacle(const GstCaps *caps) {
  static const char *const needed[] = {"format", "width", "height"};
  const GstStructure *fields = gst_caps_get_structure(caps, 0);
  g_autoptr(GstCaps) plain = caps_plain(caps), taken = format_picture_caps(true);
  for (size_t i = 0; i < G_N_ELEMENTS(needed); i++)
    if (!gst_structure_has_field(fields, needed[i])) return g_strconcat("no ", needed[i], NULL);
  if (field_is(fields, "interlace-mode", "alternate") &&
      !caps_have_feature(caps, 0, FEATURE_FIELDS))
    return g_strdup("interlace-mode=alternate without the feature " FEATURE_FIELDS);
  return caps_find_conflict(plain, taken);
}

static bool refuse_caps(const char *side, const GstCaps *caps, Error *error) {
  g_autofree char *text = gst_caps_to_string(caps);
  return FAIL(error, CORE, NEGOTIATION, "the graph %s pictures, and the caps are %.400s", side,
              text);
}

static bool format_of_picture(Format *self, bool is_output, const GstCaps *caps, Error *error) {
  const char *side = is_output ? "gives" : "takes";
  const GstStructure *fields = gst_caps_get_structure(caps, 0);
  if (!caps_are_pictures(fields)) return refuse_caps(side, caps, error);
  g_autofree char *obstacle = find_obstacle(caps),
                  *text = obstacle ? gst_caps_to_string(caps) : NULL;
  if (obstacle)
    return FAIL(error, CORE, NEGOTIATION, "tfcap %s no video that has %s; the caps are %.400s",
                side, obstacle, text);
  const char *name = gst_structure_get_string(fields, "format");
  GstVideoInfo *info = &self->info;
  *self = (Format){.is_raw = gst_structure_has_name(fields, CAPS_RAW),
                   caps_have_feature(caps, 0, FEATURE_CUDA),
                   caps_have_feature(caps, 0, FEATURE_OVERLAY)};
  if (!(self->is_raw ? gst_video_info_from_caps(info, caps) : bayer_info(info, caps, name)))
    return refuse_caps(side, caps, error);
  /* A pixel aspect ratio of 0 means that it is unknown. */
  if (info->par_n <= 0) info->par_n = info->par_d = 1;
  self->media = (tfcap_media){sizeof self->media,
                              g_intern_string(name),
                              info->width,
                              info->height,
                              .interlaced = GST_VIDEO_INFO_IS_INTERLACED(info),
                              .pixel_aspect = (double)info->par_n / info->par_d};
  self->media.alternate = info->interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE;
  self->media.bottom_field_first =
      GST_VIDEO_INFO_FIELD_ORDER(info) == GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST;
  colorimetry_read(fields, is_output, info, &self->media);
  return true;
}

bool fits_buffer(size_t bytes, Error *error) {
  return bytes <= G_MAXINT ||
         FAIL(error, LIBRARY, SETTINGS,
              "an array of %zu bytes is past the limit of 2 GiB for a buffer", bytes);
}

static bool set_array(Format *self, const tfcap_media *array, const GstCaps *caps, Error *error) {
  *self = (Format){*array, .info.size = tfcap_media_bytes(array),
                   .in_cuda = caps_have_feature(caps, 0, FEATURE_CUDA)};
  GstVideoInfo video;
  if (gst_structure_has_name(gst_caps_get_structure(caps, 0), CAPS_RAW) &&
      gst_video_info_from_caps(&video, caps))
    self->video_bytes = video.size;
  return fits_buffer(self->info.size, error);
}

bool format_check_size(const Format *self, const tfcap_media *made, Error *error) {
  return !self->video_bytes || tfcap_media_bytes(made) >= self->video_bytes ||
         FAIL(error, STREAM, FORMAT,
              "the graph gives an array of %zu bytes, and the output's caps are video of %zu; say "
              "what it is with output-caps",
              tfcap_media_bytes(made), self->video_bytes);
}

static bool format_of_tensor_picture(Format *self, const GstCaps *caps, Error *error) {
  tfcap_media tensor;
  if (!tensor_from_caps(&tensor, gst_caps_get_structure(caps, 0)) || !tensor_as_picture(&tensor)) {
    g_autofree char *text = gst_caps_to_string(caps);
    return FAIL(error, CORE, NEGOTIATION,
                "the graph takes pictures, and a tensor is one only if it is static and its "
                "dimensions are width:height or channels:width:height, with up to 4 channels; the "
                "caps are %.400s",
                text);
  }
  if (!set_array(self, &tensor, caps, error)) return false;
  self->info.height = (int)tensor.shape[0];
  self->info.width = (int)tensor.shape[1];
  return true;
}

bool format_of_input(Format *self, tfcap_program *program, const GstCaps *caps, Error *error) {
  const GstStructure *fields = gst_caps_get_structure(caps, 0);
  const char *type = array_input_type(program);
  tfcap_media array;
  if (type)
    return array_from_caps(&array, type, fields, error) && set_array(self, &array, caps, error);
  return caps_are_tensors(fields) ? format_of_tensor_picture(self, caps, error)
                                  : format_of_picture(self, false, caps, error);
}

/* The length that `tensor` has where an array of this rank has the dimension `axis`. */
static int wanted_side(const tfcap_media *tensor, int rank, int64_t axis) {
  const int64_t index = axis + tensor->rank - rank;
  if (axis < 0) return 0;
  return index < 0 ? 1 : (int)MIN(tensor->shape[index], G_MAXINT);
}

tfcap_status format_ask_output(const Route *route, const Format *in, const GstStructure *caps,
                               tfcap_media *out) {
  tfcap_media tensor;
  *out = (tfcap_media){sizeof *out};
  const tfcap_status status = route_output(route, &in->media, out);
  if (status != TFCAP_OK || !out->rank || !caps || !tensor_from_caps(&tensor, caps)) return status;
  const tfcap_sizing sizing = route_sizing(route);
  *out = (tfcap_media){sizeof *out, .width = wanted_side(&tensor, out->rank, sizing.wanted_axes[0]),
                       wanted_side(&tensor, out->rank, sizing.wanted_axes[1])};
  return route_output(route, &in->media, out);
}

/* The smallest `side_multiple` that makes the program give this output's size, or 0. */
static int find_side_multiple(const Route *route, const tfcap_media *in, const tfcap_media *out) {
  for (int multiple = 1; multiple <= MOST_SIDE_MULTIPLE; multiple *= 2) {
    tfcap_media made = *out;
    made.side_multiple = multiple;
    if (route_output(route, in, &made) == TFCAP_OK && made.width == out->width &&
        made.height == out->height)
      return multiple;
  }
  return 0;
}

bool format_of_output(Format *self, const Route *route, const Format *in, const GstCaps *caps,
                      bool described, Error *error) {
  const GstStructure *fields = gst_caps_get_structure(caps, 0);
  tfcap_media own;
  const tfcap_status status = format_ask_output(route, in, described ? NULL : fields, &own);
  if (status == TFCAP_OK && own.rank)
    return array_fits_caps(&own, caps, described, error) && set_array(self, &own, caps, error);
  /* The program may have failed only because it needs a wanted size, which a picture's caps will
   * give it. */
  if (!(caps_are_pictures(fields) || succeeded(status, error)) ||
      !format_of_picture(self, true, caps, error))
    return false;
  if (!gst_structure_has_field(fields, "pixel-aspect-ratio")) self->media.pixel_aspect = 0;
  self->media.side_multiple = find_side_multiple(route, &in->media, &self->media);
  return true;
}

/* Whether two pictures of one size have so nearly the same shape that bars would be less than a
 * pixel wide. */
static bool same_shape_on_screen(const tfcap_media *a, const tfcap_media *b) {
  const double stretch = a->pixel_aspect / b->pixel_aspect;
  return fabs(stretch - 1) * a->width < 1 || fabs(1 / stretch - 1) * a->height < 1;
}

bool format_is_kept(const Route *route, const Format *in, const Format *out) {
  const tfcap_media *x = &in->media, *y = &out->media;
  if (!(route_is_empty(route) || route_keeps_input(route)) || in->in_cuda != out->in_cuda)
    return false;
  if (x->rank) return y->rank;
  tfcap_media made = *y;
  const bool same_shape =
      !route_is_empty(route) || y->pixel_aspect == 0 || same_shape_on_screen(x, y);
  return x->format == y->format && x->width == y->width && x->height == y->height &&
         x->matrix == y->matrix && x->range == y->range && x->siting == y->siting && same_shape &&
         route_output(route, x, &made) == TFCAP_OK && tfcap_media_colors_match(x, &made);
}

bool media_are_equal(const tfcap_media *a, const tfcap_media *b) {
  if (!a || !b) return a == b;
  return g_strcmp0(a->format, b->format) == 0 && a->width == b->width && a->height == b->height &&
         a->matrix == b->matrix && a->range == b->range && a->siting == b->siting &&
         a->interlaced == b->interlaced && a->rate == b->rate && a->rank == b->rank &&
         memcmp(a->shape, b->shape, sizeof a->shape) == 0 && a->transfer == b->transfer &&
         a->primaries == b->primaries && a->peak == b->peak && a->pixel_aspect == b->pixel_aspect &&
         a->orientation == b->orientation && a->side_multiple == b->side_multiple &&
         a->bottom_field_first == b->bottom_field_first && a->alternate == b->alternate &&
         a->has_overlays == b->has_overlays;
}

static GstStructure *picture_structure(bool bayer, bool cuda) {
  g_autoptr(GString) text = g_string_new(bayer ? CAPS_BAYER : CAPS_RAW);
  const char *name = NULL, *separator = ", format = (string) { ";
  for (size_t i = 0; (name = tfcap_format_name(i)); i++) {
    if (!is_offered(name, bayer, cuda)) continue;
    g_string_append_printf(text, "%s%s", separator, name);
    separator = ", ";
  }
  g_string_append_printf(
      text, " }, width = [ 1, %d ], height = [ 1, %d ], framerate = " GST_VIDEO_FPS_RANGE,
      TFCAP_MAX_SIDE, TFCAP_MAX_SIDE);
  return gst_structure_from_string(text->str, NULL);
}

static void *make_picture_caps(void *bayer) {
  GstCaps *caps = gst_caps_new_full(picture_structure(false, false),
                                    bayer ? picture_structure(true, false) : NULL, NULL);
  if (cuda_memory_exists)
    gst_caps_append_structure_full(caps, picture_structure(false, true),
                                   gst_caps_features_from_string(FEATURE_CUDA));
  GST_MINI_OBJECT_FLAG_SET(caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  return caps;
}

GstCaps *format_picture_caps(bool bayer) {
  static GOnce once[] = {G_ONCE_INIT, G_ONCE_INIT};
  return gst_caps_copy(g_once(&once[bayer], make_picture_caps, GINT_TO_POINTER(bayer)));
}
