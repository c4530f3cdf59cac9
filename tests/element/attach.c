/* Boxes and classes that tfcap attaches, and the objects of its crops. With `-m thorough`, memory is watched
 * over 100,000 frames. */
#include "element/scene.h"
#include "support/heap.h"

#include <glib/gstdio.h>
#include <gst/analytics/analytics.h>

#define BOTH "person 0.90 24,16 16x16; car 0.80 72,28 32x24"
#define BOTH_CLASSIFIED \
  "person 0.90 24,16 16x16 (cat 0.84 dog 0.11); car 0.80 72,28 32x24 (dog 0.67 fox 0.24)"
#define FIND_AND_CLASSIFY \
  "d = " DETECT "; d | attach; crops(in, d, 8, 8, max=4) | " CLASSIFY " | attach; "
#define WHOLE_JOB FIND_AND_CLASSIFY "draw(in, d)"

static GstHarness *harness_for(tfcap_device *device, const char *graph) {
  g_autofree char *description = g_strdup_printf("tfcap graph=\"%s\"", with_models(graph));
  g_test_message("%s", graph);
  return harness_new(device, description, SCENE);
}

/* Takes ownership of `in`. */
static GstBuffer *run_one(tfcap_device *device, const char *graph, GstBuffer *in) {
  g_autoptr(GstHarness) harness = harness_for(device, graph);
  give_bus(harness);
  GstBuffer *out = gst_harness_push_and_pull(harness, in);
  assert_no_complaint(harness->element);
  return out;
}

static void boxes_ride_on_the_input(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  static const char *const found[] = {[BLACK] = "", [RED] = BOTH, [GREEN] = "car 0.60 48,24 32x16"};
  enum { FRAMES = 12 };
  g_autoptr(GstHarness) harness = harness_for(device, DETECT " | attach; in");
  GstMemory *sent[FRAMES];
  for (int n = 0; n < FRAMES; n++) {
    g_autoptr(GstBuffer) in = scene_buffer((Color)(n % 3), n);
    sent[n] = gst_buffer_peek_memory(in, 0);
    g_assert_cmpint(gst_harness_push(harness, n % 2 ? gst_buffer_ref(in) : g_steal_pointer(&in)),
                    ==, GST_FLOW_OK);
    if (in) assert_analytics(in, "");
  }
  for (int n = 0; n < FRAMES; n++) {
    g_autoptr(GstBuffer) out = gst_harness_pull(harness);
    g_assert_true(gst_buffer_peek_memory(out, 0) == sent[n]);
    assert_analytics(out, found[n % 3]);
  }
  g_assert_cmpuint(stat_of(tfcap_in(harness->element), "downloaded-bytes"), ==,
                   (guint64)FRAMES * 100 * 8 * sizeof(float));
}

static void boxes_are_in_the_pixels_of_the_output(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  static const struct {
    const char *output, *found;
  } cases[] = {{"scale(64, 32)", "person 0.90 12,8 8x8; car 0.80 36,14 16x12"},
               {"scale(64, 64, fit=letterbox)", "person 0.90 12,24 8x8; car 0.80 36,30 16x12"},
               {"scale(64, 32) | tensor", "person 0.90 12,8 8x8; car 0.80 36,14 16x12"},
               {"flip", "person 0.90 88,16 16x16; car 0.80 24,28 32x24"},
               {"rotate", "person 0.90 32,24 16x16; car 0.80 12,72 24x32"},
               {"crop(40, 0, 48, 40)", "car 0.80 32,28 16x12"},
               {"scale(2, 1)", "person 0.90 0,0 1x1; car 0.80 1,0 1x1"},
               {"crops(in, d, 8, 8, max=2) | grid(2)", "person 0.90 0,0 8x8; car 0.80 8,0 8x8"},
               {"crops(in, d, 8, 8, max=2) | tensor", BOTH},
               {"d", BOTH}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *graph = g_strconcat("d = " DETECT "; d | attach; ", cases[i].output, NULL);
    g_autoptr(GstBuffer) out = run_one(device, graph, scene_buffer(RED, 0));
    assert_analytics(out, cases[i].found);
  }
}

static void each_output_has_its_own_boxes(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device, "%s",
      with_models("appsrc name=c0 ! tfcap name=t graph=\"" DETECT " | attach; output small = "
                  "scale(64, 32); in\" ! queue ! fakesink name=whole "
                  "t.output_small ! queue ! fakesink name=small"));
  const GPtrArray *whole = collect(pipeline, "whole"), *small = collect(pipeline, "small");
  feed_cameras(pipeline, (Color[]){RED}, 1, 2);
  run_to_end(pipeline);
  assert_analytics(buffer_at(whole, 1), BOTH);
  assert_analytics(buffer_at(small, 1), "person 0.90 12,8 8x8; car 0.80 36,14 16x12");
}

static void an_unlinked_output_leaves_the_boxes(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  g_autoptr(GstBuffer) out =
      run_one(device, DETECT " | attach; output small = scale(8, 8); in", scene_buffer(RED, 0));
  assert_analytics(out, BOTH);
}

static void boxes_count_from_before_a_crop_meta(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  g_autoptr(GstHarness) harness = harness_for(device, DETECT " | attach; in");
  GstBuffer *in = gst_buffer_append(scene_buffer(BLACK, 0), scene_buffer(RED, 0));
  gst_harness_add_propose_allocation_meta(harness, GST_VIDEO_META_API_TYPE, NULL);
  gst_harness_add_propose_allocation_meta(harness, GST_VIDEO_CROP_META_API_TYPE, NULL);
  gst_buffer_add_video_meta(in, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_RGBA, 128, 128);
  add_crop(in, 0, 64, 128, 64);
  g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, in);
  g_assert_nonnull(gst_buffer_get_video_crop_meta(out));
  assert_analytics(out, "person 0.90 24,80 16x16; car 0.80 72,92 32x24");
}

static void boxes_without_a_place_get_a_warning(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  g_autoptr(GstHarness) harness = harness_for(device, DETECT " | attach; remap(in, in)");
  give_bus(harness);
  g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, scene_buffer(RED, 0));
  assert_analytics(out, "");
  assert_warning(harness->element, "Regions are dropped*");
}

static void the_best_boxes_stay_within_max(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  g_autoptr(GstBuffer) out =
      run_one(device, YOLO " | detections(yolo, max=1) | attach; in", scene_buffer(RED, 0));
  assert_analytics(out, "0 0.90 24,16 16x16");
}

static void classes_relate_to_their_objects(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  static const struct {
    const char *graph, *found;
  } cases[] = {{WHOLE_JOB, BOTH_CLASSIFIED},
               {"d = " DETECT "; crops(in, d, 8, 8) | " CLASSIFY " | attach; d | attach; in",
                BOTH_CLASSIFIED},
               {"d = " DETECT "; crops(in, d, 8, 8) | " CLASSIFY " | attach; in", BOTH_CLASSIFIED},
               {"d = " DETECT "; d | attach; crops(in, d, 8, 8, label='car') | " CLASSIFY
                " | attach; in",
                "person 0.90 24,16 16x16; car 0.80 72,28 32x24 (dog 0.67 fox 0.24)"},
               {"d = " DETECT "; d | attach; crops(in, d, 8, 8, max=1) | " CLASSIFY " | attach; in",
                "person 0.90 24,16 16x16 (cat 0.84 dog 0.11); car 0.80 72,28 32x24"},
               {"d = " DETECT "; crops(in, d, 8, 8) | " CLASSIFY " | attach; crop(64, 0, 64, 64)",
                "car 0.80 8,28 32x24 (dog 0.67 fox 0.24)"},
               {"tiles(64, 64) | " CLASSIFY " | attach; in",
                "cat 0.84 0,0 64x64 (cat 0.84 dog 0.11); dog 0.67 64,0 64x64 (dog 0.67 fox 0.24)"},
               {"c = crops(in, " DETECT ", 8, 8); c[1] | " CLASSIFY " | attach; in",
                "car 0.80 72,28 32x24 (dog 0.67 fox 0.24)"},
               {"crop(16, 0, 32, 32) | " CLASSIFY " | attach; in", "(cat 0.84 dog 0.11)"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GstBuffer) out = run_one(device, cases[i].graph, scene_buffer(RED, 0));
    assert_analytics(out, cases[i].found);
  }
}

/* The first object is no face, so that the face's id is not 0. */
static GstBuffer *with_objects(void) {
  GstBuffer *buffer = scene_buffer(RED, 0);
  GstAnalyticsRelationMeta *meta = gst_buffer_add_analytics_relation_meta(buffer);
  gst_analytics_relation_meta_add_od_mtd(meta, g_quark_from_string("hat"), 80, 8, 8, 8, 0.25F,
                                         &(GstAnalyticsODMtd){0});
  gst_analytics_relation_meta_add_od_mtd(meta, g_quark_from_string("face"), 24, 16, 16, 16, 0.5F,
                                         &(GstAnalyticsODMtd){0});
  return buffer;
}

static void classes_relate_to_the_objects_of_the_buffer(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  g_autoptr(GstBuffer) kept = run_one(
      device, "b = boxes('face'); b | attach; crops(in, b, 8, 8) | " CLASSIFY " | attach; in",
      with_objects());
  assert_analytics(kept, "hat 0.25 80,8 8x8; face 0.50 24,16 16x16 (cat 0.84 dog 0.11)");
  g_autoptr(GstBuffer) scaled = run_one(
      device, DETECT " | attach; crops(in, boxes, 8, 8) | " CLASSIFY " | attach; scale(64, 32)",
      with_objects());
  assert_analytics(scaled,
                   "hat 0.25 40,4 4x4 (dog 0.67 fox 0.24); face 0.50 12,8 8x8 (cat 0.84 dog "
                   "0.11); person 0.90 12,8 8x8; car 0.80 36,14 16x12");
}

/* Both regions have the id 0, which is also the id of the hat. */
static void regions_of_interest_become_objects(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  GstBuffer *in = with_objects();
  gst_video_region_of_interest_meta_add_param(
      gst_buffer_add_video_region_of_interest_meta(in, "sign", 20, 40, 10, 10),
      gst_structure_new("detection", "confidence", G_TYPE_DOUBLE, 0.75, NULL));
  gst_buffer_add_video_region_of_interest_meta(in, "sign", 100, 40, 10, 10);
  g_autoptr(GstBuffer) out =
      run_one(device, "crops(in, boxes('sign'), 8, 8, grow=0.2) | " CLASSIFY " | attach; in", in);
  assert_analytics(out, "hat 0.25 80,8 8x8; face 0.50 24,16 16x16; "
                        "sign 1.00 100,40 10x10 (dog 0.67 fox 0.24); "
                        "sign 0.75 20,40 10x10 (cat 0.84 dog 0.11)");
}

static void boxes_have_the_scores_and_ids_of_the_metadata(tfcap_device *device) {
  GstBuffer *in = with_objects();
  gst_buffer_add_video_region_of_interest_meta(in, "face", 2, 4, 6, 8)->id = 77;
  g_autoptr(GstBuffer) out = run_one(device, "boxes('face', max=2) | report@faces; in", in);
  const GstStructure *reports =
      gst_value_get_structure(gst_structure_get_value(meta_of(out), "reports"));
  const guint columns[] = {0, 1, 2, 3, 4, 6};
  const double rows[][6] = {{2, 4, 6, 8, 1, 77}, {24, 16, 16, 16, 0.5, 1}};
  for (guint i = 0; i < 12; i++)
    g_assert_cmpfloat(number_in(reports, "faces", i / 6 * 8 + columns[i % 6]), ==,
                      rows[i / 6][i % 6]);
}

static void crops_name_their_objects(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  GstBuffer *marked = scene_buffer(RED, 0);
  gst_buffer_add_video_region_of_interest_meta(marked, "face", 2, 4, 6, 8)->id = 77;
  const struct {
    const char *graph;
    GstBuffer *in;
    int id;
  } cases[] = {
      {"d = " DETECT "; d | attach; crops(in, d, 8, 8, label='car', max=2) | tensor",
       scene_buffer(RED, 0), 1},
      {"crops(in, " DETECT ", 8, 8, label='car', max=2) | tensor", scene_buffer(RED, 0), -1},
      {"crops(in, boxes('face'), 8, 8, max=2) | tensor", with_objects(), 1},
      {"crops(in, boxes('face'), 8, 8, max=2) | tensor", marked, 77}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GstBuffer) out = run_one(device, cases[i].graph, cases[i].in);
    assert_entry(entry_of(out, "items", 0), "sink", true, true, 0);
    assert_item_id(entry_of(out, "items", 0), cases[i].id);
    assert_entry(entry_of(out, "items", 1), "sink", false, false, GST_CLOCK_TIME_NONE);
    assert_item_id(entry_of(out, "items", 1), -1);
    if (i == 2) assert_analytics(out, "hat 0.25 80,8 8x8; face 0.50 24,16 16x16");
  }
}

static void a_batch_of_crops_is_refused(tfcap_device *device) {
  static const char *const cases[][2] = {
      {"tfcap graph=\"crops(in, boxes, 8, 8, max=3)\"", "the graph gives a batch of 3 pictures*"},
      {"tfcapmix graph=\"crops(in, boxes, 8, 8, max=3)\"",
       "the graph gives a batch of 3 pictures*"},
      {"tfcapmix name=m graph=\"crops(in[0], boxes, 8, 8, max=1)\" m.src_0",
       "the pad src_0 gives an item of the main output, and that is not a batch of the pictures*"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Pipeline) pipeline =
        pipeline_new(device, "videotestsrc ! %s ! fakesink", cases[i][0]);
    assert_one_error(pipeline, cases[i][1]);
  }
}

static void a_bad_model_is_one_error_before_the_stream(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  test_file("damaged.onnx", "not a model");
  for (int i = 0; i < 4; i++) {
    const char *name = i % 2 ? "damaged.onnx" : "missing.onnx";
    g_autoptr(Pipeline) pipeline =
        pipeline_new(device, "videotestsrc ! %s graph=\"tensor | model('%s/%s')\" ! fakesink",
                     i / 2 ? "tfcapmix" : "tfcap", test_folder(), name);
    g_autofree char *pattern = g_strconcat("*", name, "*", NULL);
    assert_one_error(pipeline, pattern);
  }
}

/* On a GPU, each filter reads the file for a session of its own. */
static void changes_do_not_read_the_model_again(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  g_autoptr(GstHarness) harness =
      harness_for(device, YOLO " | detections@found(yolo, labels='DIR/things.txt') | attach; in");
  g_autofree char *path = g_build_filename(test_folder(), "detector.onnx", NULL);
  GstChildProxy *element = GST_CHILD_PROXY(tfcap_in(harness->element));
  give_bus(harness);
  g_assert_cmpint(g_remove(path), ==, 0);
  g_autoptr(GstBuffer) first = gst_harness_push_and_pull(harness, scene_buffer(RED, 0));
  assert_analytics(first, BOTH);
  gst_child_proxy_set(element, "found::score", 0.7, NULL);
  g_autoptr(GstBuffer) second = gst_harness_push_and_pull(harness, scene_buffer(GREEN, 1));
  assert_analytics(second, "");
  gst_child_proxy_set(element, "found::max", 1, "post-messages", TRUE, NULL);
  g_autoptr(GstBuffer) third = gst_harness_push_and_pull(harness, scene_buffer(RED, 2));
  assert_analytics(third, "person 0.90 24,16 16x16");
  assert_no_complaint(harness->element);
}

static void run_frames(GstHarness *harness, int first, int count) {
  static const char *const found[] = {
      [BLACK] = "", [RED] = BOTH_CLASSIFIED, [GREEN] = "car 0.60 48,24 32x16 (fox 0.91 cat 0.05)"};
  for (int n = first; n < first + count; n++) {
    g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, scene_buffer((Color)(n % 3), n));
    assert_analytics(out, found[n % 3]);
  }
}

static void each_frame_is_one_launch_and_memory_stays_flat(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  enum { SETTLING = 300, MOST_GROWTH = 16 << 10 };
  const int frames = g_test_thorough() ? 100000 : 3000;
  g_autoptr(GstHarness) harness =
      harness_for(device, GST_CHECK_VERSION(1, 26, 0) ? FIND_AND_CLASSIFY
                              "crops(in, d, 8, 8, max=2) | " LOGITS " | attach; draw(in, d)"
                                                      : WHOLE_JOB);
  run_frames(harness, 0, SETTLING);
  const size_t before = heap_in_use();
  run_frames(harness, SETTLING, frames);
  g_test_message("the heap went from %zu to %zu bytes", before, heap_in_use());
  g_assert_cmpuint(heap_in_use(), <=, before + MOST_GROWTH);
  GstElement *element = tfcap_in(harness->element);
  g_assert_cmpuint(stat_of(element, "frames"), ==, (guint64)(SETTLING + frames));
  g_assert_cmpuint(stat_of(element, "launches"), ==, stat_of(element, "frames"));
  g_assert_cmpuint(stat_of(element, "rebuilds"), ==, 1);
}

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_test("boxes-ride-on-the-input", boxes_ride_on_the_input);
  add_test("boxes-are-in-the-pixels-of-the-output", boxes_are_in_the_pixels_of_the_output);
  add_test("each-output-has-its-own-boxes", each_output_has_its_own_boxes);
  add_test("an-unlinked-output-leaves-the-boxes", an_unlinked_output_leaves_the_boxes);
  add_test("boxes-count-from-before-a-crop-meta", boxes_count_from_before_a_crop_meta);
  add_test("boxes-without-a-place-get-a-warning", boxes_without_a_place_get_a_warning);
  add_test("the-best-boxes-stay-within-max", the_best_boxes_stay_within_max);
  add_test("classes-relate-to-their-objects", classes_relate_to_their_objects);
  add_test("classes-relate-to-the-objects-of-the-buffer",
           classes_relate_to_the_objects_of_the_buffer);
  add_test("regions-of-interest-become-objects", regions_of_interest_become_objects);
  add_test("boxes-have-the-scores-and-ids-of-the-metadata",
           boxes_have_the_scores_and_ids_of_the_metadata);
  add_test("crops-name-their-objects", crops_name_their_objects);
  add_test("a-batch-of-crops-is-refused", a_batch_of_crops_is_refused);
  add_test("a-bad-model-is-one-error-before-the-stream",
           a_bad_model_is_one_error_before_the_stream);
  add_cpu_test("changes-do-not-read-the-model-again", changes_do_not_read_the_model_again);
  add_test("each-frame-is-one-launch-and-memory-stays-flat",
           each_frame_is_one_launch_and_memory_stays_flat);
  return g_test_run();
}
