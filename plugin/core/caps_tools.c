#include "caps_tools.h"

bool caps_are_pictures(const GstStructure *caps) {
  return gst_structure_has_name(caps, CAPS_RAW) || gst_structure_has_name(caps, CAPS_BAYER);
}

bool caps_have_feature(const GstCaps *caps, guint index, const char *feature) {
  const GstCapsFeatures *features = gst_caps_get_features(caps, index);
  return !gst_caps_features_is_any(features) && gst_caps_features_contains(features, feature);
}

bool field_is(const GstStructure *caps, const char *name, const char *value) {
  return g_strcmp0(gst_structure_get_string(caps, name), value) == 0;
}

void copy_field(GstStructure *to, const GstStructure *from, const char *name) {
  const GValue *value = gst_structure_get_value(from, name);
  if (value) gst_structure_set_value(to, name, value);
}

GstCaps *caps_by_feature(const GstCaps *caps, const char *feature, bool with) {
  if (gst_caps_is_any(caps) && !with) return gst_caps_new_any();
  GstCaps *part = gst_caps_new_empty();
  for (guint i = 0; i < gst_caps_get_size(caps); i++)
    if (caps_have_feature(caps, i, feature) == with)
      gst_caps_append(part, gst_caps_copy_nth(caps, i));
  return part;
}

GstCaps *caps_plain(const GstCaps *caps) {
  GstCaps *plain = gst_caps_copy(caps);
  for (guint i = 0; i < gst_caps_get_size(plain); i++) {
    if (!caps_have_feature(plain, i, FEATURE_OVERLAY) &&
        !caps_have_feature(plain, i, FEATURE_FIELDS))
      continue;
    GstCapsFeatures *features = gst_caps_get_features(plain, i);
    gst_caps_features_remove(features, FEATURE_OVERLAY);
    gst_caps_features_remove(features, FEATURE_FIELDS);
    if (gst_caps_features_get_size(features) == 0) gst_caps_set_features(plain, i, NULL);
  }
  return plain;
}

static void append_with(GstCaps *caps, const GstStructure *fields, const char *features) {
  gst_caps_append_structure_full(caps, gst_structure_copy(fields),
                                 gst_caps_features_from_string(features));
}

/* System memory may be named beside the feature or left out, and GStreamer tells the two apart. */
GstCaps *caps_with_overlay(const GstCaps *caps) {
  GstCaps *result = gst_caps_new_empty();
  for (guint i = 0; i < gst_caps_get_size(caps); i++) {
    const GstStructure *each = gst_caps_get_structure(caps, i);
    if (!gst_structure_has_name(each, CAPS_RAW)) continue;
    if (caps_have_feature(caps, i, FEATURE_CUDA)) {
      append_with(result, each, FEATURE_CUDA "," FEATURE_OVERLAY);
    } else {
      append_with(result, each, GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY "," FEATURE_OVERLAY);
      append_with(result, each, FEATURE_OVERLAY);
    }
  }
  return result;
}

char *caps_find_conflict(const GstCaps *theirs, const GstCaps *ours) {
  if (gst_caps_get_size(theirs) == 0) return NULL;
  const GstStructure *all = gst_caps_get_structure(theirs, 0);
  const GstCapsFeatures *features = gst_caps_get_features(theirs, 0);
  g_autoptr(GstCaps) part = gst_caps_new_empty_simple(gst_structure_get_name(all));
  gst_caps_set_features(part, 0, gst_caps_features_new_any());
  if (!gst_caps_can_intersect(part, ours)) return g_strdup(gst_structure_get_name(all));
  gst_caps_set_features(part, 0, gst_caps_features_copy(features));
  if (!gst_caps_can_intersect(part, ours)) return gst_caps_features_to_string(features);

  for (guint i = 0; i < (guint)gst_structure_n_fields(all); i++) {
    const char *name = gst_structure_nth_field_name(all, i);
    copy_field(gst_caps_get_structure(part, 0), all, name);
    if (gst_caps_can_intersect(part, ours)) continue;
    g_autofree char *value = gst_value_serialize(gst_structure_get_value(all, name));
    return g_strdup_printf("%s=%.200s", name, value ? value : "?");
  }
  return NULL;
}
