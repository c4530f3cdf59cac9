#include "regions.h"

#include "mapping.h"

#ifdef HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

bool is_analytics_meta(const GstMeta *meta) {
  return g_str_equal(g_type_name(meta->info->api), "GstAnalyticsRelationMetaAPI");
}

static void clear_region(void *data) {
  const tfcap_array *region = data;
  g_free((void *)region->name);
  g_free((void *)region->data);
}

static void add_region(GArray *regions, GQuark label, int x, int y, float width, float height) {
  const float box[] = {(float)x, (float)y, width, height};
  tfcap_array region = {sizeof region,
                        g_strjoin("/", TFCAP_REGIONS, g_quark_to_string(label), NULL),
                        "float32",
                        g_memdup2(box, sizeof box),
                        2,
                        {1, 4}};
  g_array_append_val(regions, region);
}

static bool add_objects(GArray *regions G_GNUC_UNUSED, GstMeta *meta G_GNUC_UNUSED,
                        Error *error G_GNUC_UNUSED) {
#ifdef HAVE_ANALYTICS
  GstAnalyticsODMtd object;
  void *state = NULL;
  int x = 0, y = 0, width = 0, height = 0;
  while (gst_analytics_relation_meta_iterate((GstAnalyticsRelationMeta *)meta, &state,
                                             gst_analytics_od_mtd_get_mtd_type(), &object))
    if (gst_analytics_od_mtd_get_location(&object, &x, &y, &width, &height, NULL))
      add_region(regions, gst_analytics_od_mtd_get_obj_type(&object), x, y, (float)width,
                 (float)height);
  return true;
#else
  return FAIL(error, CORE, DISABLED,
              "a buffer has analytics metadata, and tfcap was built without gstreamer-analytics");
#endif
}

GArray *regions_of(GstBuffer *buffer, const Format *format, Error *error) {
  g_autoptr(GArray) regions = g_array_new(FALSE, FALSE, sizeof(tfcap_array));
  void *state = NULL;
  g_array_set_clear_func(regions, clear_region);
  for (GstMeta *meta = NULL; (meta = gst_buffer_iterate_meta(buffer, &state));) {
    const GstVideoRegionOfInterestMeta *region = (const void *)meta;
    /* A detector's box that starts left of the picture has wrapped around in these fields. */
    if (meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
      add_region(regions, region->roi_type, (int)region->x, (int)region->y, (float)region->w,
                 (float)region->h);
    if (is_analytics_meta(meta) && !add_objects(regions, meta, error)) return NULL;
  }
  int origin[2];
  mapping_origin(buffer, format, origin);
  for (guint i = 0; i < regions->len; i++)
    for (int axis = 0; axis < 2; axis++)
      ((float *)g_array_index(regions, tfcap_array, i).data)[axis] -= (float)origin[axis];
  return g_steal_pointer(&regions);
}
