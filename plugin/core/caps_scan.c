#include "caps_scan.h"

#include <gst/video/video.h>

static bool may_be(const GstStructure *caps, const char *modes) {
  g_autofree char *text =
      g_strdup_printf("%s, interlace-mode=%s", gst_structure_get_name(caps), modes);
  g_autoptr(GstStructure) asked = gst_structure_from_string(text, NULL);
  return gst_structure_can_intersect(caps, asked);
}

/* A rate that is not fixed becomes the full range of rates. */
static void multiply_rate(GstStructure *caps, int above, int below) {
  int frames = 0, seconds = 1;
  if (above == below || !gst_structure_has_field(caps, "framerate")) return;
  if (gst_structure_get_fraction(caps, "framerate", &frames, &seconds) &&
      gst_util_fraction_multiply(frames, seconds, above, below, &frames, &seconds))
    gst_structure_set(caps, "framerate", GST_TYPE_FRACTION, frames, seconds, NULL);
  else
    gst_structure_set(caps, "framerate", GST_TYPE_FRACTION_RANGE, 0, 1, G_MAXINT, 1, NULL);
}

/* Copies the caps with their rate multiplied by above / below. Pictures get this interlace mode and
 * no field order. */
static GstCaps *rescanned(const GstCaps *caps, const char *mode, int above, int below) {
  GstCaps *result = gst_caps_copy(caps);
  for (guint i = 0; i < gst_caps_get_size(result); i++) {
    GstStructure *each = gst_caps_get_structure(result, i);
    multiply_rate(each, above, below);
    if (!caps_are_pictures(each)) continue;
    gst_structure_remove_field(each, "field-order");
    gst_structure_set(each, "interlace-mode", G_TYPE_STRING, mode, NULL);
  }
  return result;
}

/* Those pictures among `caps` that can come one field to a buffer, marked as single fields. */
static GstCaps *as_single_fields(const GstCaps *caps) {
  GstCaps *result = gst_caps_new_empty();
  for (guint i = 0; i < gst_caps_get_size(caps); i++) {
    const GstStructure *each = gst_caps_get_structure(caps, i);
    if (!caps_are_pictures(each) || !may_be(each, "alternate")) continue;
    const GstCapsFeatures *own = gst_caps_get_features(caps, i);
    GstCapsFeatures *features =
        gst_caps_features_is_equal(own, GST_CAPS_FEATURES_MEMORY_SYSTEM_MEMORY)
            ? gst_caps_features_new_empty()
            : gst_caps_features_copy(own);
    GstStructure *fields = gst_structure_copy(each);
    gst_caps_features_add(features, FEATURE_FIELDS);
    gst_structure_set(fields, "interlace-mode", G_TYPE_STRING, "alternate", NULL);
    gst_caps_append_structure_full(result, fields, features);
  }
  return result;
}

GstCaps *caps_scan_outputs(GstCaps *made, const GstCaps *input, unsigned frames) {
  const GstStructure *from = gst_caps_get_structure(input, 0);
  if (!frames && !caps_have_feature(input, 0, FEATURE_FIELDS)) return made;
  g_autoptr(GstCaps) given = made;
  if (!frames) return as_single_fields(given);
  GstCaps *result = gst_caps_new_empty();
  if (may_be(from, "progressive"))
    result = gst_caps_merge(result, rescanned(given, "progressive", 1, 1));
  if (may_be(from, "{interleaved, mixed, alternate}"))
    result = gst_caps_merge(result, rescanned(given, "progressive", (int)frames, 1));
  return result;
}

static bool takes_single_fields(const GstCaps *caps) {
  bool any = gst_caps_is_any(caps);
  for (guint i = 0; i < gst_caps_get_size(caps); i++)
    any = any || gst_caps_features_contains(gst_caps_get_features(caps, i), FEATURE_FIELDS);
  return any;
}

GstCaps *caps_scan_inputs(GstCaps *inputs, const GstCaps *outputs, unsigned frames) {
  static const char *const modes[] = {"interleaved", "mixed", "alternate"};
  if (!frames)
    return takes_single_fields(outputs) ? gst_caps_merge(inputs, as_single_fields(inputs)) : inputs;
  g_autoptr(GstCaps) given = inputs;
  GstCaps *result = rescanned(given, "progressive", 1, 1);
  for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
    GstCaps *interlaced = rescanned(given, modes[i], 1, (int)frames);
    gst_caps_append(result, as_single_fields(interlaced));
    gst_caps_append(result, interlaced);
  }
  return result;
}
