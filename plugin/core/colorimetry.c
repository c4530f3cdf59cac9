#include "colorimetry.h"

#include "caps_tools.h"

/* Each table pairs GStreamer's value with the library's, and ends in zeros. If one of the library's
 * values appears more than once, caps get its first pair. */
typedef struct {
  unsigned theirs, ours;
} Pair;

static const Pair matrices[] = {{GST_VIDEO_COLOR_MATRIX_BT601, TFCAP_MATRIX_BT601},
                                {GST_VIDEO_COLOR_MATRIX_BT709, TFCAP_MATRIX_BT709},
                                {GST_VIDEO_COLOR_MATRIX_BT2020, TFCAP_MATRIX_BT2020},
                                {GST_VIDEO_COLOR_MATRIX_FCC, TFCAP_MATRIX_FCC},
                                {GST_VIDEO_COLOR_MATRIX_SMPTE240M, TFCAP_MATRIX_SMPTE240M},
                                {0}};

static const Pair ranges[] = {{GST_VIDEO_COLOR_RANGE_0_255, TFCAP_RANGE_FULL},
                              {GST_VIDEO_COLOR_RANGE_16_235, TFCAP_RANGE_LIMITED},
                              {0}};

static const Pair transfers[] = {{GST_VIDEO_TRANSFER_BT709, TFCAP_TRANSFER_BT709},
                                 {GST_VIDEO_TRANSFER_BT601, TFCAP_TRANSFER_BT709},
                                 {GST_VIDEO_TRANSFER_BT2020_10, TFCAP_TRANSFER_BT709},
                                 {GST_VIDEO_TRANSFER_BT2020_12, TFCAP_TRANSFER_BT709},
                                 {GST_VIDEO_TRANSFER_SMPTE240M, TFCAP_TRANSFER_BT709},
                                 {GST_VIDEO_TRANSFER_SRGB, TFCAP_TRANSFER_SRGB},
                                 {GST_VIDEO_TRANSFER_GAMMA18, TFCAP_TRANSFER_GAMMA18},
                                 {GST_VIDEO_TRANSFER_GAMMA20, TFCAP_TRANSFER_GAMMA20},
                                 {GST_VIDEO_TRANSFER_GAMMA22, TFCAP_TRANSFER_GAMMA22},
                                 {GST_VIDEO_TRANSFER_ADOBERGB, TFCAP_TRANSFER_GAMMA22},
                                 {GST_VIDEO_TRANSFER_GAMMA28, TFCAP_TRANSFER_GAMMA28},
                                 {GST_VIDEO_TRANSFER_GAMMA10, TFCAP_TRANSFER_LINEAR},
                                 {GST_VIDEO_TRANSFER_SMPTE2084, TFCAP_TRANSFER_PQ},
                                 {GST_VIDEO_TRANSFER_ARIB_STD_B67, TFCAP_TRANSFER_HLG},
                                 {0}};

static const Pair primaries[] = {{GST_VIDEO_COLOR_PRIMARIES_BT709, TFCAP_PRIMARIES_BT709},
                                 {GST_VIDEO_COLOR_PRIMARIES_SMPTE170M, TFCAP_PRIMARIES_SMPTE170M},
                                 {GST_VIDEO_COLOR_PRIMARIES_SMPTE240M, TFCAP_PRIMARIES_SMPTE170M},
                                 {GST_VIDEO_COLOR_PRIMARIES_BT470BG, TFCAP_PRIMARIES_BT470BG},
                                 {GST_VIDEO_COLOR_PRIMARIES_BT470M, TFCAP_PRIMARIES_BT470M},
                                 {GST_VIDEO_COLOR_PRIMARIES_BT2020, TFCAP_PRIMARIES_BT2020},
                                 {GST_VIDEO_COLOR_PRIMARIES_SMPTEEG432, TFCAP_PRIMARIES_DISPLAY_P3},
                                 {GST_VIDEO_COLOR_PRIMARIES_SMPTERP431, TFCAP_PRIMARIES_DCI_P3},
                                 {GST_VIDEO_COLOR_PRIMARIES_ADOBERGB, TFCAP_PRIMARIES_ADOBE_RGB},
                                 {0}};

/* Both look-ups give 0 for a value that the table lacks, which means the default or unknown. */
static unsigned ours(const Pair *table, unsigned value) {
  while (table->ours && table->theirs != value) table++;
  return table->ours;
}

static unsigned theirs(const Pair *table, unsigned value) {
  while (table->ours && table->ours != value) table++;
  return table->theirs;
}

static tfcap_siting siting_of(GstVideoChromaSite site) {
  bool left = site & GST_VIDEO_CHROMA_SITE_H_COSITED, top = site & GST_VIDEO_CHROMA_SITE_V_COSITED;
  if (site == GST_VIDEO_CHROMA_SITE_UNKNOWN) return TFCAP_SITING_DEFAULT;
  if (left) return top ? TFCAP_SITING_TOP_LEFT : TFCAP_SITING_LEFT;
  return top ? TFCAP_SITING_TOP : TFCAP_SITING_CENTER;
}

static GstVideoColorimetry stated_in(const GstStructure *caps) {
  const char *text = gst_structure_get_string(caps, "colorimetry");
  GstVideoColorimetry stated;
  return text && gst_video_colorimetry_from_string(&stated, text) ? stated
                                                                  : (GstVideoColorimetry){0};
}

/* The brightest pixel that the stream declares, or else the peak of the display that it was graded on.
 * Numbers that cannot be either, as from a muxer that mistook the unit, count as unknown. */
static double peak_of(const GstStructure *caps) {
  enum { LEAST_NITS = 100, MOST_NITS = 10000, UNITS_A_NIT = 10000 };
  const char *content = gst_structure_get_string(caps, "content-light-level"),
             *display = gst_structure_get_string(caps, "mastering-display-info");
  GstVideoContentLightLevel level = {0};
  GstVideoMasteringDisplayInfo graded = {0};
  if (content) gst_video_content_light_level_from_string(&level, content);
  if (display) gst_video_mastering_display_info_from_string(&graded, display);
  const double nits[] = {level.max_content_light_level,
                         (double)graded.max_display_mastering_luminance / UNITS_A_NIT};
  for (size_t i = 0; i < G_N_ELEMENTS(nits); i++)
    if (nits[i] >= LEAST_NITS && nits[i] <= MOST_NITS) return nits[i];
  return 0;
}

void colorimetry_read(const GstStructure *caps, bool is_output, GstVideoInfo *info,
                      tfcap_media *media) {
  const GstVideoColorimetry stated = stated_in(caps);
  GstVideoColorimetry *color = &info->colorimetry;
  /* GStreamer drops the whole of a colorimetry whose matrix is unknown or does not suit the format. */
  if (stated.range) color->range = stated.range;
  if (stated.transfer) color->transfer = stated.transfer;
  if (stated.primaries) color->primaries = stated.primaries;
  media->matrix = ours(matrices, color->matrix);
  media->range = ours(ranges, color->range);
  media->siting = siting_of(info->chroma_site);
  media->transfer = ours(transfers, is_output ? stated.transfer : color->transfer);
  media->primaries = ours(primaries, is_output ? stated.primaries : color->primaries);
  media->peak = peak_of(caps);
}

/* The library fills in a default for what the input leaves open, which does not count as a
 * change. */
bool colorimetry_is_kept(const tfcap_media *in, const tfcap_media *made) {
  return tfcap_media_colors_match(in, made) && (!in->transfer || in->transfer == made->transfer) &&
         (!in->primaries || in->primaries == made->primaries);
}

void colorimetry_follow(GstVideoColorimetry *color, const tfcap_media *in,
                        const tfcap_media *made) {
  if (colorimetry_is_kept(in, made)) return;
  const bool is_wide = made->primaries == TFCAP_PRIMARIES_BT2020;
  color->transfer = theirs(transfers, made->transfer);
  color->primaries = theirs(primaries, made->primaries);
  if (color->matrix == GST_VIDEO_COLOR_MATRIX_RGB) return;
  if (is_wide || color->matrix == GST_VIDEO_COLOR_MATRIX_BT2020 ||
      made->primaries == TFCAP_PRIMARIES_BT709)
    color->matrix = is_wide ? GST_VIDEO_COLOR_MATRIX_BT2020 : GST_VIDEO_COLOR_MATRIX_BT709;
}

void colorimetry_carry_hdr(const GstStructure *input, const tfcap_media *in,
                           const tfcap_media *made, GstStructure *out) {
  enum { ASSUMED_NITS = 1000 }; /* The peak of PQ whose caps state none. */
  static const char *const fields[] = {HDR_FIELDS};
  const tfcap_transfer stated = ours(transfers, stated_in(out).transfer);
  const tfcap_media before = {sizeof before, .transfer = in->transfer},
                    after = {sizeof after, .transfer = stated ? stated : made->transfer};
  const bool has_other_peak =
      in->transfer == TFCAP_TRANSFER_PQ && in->peak > 0 && made->peak != in->peak;
  const bool holds = tfcap_media_colors_match(&before, &after) && !has_other_peak;
  for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
    /* A value that differs from the input's was asked for by downstream, so it stays. */
    const char *now = gst_structure_get_string(out, fields[i]);
    if (holds && !now) copy_field(out, input, fields[i]);
    if (!holds && now && field_is(input, fields[i], now))
      gst_structure_remove_field(out, fields[i]);
  }
  /* The output also shows a brighter input. Downstream would clip that unless it is told the peak. */
  if (in->transfer == TFCAP_TRANSFER_PQ && after.transfer == TFCAP_TRANSFER_PQ &&
      made->peak > (in->peak > 0 ? in->peak : ASSUMED_NITS) &&
      !gst_structure_has_field(out, "content-light-level")) {
    g_autofree char *level =
        gst_video_content_light_level_to_string(&(GstVideoContentLightLevel){(guint16)made->peak});
    gst_structure_set(out, "content-light-level", G_TYPE_STRING, level, NULL);
  }
}
