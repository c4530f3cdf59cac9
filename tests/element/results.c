/* TfcapMeta, bus messages and regions of interest. */
#include "element/support.h"

#ifdef HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#define WIDE "video/x-raw,format=GRAY8,width=64,height=32,framerate=1000/1"
enum { WIDE_BYTES = 64 * 32 };

static double report_in(const GstStructure *fields, const char *label, guint index) {
  return number_in(gst_value_get_structure(gst_structure_get_value(fields, "reports")), label,
                   index);
}

static void reports_ride_on_the_input(tfcap_device *device) {
  enum { FRAMES = 40 };
  g_autoptr(GstHarness) harness =
      harness_new(device, "tfcap post-messages=true graph=\"mean | report@level; in\"", GREY);
  g_autoptr(GstBus) bus = gst_bus_new();
  g_autoptr(GstElement) element = gst_object_ref(tfcap_in(harness->element));
  GstMemory *sent[FRAMES];
  gst_element_set_bus(harness->element, bus);
  for (int n = 0; n < FRAMES; n++) {
    g_autoptr(GstBuffer) in = numbered_buffer(GREY_BYTES, n);
    sent[n] = gst_buffer_peek_memory(in, 0);
    g_assert_cmpint(gst_harness_push(harness, n % 2 ? gst_buffer_ref(in) : g_steal_pointer(&in)),
                    ==, GST_FLOW_OK);
  }
  for (int n = 0; n < FRAMES; n++) {
    g_autoptr(GstBuffer) out = gst_harness_pull(harness);
    g_autoptr(GstMessage) message = gst_bus_pop_filtered(bus, GST_MESSAGE_ELEMENT);
    GstClockTime time = 0;
    g_assert_true(gst_buffer_peek_memory(out, 0) == sent[n]);
    g_assert_cmpfloat_with_epsilon(report_in(meta_of(out), "level", 0), n / 255.0, 1e-7);
    g_assert_true(gst_message_has_name(message, "tfcap"));
    g_assert_cmpfloat_with_epsilon(report_in(gst_message_get_structure(message), "level", 1),
                                   n / 255.0, 1e-7);
    g_assert_true(
        gst_structure_get_clock_time(gst_message_get_structure(message), "running-time", &time));
    g_assert_cmpuint(time, ==, out->pts);
  }
  g_assert_cmpuint(stat_of(element, "downloaded-bytes"), ==, (guint64)FRAMES * 4 * sizeof(double));
  g_object_set(element, "post-messages", FALSE, NULL);
  gst_buffer_unref(gst_harness_push_and_pull(harness, numbered_buffer(GREY_BYTES, FRAMES)));
  g_assert_null(gst_bus_pop_filtered(bus, GST_MESSAGE_ELEMENT));
  gst_bus_set_flushing(bus, TRUE);
}

static void reports_add_up_along_a_pipeline(tfcap_device *device) {
  g_autoptr(GstHarness) harness = harness_new(
      device,
      "tfcap graph=\"mean | report@before; invert\" ! videoconvert ! video/x-raw,format=RGB "
      "! tfcap graph=\"histogram(2) | report@after; crop(0, 0, 1, 1) | tensor(nhwc, float16) | "
      "report@half\"",
      GREY);
  g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, numbered_buffer(GREY_BYTES, 0));
  g_assert_cmpfloat(report_in(meta_of(out), "before", 0), ==, 0);
  g_assert_cmpfloat(report_in(meta_of(out), "after", 1), ==, GREY_BYTES);
  g_assert_cmpfloat(report_in(meta_of(out), "half", 2), ==, 1);
}

static void tensors_describe_themselves(tfcap_device *device) {
  g_autoptr(GstHarness) harness =
      harness_new(device,
                  with_source("tfcap graph=\"scale(16, 16, fit=letterbox) | tensor(nchw, uint8)\" "
                              "! tfcap graph=\"kernel(FILE, args=[inout], format=uint8)\"",
                              "__global__ void same(char *) {}"),
                  WIDE);
  g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, numbered_buffer(WIDE_BYTES, 1));
  const double shape[] = {1, 3, 16, 16}, to_source[] = {4, 0, 0, 0, 4, -16, 0, 0, 1};
  for (guint i = 0; i < 4; i++)
    g_assert_cmpfloat(number_in(meta_of(out), "shape", i), ==, shape[i]);
  for (guint i = 0; i < 9; i++)
    g_assert_cmpfloat(number_in(meta_of(out), "to-source", i), ==, to_source[i]);
  g_assert_cmpstr(gst_structure_get_string(meta_of(out), "type"), ==, "uint8");
  g_assert_false(gst_structure_has_field(meta_of(out), "device-pointer"));
}

/* Of the box at 8, 4 of 12 by 6. */
static const struct {
  const char *element;
  int box[4];
} moves[] = {{"tfcap graph=invert", {8, 4, 12, 6}},
             {"tfcap graph=\"scale(32, 16)\"", {4, 2, 6, 3}},
             {"tfcap graph=\"scale(32, 32, fit=letterbox)\"", {4, 10, 6, 3}},
             {"tfcap graph=\"scale(32, 32, fit=letterbox) | tensor\"", {4, 10, 6, 3}},
             {"tfcap graph=flip", {44, 4, 12, 6}},
             {"tfcap graph=rotate", {22, 8, 6, 12}},
             {"tfcap graph=\"crop(10, 0, 20, 8)\"", {0, 4, 10, 4}},
             {"tfcap graph=\"crop(40, 0, 20, 8)\""},
             {"tfcap graph=\"remap(in, in)\""}};

static void regions_move_with_the_picture(tfcap_device *device) {
  for (size_t i = 0; i < G_N_ELEMENTS(moves); i++) {
    g_autoptr(GstHarness) harness = harness_new(device, moves[i].element, WIDE);
    GstBuffer *in = numbered_buffer(WIDE_BYTES, 1);
    GstVideoRegionOfInterestMeta *region =
        gst_buffer_add_video_region_of_interest_meta(in, "face", 8, 4, 12, 6);
    region->id = 7;
    gst_video_region_of_interest_meta_add_param(region, gst_structure_new_empty("detection"));
    g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, in);
    region = gst_buffer_get_video_region_of_interest_meta_id(out, 7);
    g_assert_cmpuint(gst_buffer_get_n_meta(out, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), ==,
                     moves[i].box[2] > 0);
    if (!region) continue;
    const int box[] = {(int)region->x, (int)region->y, (int)region->w, (int)region->h};
    for (int k = 0; k < 4; k++) g_assert_cmpint(box[k], ==, moves[i].box[k]);
    g_assert_nonnull(gst_video_region_of_interest_meta_get_param(region, "detection"));
  }
}

static void regions_count_from_before_a_crop_meta(tfcap_device *device) {
  g_autoptr(GstHarness) harness = harness_new(device, "tfcap graph=regions", GREY);
  GstBuffer *in = numbered_buffer(WIDE_BYTES, 1);
  gst_buffer_add_video_meta(in, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_GRAY8, 64, 32);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(in);
  crop->x = 20, crop->y = 10, crop->width = crop->height = 8;
  gst_buffer_add_video_region_of_interest_meta(in, "face", 22, 13, 1, 1);
  g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, in);
  const GstVideoRegionOfInterestMeta *region = gst_buffer_get_video_region_of_interest_meta(out);
  g_assert_true(region->x == 2 && region->y == 3);
  g_assert_cmpint(gst_buffer_memcmp(out, 0, (guint8[GREY_BYTES]){[3 * 8 + 2] = 255}, GREY_BYTES),
                  ==, 0);
}

#ifdef HAVE_ANALYTICS
static GstBuffer *with_object(void) {
  GstBuffer *buffer = numbered_buffer(WIDE_BYTES, 1);
  GstAnalyticsRelationMeta *meta = gst_buffer_add_analytics_relation_meta(buffer);
  gst_analytics_relation_meta_add_od_mtd(meta, g_quark_from_string("face"), 8, 4, 12, 6, 1,
                                         &(GstAnalyticsODMtd){0});
  return buffer;
}

static void assert_object(GstBuffer *buffer, const int *expected) {
  GstAnalyticsODMtd object;
  int box[4];
  g_assert_true(gst_analytics_relation_meta_get_od_mtd(
      gst_buffer_get_analytics_relation_meta(buffer), 0, &object));
  gst_analytics_od_mtd_get_location(&object, &box[0], &box[1], &box[2], &box[3], NULL);
  for (int k = 0; k < 4; k++) g_assert_cmpint(box[k], ==, expected[k]);
}

static void detected_objects_are_regions(tfcap_device *device) {
  g_autoptr(GstHarness) masking =
      harness_new(device, "tfcap graph=\"regions('face') | mean | report@share; in\"", WIDE);
  g_autoptr(GstBuffer) shared = with_object(),
                       masked = gst_harness_push_and_pull(masking, gst_buffer_ref(shared));
  assert_object(masked, moves[0].box);
  g_assert_cmpfloat_with_epsilon(report_in(meta_of(masked), "share", 0) * WIDE_BYTES, 12 * 6, 1e-6);
  /* GStreamer moves them itself: by a matrix only from 1.28, and without cutting them off. */
  for (size_t i = 0; i < (GST_CHECK_VERSION(1, 28, 0) ? 6 : 2); i++) {
    g_test_message("%s", moves[i].element);
    g_autoptr(GstHarness) harness = harness_new(device, moves[i].element, WIDE);
    g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, with_object());
    assert_object(out, moves[i].box);
  }
}
#endif

/* Frame n has a face on column n, and every third has none. */
static GstPadProbeReturn mark_face(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info,
                                   void *unused G_GNUC_UNUSED) {
  if (!(info->type & GST_PAD_PROBE_TYPE_BUFFER)) return GST_PAD_PROBE_OK;
  GstBuffer *buffer = info->data = gst_buffer_make_writable(info->data);
  gst_buffer_memset(buffer, 0, 255, WIDE_BYTES);
  if (buffer->offset % 3)
    gst_buffer_add_video_region_of_interest_meta(buffer, "face", buffer->offset % 64, 0, 1, 32);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn check_hidden(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info,
                                      void *count) {
  guint8 row[64];
  if (!(info->type & GST_PAD_PROBE_TYPE_BUFFER)) return GST_PAD_PROBE_OK;
  guint64 number = GST_BUFFER_OFFSET(info->data);
  gst_buffer_extract(info->data, WIDE_BYTES - sizeof row, row, sizeof row);
  for (guint x = 0; x < sizeof row; x++)
    g_assert_cmpint(row[x], ==, number % 3 && x == number % 64 ? 0 : 255);
  g_atomic_int_inc((int *)count);
  return GST_PAD_PROBE_OK;
}

static GstElement *hiding_pipeline(tfcap_device *device, const char *graph, int *count) {
  GstElement *pipeline = pipeline_new(device,
                                      "videotestsrc name=in  num-buffers=200 ! " WIDE
                                      " ! queue max-size-buffers=8 ! tfcap graph=\"%s\" ! identity "
                                      "sleep-time=500 ! fakesink name=out",
                                      graph);
  watch_pad(pipeline, "in", "src", mark_face, NULL);
  watch_pad(pipeline, "out", "sink", check_hidden, count);
  return pipeline;
}

static void faces_are_hidden_behind_a_full_queue(tfcap_device *device) {
  int count = 0;
  g_autoptr(Pipeline) pipeline =
      hiding_pipeline(device, "mask(in, invert, regions('face'))", &count);
  gst_element_set_state(pipeline, GST_STATE_PAUSED);
  g_assert_cmpint(gst_element_get_state(pipeline, NULL, NULL, PATIENCE), ==,
                  GST_STATE_CHANGE_SUCCESS);
  g_object_set(tfcap_in(pipeline), "graph", "mask(in, pixel{ slip }, regions)", NULL);
  assert_warning(pipeline, "*stays as it was*");
  run_to_end(pipeline);
  g_assert_cmpint(g_atomic_int_get(&count), ==, 200);
  g_assert_cmpuint(stat_of(tfcap_in(pipeline), "rebuilds"), ==, 1);
  g_assert_cmpuint(stat_of(tfcap_in(pipeline), "instantiations"), ==,
                   stat_of(tfcap_in(pipeline), "frames-in-flight"));
}

static void lost_regions_get_a_warning(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device, "videotestsrc name=in ! " WIDE " ! tfcap graph=\"remap(in, in)\" ! fakesink");
  watch_pad(pipeline, "in", "src", mark_face, NULL);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  assert_warning(pipeline, "Regions are dropped*");
}

static void a_failed_graph_lets_nothing_out(tfcap_device *device) {
  static const char *const graphs[] = {
      "mask(in, blurr, regions)", "mask(in, pixel{ slip }, regions)",
      "mask(in, scale(9, 9), regions)", "pixel{ slip } | mean | report; in"};
  for (size_t i = 0; i < G_N_ELEMENTS(graphs); i++) {
    int count = 0;
    g_autoptr(Pipeline) pipeline = hiding_pipeline(device, graphs[i], &count);
    assert_one_error(pipeline, "*");
    g_assert_cmpint(g_atomic_int_get(&count), ==, 0);
  }
}

static void assert_matrix(GstBuffer *buffer, const char *field, const double expected[9]) {
  for (guint i = 0; i < 9; i++)
    g_assert_cmpfloat_with_epsilon(number_in(meta_of(buffer), field, i), expected[i], 1e-9);
}

static void the_origin_is_found_through_several_elements(tfcap_device *device) {
  static const double identity[] = {1, 0, 0, 0, 1, 0, 0, 0, 1},
                      boxed[] = {2, 0, -4, 0, 2, 0, 0, 0, 1},
                      flipped[] = {-2, 0, 12, 0, 2, 0, 0, 0, 1};
  static const char *const seconds[] = {"tfcap graph=invert", "tfcap ! tfcap graph=flip",
                                        "videoscale ! video/x-raw,width=4 ! tfcap graph=invert"};
  for (size_t i = 0; i < G_N_ELEMENTS(seconds); i++) {
    g_autofree char *text =
        g_strconcat("tfcap graph=\"scale(8, 4, fit=letterbox)\" ! ", seconds[i], NULL);
    g_autoptr(GstHarness) harness = harness_new(device, text, GREY);
    g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, numbered_buffer(GREY_BYTES, 1));
    if (i != 1) assert_matrix(out, "to-source", identity);
    if (i < 2)
      assert_matrix(out, "to-origin", i ? flipped : boxed);
    else
      g_assert_false(gst_structure_has_field(meta_of(out), "to-origin"));
  }
}

static void navigation_is_mapped_back(tfcap_device *device) {
  static const struct {
    const char *element;
    double x, y;
  } cases[] = {{"tfcap graph=scale(4,4)", 2, 6},
               {"tfcap ! video/x-raw,width=4 ! identity", 2, 6},
               {"tfcap graph=flip", 7, 3},
               {"tfcap graph=crop(2,1,4,4)", 3, 4},
               {"tfcap", 1, 3}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GstHarness) harness = harness_new(device, cases[i].element, GREY);
    g_autoptr(GstEvent) event = NULL;
    double x = 0, y = 0;
    gst_buffer_unref(gst_harness_push_and_pull(harness, numbered_buffer(GREY_BYTES, 1)));
    gst_harness_push_upstream_event(harness, gst_navigation_event_new_mouse_move(1, 3, 0));
    while (!event || GST_EVENT_TYPE(event) != GST_EVENT_NAVIGATION)
      gst_event_take(&event, gst_harness_pull_upstream_event(harness));
    g_assert_true(gst_navigation_event_get_coordinates(event, &x, &y));
    g_assert_true(x == cases[i].x && y == cases[i].y);
  }
}

static void thousands_of_regions_keep_their_order(tfcap_device *device) {
  enum { REGIONS = 16000 };
  for (int flips = 0; flips < 2; flips++) {
    g_autoptr(GstHarness) harness =
        harness_new(device, flips ? "tfcap graph=flip" : "tfcap graph=invert", GREY);
    GstBuffer *in = numbered_buffer(GREY_BYTES, 1);
    for (int i = 0; i < REGIONS; i++)
      gst_buffer_add_video_region_of_interest_meta(in, "face", (guint)i % 8, 0, 1, 1)->id = i;
    g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, in);
    void *state = NULL;
    for (int i = 0; i < REGIONS; i++) {
      const GstVideoRegionOfInterestMeta *region = (void *)gst_buffer_iterate_meta_filtered(
          out, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);
      g_assert_true(region && region->id == i && (int)region->x == (flips ? 7 - i % 8 : i % 8));
    }
  }
}

#if !defined(HAVE_ANALYTICS) || !GST_CHECK_VERSION(1, 26, 0)
static void what_this_build_cannot_attach_is_refused(tfcap_device *device) {
  g_autoptr(Pipeline) array =
      pipeline_new(device, "videotestsrc ! tfcap graph=\"mean | attach; in\" ! fakesink");
  assert_one_error(array, "*attaching an array needs*1.26*");
#ifndef HAVE_ANALYTICS
  g_autoptr(Pipeline) boxes =
      pipeline_new(device, "videotestsrc ! tfcap graph=\"boxes | attach; in\" ! fakesink");
  assert_one_error(boxes, "*attaching boxes needs*1.24*");
#endif
}
#endif

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_test("reports-ride-on-the-input", reports_ride_on_the_input);
  add_test("reports-add-up-along-a-pipeline", reports_add_up_along_a_pipeline);
  add_test("tensors-describe-themselves", tensors_describe_themselves);
  add_test("regions-count-from-before-a-crop-meta", regions_count_from_before_a_crop_meta);
  add_test("regions-move-with-the-picture", regions_move_with_the_picture);
#ifdef HAVE_ANALYTICS
  add_test("detected-objects-are-regions", detected_objects_are_regions);
#endif
#if !defined(HAVE_ANALYTICS) || !GST_CHECK_VERSION(1, 26, 0)
  add_test("what-this-build-cannot-attach-is-refused", what_this_build_cannot_attach_is_refused);
#endif
  add_test("faces-are-hidden-behind-a-full-queue", faces_are_hidden_behind_a_full_queue);
  add_test("lost-regions-get-a-warning", lost_regions_get_a_warning);
  add_test("a-failed-graph-lets-nothing-out", a_failed_graph_lets_nothing_out);
  add_test("the-origin-is-found-through-several-elements",
           the_origin_is_found_through_several_elements);
  add_test("navigation-is-mapped-back", navigation_is_mapped_back);
  add_test("thousands-of-regions-keep-their-order", thousands_of_regions_keep_their_order);
  return g_test_run();
}
