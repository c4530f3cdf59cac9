/* Attached arrays, and GStreamer's own decoders and tracker behind the elements. */
#include "element/scene.h"

#include <gst/analytics/analytics.h>

#define ATTACH_YOLO YOLO " | attach(id='yolo-v8-out'); "
#define YOLO_DECODER "yolov8tensordec label-file=\"DIR/things.txt\""
#define CLASS_DECODER "classifiertensordecoder labels-file=\"DIR/animals.txt\""
#define BOTH "person 0.90 24,16 16x16; car 0.80 72,28 32x24"

#ifdef __SANITIZE_ADDRESS__
/* GStreamer 1.28.1 leaks the classifier decoder's labels, and caps in a list that does not intersect. Only the
 * slow unwinder finds those functions. */
const char *__asan_default_options(void) { return "fast_unwind_on_malloc=0"; }
const char *__lsan_default_suppressions(void) {
  return "leak:gst_classifier_tensor_decoder_change_state\nleak:gst_value_intersect_list\n";
}
#endif

static const GPtrArray *run_red(tfcap_device *device, const char *elements) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device, "appsrc name=c0 ! %s ! fakesink name=out", with_models(elements));
  const GPtrArray *out = collect(pipeline, "out");
  g_test_message("%s", elements);
  feed_cameras(pipeline, (Color[]){RED}, 1, 3);
  run_to_end(pipeline);
  g_assert_cmpuint(out->len, ==, 3);
  return out;
}

static void the_yolo_decoder_finds_boxes_on_the_frame(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  static const char *const cases[][2] = {
      {"tfcap graph=\"" ATTACH_YOLO "in\"", BOTH},
      {"tfcap graph=\"" ATTACH_YOLO "in\" ! queue ! videoconvert", BOTH},
      {"tfcap graph=\"" ATTACH_YOLO "in\" ! tfcap graph=invert", BOTH},
      {"tfcap graph=\"" ATTACH_YOLO "in\" ! tfcap graph=\"mean | attach@level; in\"", BOTH},
      {"tfcap graph=\"mean | attach(id='yolo-v8-out'); in\" ! tfcap graph=\"" ATTACH_YOLO "in\"",
       BOTH},
      {"tfcapmix graph=\"" ATTACH_YOLO "in[0]\"", BOTH},
      {"tfcap graph=\"" ATTACH_YOLO "scale\" ! video/x-raw,width=64,height=32",
       "person 0.90 12,8 8x8; car 0.80 36,14 16x12"},
      {"tfcap graph=\"" ATTACH_YOLO "rotate\"", "person 0.90 32,24 16x16; car 0.80 12,72 24x32"},
      {"tfcap graph=\"" ATTACH_YOLO "crop(64, 0, 24, 40)\"", "car 0.80 8,28 16x12"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *elements = g_strconcat(cases[i][0], " ! " YOLO_DECODER, NULL);
    assert_analytics(buffer_at(run_red(device, elements), 2), cases[i][1]);
  }
}

static void each_camera_has_its_own_decoder(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device, "%s",
      with_models(
          "tfcapmix name=m graph=\"" ATTACH_YOLO "in\" "
          "appsrc name=c0 ! m.sink_0 m.src_0 ! queue ! " YOLO_DECODER " ! fakesink name=green "
          "appsrc name=c1 ! m.sink_2 m.src_2 ! queue ! " YOLO_DECODER " ! fakesink name=red"));
  const GPtrArray *green = collect(pipeline, "green"), *red = collect(pipeline, "red");
  feed_cameras(pipeline, (Color[]){GREEN, RED}, 2, 2);
  run_to_end(pipeline);
  assert_analytics(buffer_at(green, 1), "car 0.60 48,24 32x16");
  assert_analytics(buffer_at(red, 1), BOTH);
}

/* The car's centre is in the last cell, whose camera gets the part that is in that cell. */
static void boxes_found_on_a_wall_go_back_to_their_cameras(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  static const char *const cases[][2] = {{DETECT " | attach; ", "identity"},
                                         {ATTACH_YOLO, YOLO_DECODER}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *text =
        g_strdup_printf("tfcapmix name=m graph=\"scale(64, 32) | grid(2) | %s in\" "
                        "appsrc name=c0 ! m.sink_0 m.src_0 ! queue ! %s ! fakesink name=first "
                        "appsrc name=c1 ! m.sink_3 m.src_3 ! queue ! %s ! fakesink name=last",
                        cases[i][0], cases[i][1], cases[i][1]);
    g_autoptr(Pipeline) pipeline = pipeline_new(device, "%s", with_models(text));
    const GPtrArray *first = collect(pipeline, "first"), *last = collect(pipeline, "last");
    feed_cameras(pipeline, (Color[]){RED, RED}, 2, 2);
    run_to_end(pipeline);
    assert_analytics(buffer_at(first, 1), "person 0.90 48,32 32x32");
    assert_analytics(buffer_at(last, 1), "car 0.80 16,0 64x40");
  }
}

static void the_classifier_decoder_takes_either_id(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  static const char *const cases[][2] = {{"classification-generic-out", "(cat 0.84)"},
                                         {"classification-generic-softmaxed-out", "(cat 4.00)"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *elements = g_strdup_printf(
        "tfcap graph=\"" LOGITS " | attach(id='%s'); in\" ! " CLASS_DECODER, cases[i][0]);
    assert_analytics(buffer_at(run_red(device, elements), 2), cases[i][1]);
  }
}

static void two_decoders_follow_one_graph(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  const GPtrArray *out = run_red(device, "tfcap graph=\"" LOGITS
                                         " | attach(id='classification-generic-out'); " ATTACH_YOLO
                                         "in\" ! " YOLO_DECODER " ! " CLASS_DECODER);
  assert_analytics(buffer_at(out, 2), BOTH "; (cat 0.84)");
}

static guint64 track_of(GstBuffer *buffer, guint object) {
  GstAnalyticsTrackingMtd track;
  guint64 id = 0;
  g_assert_true(gst_analytics_relation_meta_get_direct_related(
      gst_buffer_get_analytics_relation_meta(buffer), object, GST_ANALYTICS_REL_TYPE_RELATE_TO,
      gst_analytics_tracking_mtd_get_mtd_type(), NULL, &track));
  g_assert_true(gst_analytics_tracking_mtd_get_info(&track, &id, NULL, NULL, NULL));
  return id;
}

static void the_tracker_follows_objects(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  static const char *const cases[] = {
      "tfcap graph=\"" DETECT " | attach; in\" ! ioutracker",
      "tfcap graph=\"d = " DETECT "; d | attach; draw(in, d)\" ! queue ! ioutracker",
      "tfcap graph=\"" ATTACH_YOLO "in\" ! " YOLO_DECODER " ! ioutracker"};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    const GPtrArray *out = run_red(device, cases[i]);
    g_assert_cmpuint(track_of(buffer_at(out, 0), 0), !=, track_of(buffer_at(out, 0), 1));
    for (guint n = 0; n < out->len; n++) {
      assert_analytics(buffer_at(out, n), BOTH);
      for (guint object = 0; object < 2; object++)
        g_assert_cmpuint(track_of(buffer_at(out, n), object), ==,
                         track_of(buffer_at(out, 0), object));
    }
  }
}

static void rows_lead_to_their_objects(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  const GPtrArray *out = run_red(device, "tfcap graph=\"crops(in, " DETECT
                                         ", 8, 8, max=3) | " LOGITS " | attach@logits; in\"");
  static const float expected[] = {4, 2, 1, 0, 2, 1};
  float values[G_N_ELEMENTS(expected)];
  GstBuffer *buffer = buffer_at(out, 2);
  const GstTensor *tensor = gst_tensor_meta_get_typed_tensor(
      gst_buffer_get_tensor_meta(buffer), g_quark_from_string("logits"),
      GST_TENSOR_DATA_TYPE_FLOAT32, GST_TENSOR_DIM_ORDER_ROW_MAJOR, 2, (gsize[]){3, 3});
  g_assert_nonnull(tensor);
  g_assert_cmpuint(gst_buffer_extract(tensor->data, 0, values, sizeof values), ==, sizeof values);
  for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
    g_assert_cmpfloat_with_epsilon(values[i], expected[i], 1e-4F);
  assert_sample_caps(
      out, 2,
      "video/x-raw,tensors=(structure)[tensorgroups,logits=(/uniquelist){(GstCaps)["
      "tensor/strided,tensor-id=logits,dims=<3,3>,dims-order=row-major,type=float32]}]");
  assert_analytics(buffer, BOTH);
  for (int row = 0; row < 3; row++)
    assert_item_id(tensor_item(buffer, "logits", (guint)row), row < 2 ? row : -1);
  assert_entry(tensor_item(buffer, "logits", 2), "sink", false, false, GST_CLOCK_TIME_NONE);
}

static void a_large_array_is_no_list_of_values(tfcap_device *device) {
  GstBuffer *out = buffer_at(
      run_red(device, "tfcap graph=\"scale(256, 256, fit=letterbox) | tensor(nhwc, uint8) | "
                      "attach@pixels; in\""),
      2);
  const GstTensor *tensor = gst_tensor_meta_get_typed_tensor(
      gst_buffer_get_tensor_meta(out), g_quark_from_string("pixels"), GST_TENSOR_DATA_TYPE_UINT8,
      GST_TENSOR_DIM_ORDER_ROW_MAJOR, 4, (gsize[]){1, 256, 256, 3});
  g_autofree char *text = gst_structure_to_string(meta_of(out));
  g_assert_cmpint(byte_at(tensor->data, (gsize)128 * 256 * 3), ==, 255);
  g_assert_cmpuint(strlen(text), <, 1000);
  const GstStructure *all =
      gst_value_get_structure(gst_structure_get_value(meta_of(out), "tensors"));
  const GstStructure *own = gst_value_get_structure(gst_structure_get_value(all, "pixels"));
  const double to_source[] = {0.5, 0, 0, 0, 0.5, -32, 0, 0, 1};
  for (guint i = 0; i < 9; i++) g_assert_cmpfloat(number_in(own, "to-source", i), ==, to_source[i]);
}

static void a_new_graph_renews_the_caps(tfcap_device *device) {
  g_autoptr(GstHarness) harness =
      harness_new(device, "tfcap graph=\"histogram(4) | attach@levels; in\"", SCENE);
  static const char *const steps[][2] = {{"histogram(8) | attach@levels; in", "*levels*8*"},
                                         {"invert", "video/x-raw*"}};
  gst_buffer_unref(gst_harness_push_and_pull(harness, scene_buffer(RED, 0)));
  for (int i = 0; i < 2; i++) {
    g_object_set(tfcap_in(harness->element), "graph", steps[i][0], NULL);
    g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, scene_buffer(RED, i + 1));
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(harness->sinkpad);
    const GValue *field = gst_structure_get_value(gst_caps_get_structure(caps, 0), "tensors");
    g_assert_cmpint(field != NULL, ==, i == 0);
    g_assert_cmpint(gst_buffer_get_tensor_meta(out) != NULL, ==, i == 0);
    g_autofree char *text = field ? gst_value_serialize(field) : gst_caps_to_string(caps);
    assert_matches(text, steps[i][1]);
  }
}

static void wrong_tensors_are_one_error(tfcap_device *device) {
  if (!needs_onnx(device)) return;
  static const char *const cases[][2] = {
      {"tfcap graph=\"" YOLO " | attach@raw; in\" ! " YOLO_DECODER,
       "the pad src has the tensors 'raw' of float32 < 1, 6, 4 >, and downstream needs "
       "'yolo-v8-out'*"},
      {"tfcap graph=\"" LOGITS " | attach(id='yolo-v8-out'); in\" ! " YOLO_DECODER,
       "*'yolo-v8-out' of float32 < 1, 3 >, and downstream needs 'yolo-v8-out' of float32 < 1, *"},
      {"tfcapmix batch-size=2 graph=\"" ATTACH_YOLO "grid(2)\" ! " YOLO_DECODER,
       "*'yolo-v8-out' of float32 < 2, 6, 4 >, and downstream needs*"},
      {"tfcap graph=\"mean | attach(id='x'); histogram | attach(id='x'); in\"",
       "*two attached arrays have the id 'x'*"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Pipeline) pipeline =
        pipeline_new(device, "videotestsrc ! %s ! fakesink", with_models(cases[i][0]));
    assert_one_error(pipeline, cases[i][1]);
  }
}

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_test("the-yolo-decoder-finds-boxes-on-the-frame", the_yolo_decoder_finds_boxes_on_the_frame);
  add_test("each-camera-has-its-own-decoder", each_camera_has_its_own_decoder);
  add_test("boxes-found-on-a-wall-go-back-to-their-cameras",
           boxes_found_on_a_wall_go_back_to_their_cameras);
  add_test("the-classifier-decoder-takes-either-id", the_classifier_decoder_takes_either_id);
  add_test("two-decoders-follow-one-graph", two_decoders_follow_one_graph);
  add_test("the-tracker-follows-objects", the_tracker_follows_objects);
  add_test("rows-lead-to-their-objects", rows_lead_to_their_objects);
  add_test("a-large-array-is-no-list-of-values", a_large_array_is_no_list_of_values);
  add_test("a-new-graph-renews-the-caps", a_new_graph_renews_the_caps);
  add_test("wrong-tensors-are-one-error", wrong_tensors_are_one_error);
  return g_test_run();
}
