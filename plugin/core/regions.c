#include "regions.h"

#include "mapping.h"

#ifdef HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

enum { ID_LIMIT = 1 << 24 }; /* A float holds every whole number below it. */

bool is_analytics_meta(const GstMeta *meta) {
  return g_str_equal(g_type_name(meta->info->api), "GstAnalyticsRelationMetaAPI");
}

/* A detector's box that starts left of the picture has wrapped around in the unsigned fields. */
static void add_region(GArray *regions, GstVideoRegionOfInterestMeta *meta) {
  const GstStructure *detection = gst_video_region_of_interest_meta_get_param(meta, "detection");
  double score = 1;
  if (detection) gst_structure_get_double(detection, "confidence", &score);
  const Region region = {(float)(int)meta->x, (float)(int)meta->y, (float)meta->w, (float)meta->h,
                         (float)score,        (float)meta->id,     meta->roi_type};
  g_array_append_val(regions, region);
}

static bool add_objects(GArray *regions G_GNUC_UNUSED, GstMeta *meta G_GNUC_UNUSED,
                        GstBuffer *buffer G_GNUC_UNUSED, Error *error G_GNUC_UNUSED) {
#ifdef HAVE_ANALYTICS
  GstAnalyticsRelationMeta *objects = (GstAnalyticsRelationMeta *)meta;
  const bool is_first = objects == gst_buffer_get_analytics_relation_meta(buffer);
  GstAnalyticsODMtd object;
  void *state = NULL;
  int x = 0, y = 0, width = 0, height = 0;
  float score = 0;
  while (gst_analytics_relation_meta_iterate(objects, &state, gst_analytics_od_mtd_get_mtd_type(),
                                             &object)) {
    if (!gst_analytics_od_mtd_get_location(&object, &x, &y, &width, &height, &score)) continue;
    const GQuark label = gst_analytics_od_mtd_get_obj_type(&object);
    const Region region = {(float)x, (float)y,         (float)width, (float)height,
                           score,    (float)object.id, label,        is_first};
    g_array_append_val(regions, region);
  }
  return true;
#else
  return FAIL(error, CORE, DISABLED,
              "a buffer has analytics metadata, and tfcap was built without gstreamer-analytics");
#endif
}

static bool claim(GHashTable *taken, float id) {
  return id >= 0 && id < ID_LIMIT && g_hash_table_add(taken, GINT_TO_POINTER((int)id));
}

/* Detected objects keep their ids. So does a region of interest, unless its id is taken: many detectors
 * leave them all at 0. */
static void make_ids_unique(GArray *regions) {
  g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
  Region *all = (Region *)regions->data;
  for (guint i = 0; i < regions->len; i++)
    if (all[i].is_object) claim(taken, all[i].id);
  for (guint i = 0; i < regions->len; i++)
    if (!all[i].is_object && !claim(taken, all[i].id)) all[i].id = -1;
  int next = 0;
  for (guint i = 0; i < regions->len; i++) {
    if (all[i].id >= 0) continue;
    while (!claim(taken, (float)next)) next++;
    all[i].id = (float)next;
  }
}

GArray *regions_of(GstBuffer *buffer, const Format *format, Error *error) {
  g_autoptr(GArray) regions = g_array_new(FALSE, FALSE, sizeof(Region));
  void *state = NULL;
  for (GstMeta *meta = NULL; (meta = gst_buffer_iterate_meta(buffer, &state));) {
    if (meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
      add_region(regions, (GstVideoRegionOfInterestMeta *)meta);
    if (is_analytics_meta(meta) && !add_objects(regions, meta, buffer, error)) return NULL;
  }
  if (regions->len) make_ids_unique(regions);
  int origin[2];
  mapping_origin(buffer, format, origin);
  for (guint i = 0; i < regions->len; i++) {
    g_array_index(regions, Region, i).x -= (float)origin[0];
    g_array_index(regions, Region, i).y -= (float)origin[1];
  }
  return g_steal_pointer(&regions);
}

const Region *regions_find(const GArray *regions, int64_t id) {
  for (guint i = 0; regions && i < regions->len; i++)
    if ((int64_t)g_array_index(regions, Region, i).id == id)
      return &g_array_index(regions, Region, i);
  return NULL;
}

static void free_name(void *array) { g_free((void *)((tfcap_array *)array)->name); }

GArray *regions_as_arrays(const GArray *regions) {
  GArray *arrays = g_array_sized_new(FALSE, FALSE, sizeof(tfcap_array), regions->len);
  g_array_set_clear_func(arrays, free_name);
  for (guint i = 0; i < regions->len; i++) {
    const Region *region = &g_array_index(regions, Region, i);
    char *name = g_strjoin("/", TFCAP_REGIONS, g_quark_to_string(region->label), NULL);
    const tfcap_array array = {sizeof array, name, "float32", region, 2, {1, 6}};
    g_array_append_val(arrays, array);
  }
  return arrays;
}
