/* What tfcapmix attaches for each of its cameras. */
#include "element/scene.h"

#include <gst/analytics/analytics.h>

#define CAMERAS " appsrc name=c0 ! m.sink_0 appsrc name=c1 ! m.sink_1 appsrc name=c2 ! m.sink_3"
#define CLASSIFY_CROPS \
  "d = " DETECT "; d | attach; crops(in[3], d, 8, 8, max=4) | " CLASSIFY " | attach; "
#define OF_RED \
  "person 0.90 24,16 16x16 (cat 0.84 dog 0.11); car 0.80 72,28 32x24 (dog 0.67 fox 0.24)"
#define OF_GREEN "car 0.60 48,24 32x16"

/* Item 2 is missing. */
static const Color colors[] = {GREEN, BLACK, RED};
enum { FRAMES = 3 };

static GstBuffer *last_frame_of(tfcap_device *device, const char *graph) {
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device, "tfcapmix name=m graph=\"%s\" ! fakesink name=out" CAMERAS, with_models(graph));
  const GPtrArray *out = collect(pipeline, "out");
  feed_cameras(pipeline, colors, G_N_ELEMENTS(colors), FRAMES);
  run_to_end(pipeline);
  g_assert_cmpuint(out->len, ==, FRAMES);
  g_assert_cmpuint(stat_of(child(pipeline, "m"), "launches"), ==, FRAMES);
  return buffer_at(out, FRAMES - 1);
}

static void boxes_land_in_their_cells(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  GstBuffer *wall = last_frame_of(device, CLASSIFY_CROPS "scale(64, 32) | grid(2)");
  assert_analytics(wall, "car 0.60 24,12 16x8; person 0.90 76,40 8x8 (cat 0.84 "
                         "dog 0.11); car 0.80 100,46 16x12 (dog 0.67 fox 0.24)");
  assert_analytics(metas_in(entry_of(wall, "items", 0)), OF_GREEN);
  assert_analytics(metas_in(entry_of(wall, "items", 3)), OF_RED);
}

/* The cells show the columns from 32 to 64, which have no part of the red camera's car. */
static void boxes_end_with_their_cells(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  GstBuffer *wall = last_frame_of(device, DETECT " | attach; crop(32, 0, 32, 64) | grid(4)");
  assert_analytics(wall, "car 0.60 16,24 16x16; person 0.90 96,16 8x16");
}

static void classes_of_whole_cameras_cover_their_cells(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  GstBuffer *wall = last_frame_of(device, "small = scale(64, 32, method=nearest); small | " CLASSIFY
                                          " | attach; small | grid(2)");
  assert_analytics(wall,
                   "fox 0.91 0,0 64x32 (fox 0.91 cat 0.05); cat 0.33 64,0 64x32 (cat 0.33 dog "
                   "0.33); cat 0.84 64,32 64x32 (cat 0.84 dog 0.11)");
  assert_analytics(metas_in(entry_of(wall, "items", 0)), "(fox 0.91 cat 0.05)");
}

static void the_only_camera_of_a_wall_keeps_its_cell(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device, "%s",
      with_models("tfcapmix name=m batch-size=2 graph=\"small = scale(64, 32, method=nearest); "
                  "small | " CLASSIFY
                  " | attach; small | grid(2)\" ! fakesink name=out appsrc name=c0 ! m.sink_1"));
  const GPtrArray *out = collect(pipeline, "out");
  feed_cameras(pipeline, colors, 1, 1);
  run_to_end(pipeline);
  assert_analytics(buffer_at(out, 0), "fox 0.91 64,0 64x32 (fox 0.91 cat 0.05)");
}

static void a_picked_camera_has_only_its_own_boxes(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  assert_analytics(last_frame_of(device, CLASSIFY_CROPS "in[3] | invert"), OF_RED);
}

static void crops_lead_to_the_metas_of_their_cameras(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  GstBuffer *tensor = last_frame_of(
      device, "d = " DETECT "; d | attach; crops(in[3], d, 8, 8, label='car', max=4) | tensor");
  GString *cars = g_string_new(NULL);
  const guint count = gst_value_array_get_size(gst_structure_get_value(meta_of(tensor), "items"));
  assert_analytics(tensor, "");
  for (guint i = 0; i < count; i++) {
    const GstStructure *item = entry_of(tensor, "items", i);
    gboolean is_valid = FALSE;
    GstAnalyticsODMtd object;
    int x = 0, y = 0, width = 0, height = 0;
    guint id = 0;
    g_assert_true(gst_structure_get_boolean(item, "valid", &is_valid));
    g_assert_cmpint(gst_structure_get_uint(item, "id", &id), ==, is_valid);
    if (!is_valid) continue;
    g_assert_true(gst_analytics_relation_meta_get_od_mtd(
        gst_buffer_get_analytics_relation_meta(metas_in(item)), id, &object));
    gst_analytics_od_mtd_get_location(&object, &x, &y, &width, &height, NULL);
    g_string_append_printf(cars, "%s %d,%d; ", gst_structure_get_string(item, "source"), x, y);
  }
  g_autofree char *text = g_string_free(cars, FALSE);
  g_assert_cmpstr(text, ==, "sink_3 72,28; ");
}

static void each_camera_gets_its_own_boxes_back(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device, "%s",
      with_models("tfcapmix name=m graph=\"" CLASSIFY_CROPS "in\"" CAMERAS
                  " m.src_0 ! queue ! fakesink name=green m.src_1 ! queue ! fakesink name=black"
                  " m.src_3 ! queue ! fakesink name=red"));
  const GPtrArray *green = collect(pipeline, "green"), *black = collect(pipeline, "black"),
                  *red = collect(pipeline, "red");
  feed_cameras(pipeline, colors, G_N_ELEMENTS(colors), FRAMES);
  run_to_end(pipeline);
  for (guint i = 0; i < FRAMES; i++) {
    assert_analytics(buffer_at(green, i), OF_GREEN);
    assert_analytics(buffer_at(black, i), "");
    assert_analytics(buffer_at(red, i), OF_RED);
  }
}

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_test("boxes-land-in-their-cells", boxes_land_in_their_cells);
  add_test("boxes-end-with-their-cells", boxes_end_with_their_cells);
  add_test("classes-of-whole-cameras-cover-their-cells",
           classes_of_whole_cameras_cover_their_cells);
  add_test("the-only-camera-of-a-wall-keeps-its-cell", the_only_camera_of_a_wall_keeps_its_cell);
  add_test("a-picked-camera-has-only-its-own-boxes", a_picked_camera_has_only_its_own_boxes);
  add_test("crops-lead-to-the-metas-of-their-cameras", crops_lead_to_the_metas_of_their_cameras);
  add_test("each-camera-gets-its-own-boxes-back", each_camera_gets_its_own_boxes_back);
  return g_test_run();
}
