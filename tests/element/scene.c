#include "element/scene.h"

#include <gst/analytics/analytics.h>

/* A model that adds up a row of `table` for each of red, green and blue that a picture has anywhere. */
static void write_model(const char *name, const char *shape, int length, const char *table) {
  g_autofree char *text = g_strdup_printf(
      "input x float32 batch 3 height width; output y float32 batch %s;"
      "const table float32 3 %d = %s; const shape int64 %d = -1 %s;"
      "ReduceMax x > most axes=2,3 keepdims=0; Round most > has; MatMul has table > sum;"
      "Reshape sum shape > y",
      shape, length, table, strchr(shape, ' ') ? 3 : 2, shape);
  onnx_file(name, text);
}

/* The detector's four anchors have centres across and down, widths, heights and the two classes' scores. A
 * pixel of its input is 4 of the picture, which starts at row 8. For red, the third anchor repeats the
 * person, and the fourth has a low score. */
static void write_models(void) {
  write_model("detector.onnx", "6 4", 24,
              "8 22 8.25 28  14 18 14 10  4 8 4 2  4 6 4 2  0.9 0 0.7 0.1  0 0.8 0 0 "
              "16 0 0 0  16 0 0 0  8 0 0 0  4 0 0 0  0 0 0 0  0.6 0 0 0 "
              "0 0 0 0  0 0 0 0  0 0 0 0  0 0 0 0  0 0 0 0  0 0 0 0");
  write_model("classifier.onnx", "3", 3, "0 2 1  0 0 3  4 0 0");
}

const char *with_models(const char *text) {
  GString *result = g_string_new(text);
  write_models();
  test_file("things.txt", "person\ncar\n");
  test_file("animals.txt", "cat\ndog\nfox\n");
  g_string_replace(result, "DIR", test_folder(), 0);
  g_test_queue_free(result->str);
  return g_string_free(result, FALSE);
}

GstBuffer *scene_buffer(Color color, int number) {
  enum { WIDTH = 128, HEIGHT = 64 };
  GstBuffer *buffer = numbered_buffer((gsize)4 * WIDTH * HEIGHT, number);
  GstMapInfo map;
  g_assert_true(gst_buffer_map(buffer, &map, GST_MAP_WRITE));
  for (gsize i = 0; i < map.size / 4; i++) {
    const bool is_blue = color == RED && i % WIDTH >= 12 && i % WIDTH < 52;
    const guint8 pixel[] = {color == RED ? 255 : 0, color == GREEN ? 255 : 0, is_blue ? 255 : 0,
                            255};
    memcpy(map.data + 4 * i, pixel, sizeof pixel);
  }
  gst_buffer_unmap(buffer, &map);
  return buffer;
}

void feed_cameras(GstElement *pipeline, const Color *colors, guint num_cameras, int frames) {
  g_autoptr(GstCaps) caps = gst_caps_from_string(SCENE);
  for (guint i = 0; i < num_cameras; i++) {
    g_autofree char *name = g_strdup_printf("c%u", i);
    g_object_set(child(pipeline, name), "caps", caps, "format", GST_FORMAT_TIME, NULL);
  }
  gst_element_set_state(pipeline, GST_STATE_PAUSED);
  for (guint i = 0; i < num_cameras; i++) {
    g_autofree char *name = g_strdup_printf("c%u", i);
    GstAppSrc *source = GST_APP_SRC(child(pipeline, name));
    for (int n = 0; n < frames; n++) gst_app_src_push_buffer(source, scene_buffer(colors[i], n));
    gst_app_src_end_of_stream(source);
  }
}

static void append_classes(GString *text, GstAnalyticsClsMtd *classes) {
  for (gsize i = 0; i < gst_analytics_cls_mtd_get_length(classes); i++)
    g_string_append_printf(text, "%s%s %.2f", i ? " " : "(",
                           g_quark_to_string(gst_analytics_cls_mtd_get_quark(classes, i)),
                           (double)gst_analytics_cls_mtd_get_level(classes, i));
  g_string_append_c(text, ')');
}

static void append_object(GString *text, GstAnalyticsODMtd *object) {
  int x = 0, y = 0, width = 0, height = 0;
  float score = 0;
  void *state = NULL;
  GstAnalyticsClsMtd classes;
  g_assert_true(gst_analytics_od_mtd_get_location(object, &x, &y, &width, &height, &score));
  g_string_append_printf(text, "%s %.2f %d,%d %dx%d",
                         g_quark_to_string(gst_analytics_od_mtd_get_obj_type(object)),
                         (double)score, x, y, width, height);
  while (gst_analytics_relation_meta_get_direct_related(
      object->meta, object->id, GST_ANALYTICS_REL_TYPE_RELATE_TO,
      gst_analytics_cls_mtd_get_mtd_type(), &state, &classes))
    append_classes(g_string_append_c(text, ' '), &classes);
}

static bool has_object(const GstAnalyticsMtd *classes) {
  for (guint id = 0; id < gst_analytics_relation_get_length(classes->meta); id++)
    if (gst_analytics_relation_meta_get_relation(classes->meta, id, classes->id)) return true;
  return false;
}

void assert_analytics(GstBuffer *buffer, const char *expected) {
  g_assert_nonnull(buffer);
  GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta(buffer);
  g_autoptr(GString) text = g_string_new(NULL);
  void *state = NULL;
  GstAnalyticsMtd each;
  while (meta &&
         gst_analytics_relation_meta_iterate(meta, &state, GST_ANALYTICS_MTD_TYPE_ANY, &each)) {
    const GstAnalyticsMtdType type = gst_analytics_mtd_get_mtd_type(&each);
    const bool is_object = type == gst_analytics_od_mtd_get_mtd_type();
    if (!is_object && (type != gst_analytics_cls_mtd_get_mtd_type() || has_object(&each))) continue;
    if (text->len) g_string_append(text, "; ");
    (is_object ? append_object : append_classes)(text, &each);
  }
  g_assert_cmpstr(text->str, ==, expected);
}

const GstStructure *tensor_item(GstBuffer *buffer, const char *id, guint row) {
  const GstStructure *all =
      gst_value_get_structure(gst_structure_get_value(meta_of(buffer), "tensors"));
  const GstStructure *own = gst_value_get_structure(gst_structure_get_value(all, id));
  return gst_value_get_structure(
      gst_value_array_get_value(gst_structure_get_value(own, "items"), row));
}

void assert_item_id(const GstStructure *item, int id) {
  guint found = 0;
  g_assert_cmpint(gst_structure_get_uint(item, "id", &found) ? (int)found : -1, ==, id);
}

GstBuffer *metas_in(const GstStructure *item) {
  return gst_value_get_buffer(gst_structure_get_value(item, "metas"));
}
