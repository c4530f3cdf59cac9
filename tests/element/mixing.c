/* The pixels, caps and metadata that tfcapmix gives. */
#include "element/samples.h"

#include <math.h>

#define SOURCE "videotestsrc num-buffers=3 horizontal-speed=3 "
#define SOLID(color) "videotestsrc num-buffers=3 pattern=solid-color foreground-color=" color " ! "

static const char *const cameras[] = {
    SOURCE "! video/x-raw,format=NV12,width=64,height=48,colorimetry=bt601",
    SOURCE "pattern=colors ! video/x-raw,format=I420,width=96,height=32,colorimetry=bt709",
    SOURCE "pattern=circular ! video/x-raw,format=BGRx,width=40,height=56"};

static GstElement *mix_cameras(tfcap_device *device, const char *rest) {
  return pipeline_new(device, "tfcapmix name=m %s %s ! m. %s ! m. %s ! m.", rest, cameras[0],
                      cameras[1], cameras[2]);
}

static void assert_floats_near(GstBuffer *actual, guint item, GstBuffer *expected) {
  GstMapInfo got, wanted;
  g_assert_true(gst_buffer_map(actual, &got, GST_MAP_READ));
  g_assert_true(gst_buffer_map(expected, &wanted, GST_MAP_READ));
  g_assert_cmpuint((item + 1) * wanted.size, <=, got.size);
  const float *a = (const void *)(got.data + item * wanted.size), *b = (const void *)wanted.data;
  for (gsize i = 0; i < wanted.size / sizeof *a; i++)
    if (!(fabsf(a[i] - b[i]) <= 1.0F / 255))
      g_error("value %zu is %g, not %g", i, (double)a[i], (double)b[i]);
  gst_buffer_unmap(expected, &wanted);
  gst_buffer_unmap(actual, &got);
}

static void each_item_of_a_tensor_equals_a_lone_element(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline =
      mix_cameras(device, "graph=\"scale(640, 640, fit=letterbox) | tensor\" ! fakesink name=out");
  const GPtrArray *out = collect(pipeline, "out");
  run_to_end(pipeline);
  assert_sample_caps(out, 0, "other/tensors,types=float32,dimensions=640:640:3:3,framerate=30/1");
  g_assert_cmpuint(out->len, ==, 3);
  g_assert_cmpuint(stat_of(child(pipeline, "m"), "launches"), ==, 3);
  g_assert_cmpuint(stat_of(child(pipeline, "m"), "rebuilds"), ==, 1);
  for (guint item = 0; item < G_N_ELEMENTS(cameras); item++) {
    const GPtrArray *lone = run_alone(
        device, "%s ! tfcap graph=\"scale(640, 640, fit=letterbox) | tensor\"", cameras[item]);
    g_autofree char *source = g_strdup_printf("sink_%u", item);
    for (guint i = 0; i < out->len; i++) {
      const GstStructure *entry = entry_of(buffer_at(out, i), "items", item);
      assert_floats_near(buffer_at(out, i), item, buffer_at(lone, i));
      assert_entry(entry, source, true, true, buffer_at(lone, i)->pts);
      for (guint k = 0; k < 9; k++)
        g_assert_cmpfloat_with_epsilon(number_in(entry, "to-source", k),
                                       number_in(meta_of(buffer_at(lone, i)), "to-source", k),
                                       1e-9);
    }
  }
}

static void assert_pixel(GstBuffer *buffer, gsize index, guint32 rgba) {
  for (guint c = 0; c < 4; c++)
    g_assert_cmpint(ABS(byte_at(buffer, 4 * index + c) - (int)(rgba >> (24 - 8 * c) & 255)), <=, 1);
}

static void a_camera_is_keyed_over_another(tfcap_device *device) {
  static const struct {
    const char *camera;
    guint32 corner;
  } cases[] = {{SOLID("0xff00b140"), 0x204080ff}, {SOLID("0xffc02010"), 0xc02010ff}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Pipeline) pipeline = pipeline_new(
        device,
        "tfcapmix name=m graph=\"input bg; overlay(bg, chromakey(0x00b140))\" ! fakesink name=out "
        "%s video/x-raw,format=BGRx,width=8,height=8 ! m.sink_0 " SOLID(
            "0xff204080") "video/x-raw,format=RGBA,width=16,height=12 ! m.input_bg",
        cases[i].camera);
    const GPtrArray *out = collect(pipeline, "out");
    run_to_end(pipeline);
    g_assert_cmpuint(out->len, ==, 3);
    assert_sample_caps(out, 2, "video/x-raw,format=RGBA,width=16,height=12");
    assert_pixel(buffer_at(out, 2), 0, cases[i].corner);
    assert_pixel(buffer_at(out, 2), 16 * 12 - 1, 0x204080ff);
    assert_entry(entry_of(buffer_at(out, 2), "inputs", 1), "input_bg", true, true,
                 buffer_at(out, 2)->pts);
  }
}

static void a_wall_and_a_tensor_leave_together(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device, "tfcapmix name=m batch-size=4 graph=\"small = scale(4, 4); output net = "
              "small | tensor(nhwc, uint8); "
              "small | grid(2, fill=0x0000ff)\" m.src ! video/x-raw,format=RGBA ! queue ! "
              "fakesink name=wall "
              "m.output_net ! queue ! fakesink name=net " SOLID(
                  "0xffff0000") "video/x-raw,format=RGB,width=20,height=10 ! "
                                "m.sink_0 " SOLID("0xff00ff00") "video/"
                                                                "x-raw,format=BGRA,width="
                                                                "8,height=8 ! m.sink_3");
  const GPtrArray *wall = collect(pipeline, "wall"), *net = collect(pipeline, "net");
  static const guint32 cells[] = {0xff0000ff, 0x0000ffff, 0x0000ffff, 0x00ff00ff};
  run_to_end(pipeline);
  g_assert_cmpuint(wall->len, ==, 3);
  g_assert_cmpuint(net->len, ==, 3);
  assert_sample_caps(wall, 0, "video/x-raw,width=8,height=8");
  for (gsize i = 0; i < 64; i++) assert_pixel(buffer_at(wall, 2), i, cells[i / 32 * 2 + i % 8 / 4]);
  for (gsize i = 0; i < (gsize)4 * 48; i++)
    g_assert_cmpint(byte_at(buffer_at(net, 2), i), ==,
                    (i < 48 && i % 3 == 0) || (i >= 144 && i % 3 == 1) ? 255 : 0);
  assert_entry(entry_of(buffer_at(wall, 2), "items", 1), "sink_1", false, false, 0);
  assert_entry(entry_of(buffer_at(net, 2), "items", 3), "sink_3", true, true,
               buffer_at(net, 2)->pts);
  g_assert_cmpfloat(number_in(entry_of(buffer_at(wall, 2), "items", 3), "to-source", 2), ==, -8);
  g_assert_cmpuint(stat_of(child(pipeline, "m"), "launches"), ==, 3);
}

static void each_item_pad_equals_a_lone_element(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline = mix_cameras(
      device,
      "graph=\"invert | scale(width / 2, height / 2)\" m.src_0 ! queue ! fakesink name=out0 "
      "m.src_1 ! video/x-raw,format=RGBA ! queue ! fakesink name=out1 m.src_2 ! queue ! fakesink "
      "name=out2");
  const GPtrArray *outs[] = {collect(pipeline, "out0"), collect(pipeline, "out1"),
                             collect(pipeline, "out2")};
  run_to_end(pipeline);
  g_assert_cmpuint(stat_of(child(pipeline, "m"), "launches"), ==, 3);
  for (guint item = 0; item < G_N_ELEMENTS(cameras); item++) {
    const GPtrArray *lone =
        run_alone(device, "%s ! tfcap graph=\"invert | scale(width / 2, height / 2)\" %s",
                  cameras[item], item == 1 ? "! video/x-raw,format=RGBA" : "");
    g_assert_true(gst_caps_is_equal(gst_sample_get_caps(outs[item]->pdata[0]),
                                    gst_sample_get_caps(lone->pdata[0])));
    assert_same_stream(outs[item], lone);
  }
}

static GstPadProbeReturn add_region(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info, void *label) {
  if (info->type & GST_PAD_PROBE_TYPE_BUFFER)
    gst_buffer_add_video_region_of_interest_meta(info->data = gst_buffer_make_writable(info->data),
                                                 label, 8, 4, 16, 12);
  return GST_PAD_PROBE_OK;
}

static void assert_one_region(GstBuffer *buffer, const char *label, guint width) {
  const GstVideoRegionOfInterestMeta *region =
      gst_buffer_get_video_region_of_interest_meta_id(buffer, 0);
  g_assert_cmpuint(gst_buffer_get_n_meta(buffer, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), ==,
                   1);
  g_assert_cmpstr(g_quark_to_string(region->roi_type), ==, label);
  g_assert_cmpuint(region->w, ==, width);
}

static void each_camera_keeps_its_times_and_metas(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device, "tfcapmix name=m graph=\"small = scale(32, 24); output net = small | tensor; small\" "
              "m.src_0 ! queue ! fakesink name=out0 m.src_1 ! queue ! fakesink name=out1 "
              "m.output_net ! queue ! fakesink name=net " SOURCE
              "name=in0 ! video/x-raw,width=64,height=48,framerate=25/1 ! m.sink_0 " SOURCE
              "name=in1 timestamp-offset=7000000 ! video/x-raw,width=128,height=96,framerate=25/1 "
              "! m.sink_1");
  char *labels[] = {"cat", "dog"};
  watch_pad(pipeline, "in0", "src", add_region, labels[0]);
  watch_pad(pipeline, "in1", "src", add_region, labels[1]);
  const GPtrArray *outs[] = {collect(pipeline, "out0"), collect(pipeline, "out1")},
                  *net = collect(pipeline, "net");
  run_to_end(pipeline);
  for (guint item = 0; item < 2; item++) {
    g_assert_cmpuint(outs[item]->len, ==, 3);
    for (guint i = 0; i < 3; i++) {
      const GstClockTime pts = (40 * i + 7 * item) * GST_MSECOND;
      const GstStructure *entry = entry_of(buffer_at(net, i), "items", item);
      g_assert_cmpuint(buffer_at(outs[item], i)->pts, ==, pts);
      assert_one_region(buffer_at(outs[item], i), labels[item], item ? 4 : 8);
      assert_entry(entry, item ? "sink_1" : "sink_0", true, true, pts);
      assert_one_region(gst_value_get_buffer(gst_structure_get_value(entry, "metas")), labels[item],
                        16);
    }
  }
}

/* It ends before the camera does, and so does the item that the graph picks. */
static void a_missing_input_is_black_or_transparent(tfcap_device *device) {
  static const char *const formats[] = {"RGBA", "AYUV", "NV12", "v210", "P010_10LE", "GRAY8"};
  for (size_t i = 0; i < 2 * G_N_ELEMENTS(formats); i += i < 2 ? 1 : 2) {
    g_autoptr(Pipeline) pipeline = pipeline_new(
        device,
        "tfcapmix name=m graph=\"%s\" ! video/x-raw,format=RGBA ! fakesink name=out " SOLID(
            "0xff204080") "video/x-raw,format=RGBA,width=12,height=8 ! m.sink_0 videotestsrc "
                          "num-buffers=1 pattern=white ! "
                          "video/x-raw,format=%s,width=12,height=8 ! m.%s",
        i % 2 ? "overlay(in[0], in[1])" : "input top; overlay(in, top)", formats[i / 2],
        i % 2 ? "sink_1" : "input_top");
    const GPtrArray *out = collect(pipeline, "out");
    run_to_end(pipeline);
    g_assert_cmpuint(out->len, ==, 3);
    g_assert_cmpint(byte_at(buffer_at(out, 0), 0), >, 230);
    for (gsize k = 0; k < 96; k++)
      assert_pixel(buffer_at(out, 2), k, i < 4 ? 0x204080ff : 0x000000ff);
    assert_entry(entry_of(buffer_at(out, 2), "inputs", 1), i % 2 ? "sink_1" : "input_top", false,
                 false, 0);
  }
}

static void fields_follow_the_time_of_the_frame(tfcap_device *device) {
  const char *camera = INTERLACED_BALL(4);
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device,
      "tfcapmix name=m graph=\"whole = deinterlace; output wall = whole | grid(1); whole\" "
      "m.output_wall ! queue ! fakesink name=wall m.src_0 ! queue ! fakesink name=own %s ! m.",
      camera);
  const GPtrArray *wall = collect(pipeline, "wall"), *own = collect(pipeline, "own"),
                  *lone = run_alone(device, "%s ! tfcap graph=deinterlace", camera);
  run_to_end(pipeline);
  assert_sample_caps(wall, 0, "video/x-raw,framerate=50/1,interlace-mode=progressive");
  assert_sample_caps(own, 0, "video/x-raw,framerate=50/1,interlace-mode=progressive");
  assert_same_stream(wall, lone);
  assert_same_stream(own, lone);
}

static void repeated_fields_are_not_combed(tfcap_device *device) {
  const char *camera = INTERLACED_BALL(4);
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device,
                   "tfcapmix name=m graph=\"deinterlace | grid(1)\" ! video/x-raw,framerate=100/1 "
                   "! fakesink name=wall %s ! m.",
                   camera);
  const GPtrArray *wall = collect(pipeline, "wall"),
                  *lone = run_alone(device, "%s ! tfcap graph=deinterlace", camera);
  run_to_end(pipeline);
  g_assert_cmpuint(wall->len, ==, 16);
  for (guint i = 0; i < wall->len; i++) {
    guint8 expected[32 * 32];
    gst_buffer_extract(buffer_at(lone, i / 2), 0, expected, sizeof expected);
    g_assert_cmpint(gst_buffer_memcmp(buffer_at(wall, i), 0, expected, sizeof expected), ==, 0);
  }
}

static void an_unlinked_output_leaves_the_rate(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device, "tfcapmix name=m graph=\"output unused = deinterlace | grid(1); "
                           "deinterlace(rate=frame) | grid(1)\" "
                           "! fakesink name=wall " INTERLACED_BALL(3) " ! m.");
  const GPtrArray *wall = collect(pipeline, "wall");
  run_to_end(pipeline);
  assert_same_stream(
      wall, run_alone(device, INTERLACED_BALL(3) " ! tfcap graph=deinterlace(rate=frame)"));
}

static GstPadProbeReturn hasten_third_frame(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info,
                                            void *unused G_GNUC_UNUSED) {
  GstBuffer *buffer = info->data;
  if (buffer->pts == 80 * GST_MSECOND) buffer->pts -= 5 * GST_MSECOND;
  return GST_PAD_PROBE_OK;
}

static void an_early_frame_waits_for_the_field_before_it(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device,
      "tfcapmix name=m graph=deinterlace m.src_0 ! fakesink name=own " INTERLACED_BALL(4) " ! m.");
  const GPtrArray *own = collect(pipeline, "own");
  watch_pad(pipeline, "in", "src", hasten_third_frame, NULL);
  run_to_end(pipeline);
  g_assert_cmpuint(own->len, ==, 8);
  g_assert_cmpuint(buffer_at(own, 3)->pts, ==, 60 * GST_MSECOND);
}

static void a_slow_wall_warns_that_cameras_lose_pictures(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device, "tfcapmix name=m graph=\"whole = deinterlace; output wall = whole | grid(1); whole\" "
              "m.output_wall ! video/x-raw,framerate=25/1 ! queue ! fakesink m.src_0 ! queue ! "
              "fakesink " INTERLACED_BALL(2) " ! m.");
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  assert_warning(pipeline, "*25/1 frames a second*lose pictures*");
}

#define WHITE(frames, rate)                         \
  "videotestsrc pattern=white num-buffers=" #frames \
  " ! video/x-raw,format=RGBA,width=16,height=16,framerate=" #rate "/1"

static void a_camera_without_a_rate_warns_that_it_loses_pictures(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device,
                   "tfcapmix name=m graph=invert m.src_0 ! queue ! fakesink %s ! capssetter "
                   "caps=video/x-raw,framerate=0/1 ! m. %s ! m.",
                   WHITE(30, 30), WHITE(5, 5));
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  assert_warning(pipeline, "sink_0 states no frame rate*src_0 loses*5/1*");
}

static void an_item_pad_without_a_camera_gets_a_warning(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device,
                   "tfcapmix name=m graph=invert m.src_0 ! queue ! fakesink m.src_1 ! queue ! "
                   "fakesink %s ! m.sink_0 %s ! m.sink_2",
                   WHITE(2, 25), WHITE(2, 25));
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  assert_warning(pipeline, "src_1 is linked and there is no sink_1*");
}

static void a_slower_camera_stays_in_a_grid_on_an_item_pad(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device,
                   "tfcapmix name=m graph=\"overlay(invert, scale(8, 16) | grid(2))\" m.src_0 ! "
                   "fakesink name=out %s ! m. %s ! m.",
                   WHITE(10, 25), WHITE(4, 10));
  const GPtrArray *out = collect(pipeline, "out");
  run_to_end(pipeline);
  g_assert_cmpuint(out->len, ==, 10);
  for (guint i = 0; i < out->len; i++) assert_pixel(buffer_at(out, i), 8 * 16 + 12, 0xffffffff);
}

static void a_wall_states_its_highest_peak(tfcap_device *device) {
  const char *camera =
      "videotestsrc num-buffers=1 ! video/x-raw,format=P010_10LE,width=16,height=8,"
      "colorimetry=bt2100-pq,content-light-level=(string)";
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device, "tfcapmix name=m graph=grid ! fakesink name=wall %s600:200 ! m. %s4000:400 ! m.",
      camera, camera);
  const GPtrArray *wall = collect(pipeline, "wall");
  run_to_end(pipeline);
  assert_sample_caps(wall, 0, "video/x-raw,content-light-level=(string)4000:0");
}

static void push_grey(GstElement *source, int side, int number) {
  g_autoptr(GstCaps) caps = gst_caps_from_string(GREY);
  g_autoptr(GstBuffer) buffer = numbered_buffer((gsize)side * (gsize)side, number);
  gst_caps_set_simple(caps, "width", G_TYPE_INT, side, "height", G_TYPE_INT, side, NULL);
  g_autoptr(GstSample) sample = gst_sample_new(buffer, caps, NULL, NULL);
  g_assert_cmpint(gst_app_src_push_sample(GST_APP_SRC(source), sample), ==, GST_FLOW_OK);
}

static void assert_next(GstElement *pipeline, int side, int number, gsize bytes, int value) {
  push_grey(child(pipeline, "in"), side, number);
  g_autoptr(GstSample) out =
      gst_app_sink_try_pull_sample(GST_APP_SINK(child(pipeline, "out")), PATIENCE);
  g_assert_nonnull(out);
  g_assert_cmpuint(gst_buffer_get_size(gst_sample_get_buffer(out)), ==, bytes);
  g_assert_cmpint(first_byte(gst_sample_get_buffer(out)), ==, value);
}

static void the_graph_its_values_and_the_size_change_while_it_plays(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device, "appsrc name=in format=time ! tfcapmix name=m batch-size=2 "
                           "graph=grid(2) ! appsink name=out sync=false");
  GstElement *mixer = child(pipeline, "m");
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  assert_next(pipeline, 8, 10, 128, 10);
  /* The kind that it had would make the sizes differ. */
  assert_next(pipeline, 4, 11, 32, 11);
  g_object_set(mixer, "graph", "pixel(by=0){ c.r += by; c.g += by; c.b += by; } | grid(1)", NULL);
  assert_next(pipeline, 4, 12, 32, 12);
  gst_child_proxy_set(GST_CHILD_PROXY(mixer), "pixel::by", 0.2, NULL);
  assert_next(pipeline, 4, 13, 32, 64);
  g_object_set(mixer, "graph", "invert", NULL);
  assert_warning(pipeline, "The graph stays as it was: *batch of 2 pictures*");
  assert_next(pipeline, 4, 14, 32, 65);
  g_object_set(mixer, "graph", "input top; overlay(in[0], top)", NULL);
  assert_warning(pipeline, "*`input top`, which is blank until the pad input_top is fed");
  assert_next(pipeline, 4, 15, 16, 15);
  g_assert_cmpuint(stat_of(mixer, "rebuilds"), ==, 4);
}

static void each_camera_is_turned_by_its_own_tag(tfcap_device *device) {
#define TURNED                                                       \
  SOURCE "! video/x-raw,format=GRAY8,width=16,height=8 ! taginject " \
         "tags=image-orientation=rotate-90"
#define UPRIGHT SOURCE "! video/x-raw,format=GRAY8,width=16,height=8"
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device, "tfcapmix name=m graph=orient m.src_0 ! queue ! fakesink name=upright m.src_1 ! "
              "queue ! fakesink name=turned " UPRIGHT " ! m. " TURNED " ! m.");
  const GPtrArray *upright = collect(pipeline, "upright"), *turned = collect(pipeline, "turned");
  run_to_end(pipeline);
  assert_sample_caps(turned, 0, "video/x-raw,width=8,height=16");
  assert_same_stream(upright, run_alone(device, UPRIGHT));
  assert_same_stream(turned, run_alone(device, TURNED " ! tfcap graph=orient"));
  g_autoptr(GstEvent) event =
      gst_pad_get_sticky_event(child(pipeline, "turned")->sinkpads->data, GST_EVENT_TAG, 0);
  g_autofree char *orientation = NULL;
  GstTagList *tags = NULL;
  gst_event_parse_tag(event, &tags);
  gst_tag_list_get_string(tags, GST_TAG_IMAGE_ORIENTATION, &orientation);
  g_assert_cmpstr(orientation, ==, "rotate-0");
}

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_long_test("each-item-of-a-tensor-equals-a-lone-element",
                each_item_of_a_tensor_equals_a_lone_element);
  add_test("a-camera-is-keyed-over-another", a_camera_is_keyed_over_another);
  add_test("a-wall-and-a-tensor-leave-together", a_wall_and_a_tensor_leave_together);
  add_test("each-item-pad-equals-a-lone-element", each_item_pad_equals_a_lone_element);
  add_test("each-camera-keeps-its-times-and-metas", each_camera_keeps_its_times_and_metas);
  add_test("a-missing-input-is-black-or-transparent", a_missing_input_is_black_or_transparent);
  add_test("repeated-fields-are-not-combed", repeated_fields_are_not_combed);
  add_test("an-unlinked-output-leaves-the-rate", an_unlinked_output_leaves_the_rate);
  add_test("an-early-frame-waits-for-the-field-before-it",
           an_early_frame_waits_for_the_field_before_it);
  add_test("a-slow-wall-warns-that-cameras-lose-pictures",
           a_slow_wall_warns_that_cameras_lose_pictures);
  add_test("a-camera-without-a-rate-warns-that-it-loses-pictures",
           a_camera_without_a_rate_warns_that_it_loses_pictures);
  add_test("an-item-pad-without-a-camera-gets-a-warning",
           an_item_pad_without_a_camera_gets_a_warning);
  add_test("a-slower-camera-stays-in-a-grid-on-an-item-pad",
           a_slower_camera_stays_in_a_grid_on_an_item_pad);
  add_test("a-wall-states-its-highest-peak", a_wall_states_its_highest_peak);
  add_test("fields-follow-the-time-of-the-frame", fields_follow_the_time_of_the_frame);
  add_test("the-graph-its-values-and-the-size-change-while-it-plays",
           the_graph_its_values_and_the_size_change_while_it_plays);
  add_test("each-camera-is-turned-by-its-own-tag", each_camera_is_turned_by_its_own_tag);
  return g_test_run();
}
