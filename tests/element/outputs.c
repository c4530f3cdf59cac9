/* What the request pads of tfcap give. */
#include "element/samples.h"

#define CAMERA \
  "videotestsrc num-buffers=5 horizontal-speed=3 ! video/x-raw,format=NV12,width=64,height=48"

static void a_ladder_uploads_once_and_equals_lone_elements(tfcap_device *device) {
  const char *camera = "videotestsrc num-buffers=2 ! video/x-raw,format=NV12,width=320,height=180";
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device,
                   "%s ! tfcap name=t graph=\"output low = scale(0, 360, multiple=2); scale(0, "
                   "720, multiple=2)\" "
                   "t.src ! queue ! fakesink name=high t.output_low ! queue ! fakesink name=low",
                   camera);
  const GPtrArray *high = collect(pipeline, "high"), *low = collect(pipeline, "low");
  run_to_end(pipeline);
  assert_sample_caps(high, 0, "video/x-raw,format=NV12,width=1280,height=720");
  assert_sample_caps(low, 0, "video/x-raw,format=NV12,width=640,height=360");
  assert_same_stream(high, run_alone(device, "%s ! tfcap graph=scale(1280,720)", camera));
  assert_same_stream(low, run_alone(device, "%s ! tfcap graph=scale(640,360)", camera));
  g_assert_cmpuint(stat_of(child(pipeline, "t"), "launches"), ==, 2);
  g_assert_cmpuint(stat_of(child(pipeline, "t"), "uploaded-bytes"), ==, 2 * 320 * 180 * 3 / 2);
  g_assert_cmpfloat(number_in(meta_of(buffer_at(low, 0)), "to-source", 0), ==, 0.5);
  g_assert_cmpfloat(number_in(meta_of(buffer_at(high, 0)), "to-source", 0), ==, 0.25);
}

static void a_picture_and_a_tensor_leave_together(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device, CAMERA " ! tfcap name=t graph=\"mean | report@level; output my_net = "
                                  "scale(16, 16) | tensor(type=uint8); "
                                  "output small = scale; invert\" t.output_small ! "
                                  "video/x-raw,format=BGRx,width=32,height=24 ! "
                                  "queue ! fakesink name=small t.src ! queue ! fakesink name=out "
                                  "t.output_my_net ! queue ! fakesink name=net");
  const GPtrArray *out = collect(pipeline, "out"), *net = collect(pipeline, "net"),
                  *small = collect(pipeline, "small");
  run_to_end(pipeline);
  assert_sample_caps(net, 0, "other/tensors,types=uint8,dimensions=16:16:3:1");
  assert_same_stream(out, run_alone(device, CAMERA " ! tfcap graph=invert"));
  assert_same_stream(
      net, run_alone(device, CAMERA " ! tfcap graph=\"scale(16, 16) | tensor(type=uint8)\""));
  assert_same_stream(
      small, run_alone(device,
                       CAMERA " ! tfcap graph=scale ! video/x-raw,format=BGRx,width=32,height=24"));
  g_autoptr(GstStructure) reports = NULL;
  gst_structure_get(meta_of(buffer_at(net, 0)), "reports", GST_TYPE_STRUCTURE, &reports, NULL);
  g_assert_true(gst_structure_has_field(reports, "level"));
  g_assert_cmpuint(stat_of(child(pipeline, "t"), "launches"), ==, 5);
}

static GstPadProbeReturn add_region(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info,
                                    void *unused G_GNUC_UNUSED) {
  if (info->type & GST_PAD_PROBE_TYPE_BUFFER)
    gst_buffer_add_video_region_of_interest_meta(info->data = gst_buffer_make_writable(info->data),
                                                 "face", 8, 4, 16, 12);
  return GST_PAD_PROBE_OK;
}

static void the_input_passes_beside_an_output(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device, CAMERA
                   " ! identity name=in ! tfcap name=t graph=\"output half = scale(32, 24); in\" "
                   "t.src ! queue ! fakesink name=out t.output_half ! queue ! fakesink name=half");
  watch_pad(pipeline, "in", "sink", add_region, NULL);
  const GPtrArray *in = collect(pipeline, "t"), *out = collect(pipeline, "out"),
                  *half = collect(pipeline, "half");
  run_to_end(pipeline);
  assert_same_stream(half, run_alone(device, CAMERA " ! tfcap graph=scale(32,24)"));
  g_assert_true(gst_buffer_peek_memory(buffer_at(in, 4), 0) ==
                gst_buffer_peek_memory(buffer_at(out, 4), 0));
  g_assert_cmpuint(gst_buffer_get_video_region_of_interest_meta_id(buffer_at(out, 4), 0)->w, ==,
                   16);
  g_assert_cmpuint(gst_buffer_get_video_region_of_interest_meta_id(buffer_at(half, 4), 0)->w, ==,
                   8);
}

static void an_unlinked_output_costs_nothing(tfcap_device *device) {
  g_autoptr(Pipeline) several =
      pipeline_new(device, CAMERA " ! tfcap name=t graph=\"output a = scale(32, 24); output b = "
                                  "blur(9); median\" t.output_a ! fakesink name=a");
  g_autoptr(Pipeline) lone =
      pipeline_new(device, CAMERA " ! tfcap name=t graph=scale(32,24) ! fakesink name=a");
  g_autoptr(GstPad) unlinked = gst_element_request_pad_simple(child(several, "t"), "output_b");
  const GPtrArray *actual = collect(several, "a"), *expected = collect(lone, "a");
  run_to_end(several);
  run_to_end(lone);
  assert_same_stream(actual, expected);
  g_assert_false(gst_pad_has_current_caps(unlinked));
  g_assert_cmpuint(stat_of(child(several, "t"), "kernels"), ==,
                   stat_of(child(lone, "t"), "kernels"));
  g_assert_cmpuint(stat_of(child(several, "t"), "downloaded-bytes"), ==,
                   stat_of(child(lone, "t"), "downloaded-bytes"));
}

static void the_input_passes_while_its_other_output_is_unlinked(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device, CAMERA " ! tfcap name=t graph=\"output low = scale(8, 8); in\" ! fakesink name=out");
  const GPtrArray *out = collect(pipeline, "out");
  run_to_end(pipeline);
  assert_same_stream(out, run_alone(device, CAMERA " ! tfcap"));
  g_assert_cmpuint(stat_of(child(pipeline, "t"), "launches"), ==, 0);
}

static void each_output_has_its_own_scan(tfcap_device *device) {
  const char *camera = INTERLACED_BALL(3);
  for (int main_is_whole = 0; main_is_whole < 2; main_is_whole++) {
    g_autoptr(Pipeline) pipeline = pipeline_new(
        device,
        "%s ! tfcap name=t graph=\"output other = %s\" t.src ! queue ! fakesink name=%s "
        "t.output_other ! queue ! fakesink name=%s",
        camera, main_is_whole ? "deinterlace; invert" : "invert; deinterlace",
        main_is_whole ? "whole" : "fields", main_is_whole ? "fields" : "whole");
    const GPtrArray *whole = collect(pipeline, "whole"), *fields = collect(pipeline, "fields");
    run_to_end(pipeline);
    assert_sample_caps(whole, 0, "video/x-raw,framerate=25/1,interlace-mode=interleaved");
    assert_sample_caps(fields, 0, "video/x-raw,framerate=50/1,interlace-mode=progressive");
    assert_same_stream(whole, run_alone(device, "%s ! tfcap graph=invert", camera));
    assert_same_stream(fields, run_alone(device, "%s ! tfcap graph=deinterlace", camera));
  }
}

static void each_output_has_its_own_rate(tfcap_device *device) {
  const char *camera = INTERLACED_BALL(3);
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device,
                   "%s ! tfcap name=t graph=\"output half = deinterlace(rate=frame); deinterlace\" "
                   "t.src ! queue ! fakesink name=full t.output_half ! queue ! fakesink name=half",
                   camera);
  const GPtrArray *full = collect(pipeline, "full"), *half = collect(pipeline, "half");
  run_to_end(pipeline);
  assert_sample_caps(full, 0, "video/x-raw,framerate=50/1");
  assert_sample_caps(half, 0, "video/x-raw,framerate=25/1,interlace-mode=progressive");
  g_assert_cmpuint(full->len, ==, 6);
  g_assert_cmpuint(buffer_at(half, 2)->duration, ==, 40 * GST_MSECOND);
  assert_same_stream(half, run_alone(device, "%s ! tfcap graph=deinterlace(rate=frame)", camera));
}

static void tiles_are_listed_as_items(tfcap_device *device) {
  const GPtrArray *out = run_alone(device, CAMERA " ! tfcap graph=\"tiles(32, 24) | tensor\"");
  GstBuffer *last = buffer_at(out, 4);
  assert_sample_caps(out, 0, "other/tensors,dimensions=32:24:3:4");
  for (guint i = 0; i < 4; i++) {
    assert_entry(entry_of(last, "items", i), "sink", true, true, last->pts);
    g_assert_cmpfloat(number_in(entry_of(last, "items", i), "to-source", 2), ==, i % 2 ? 32 : 0);
    g_assert_cmpfloat(number_in(entry_of(last, "items", i), "to-source", 5), ==, i < 2 ? 0 : 24);
  }
}

static void each_fault_gets_one_error(tfcap_device *device) {
  static const char *const cases[][2] = {
      {"graph=\"input bg; overlay(bg, in)\" ! fakesink",
       "*`input bg`, and nothing feeds it*tfcapmix*"},
      {"graph=\"output a = invert; in\" t.output_b ! fakesink",
       "*pad output_b, and the graph has no `output b`"},
      {"graph=tiles(160,120) ! fakesink",
       "*batch of 4 pictures for the pad src*`grid`, `tensor` or `x[i]`"},
      {"graph=\"output a = tiles(160, 120); in\" t.output_a ! fakesink",
       "*batch of 4 pictures for the pad output_a*"},
      {"graph=\"output a = scale(8, 8); in\" t.output_a ! video/x-raw,width=9 ! fakesink",
       "output_a: the graph gives video of 8x8*"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Pipeline) pipeline =
        pipeline_new(device, "videotestsrc ! tfcap name=t %s", cases[i][0]);
    assert_one_error(pipeline, cases[i][1]);
  }
}

static void a_seventeenth_output_is_refused(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline = pipeline_new(device, CAMERA " ! tfcap name=t ! fakesink");
  for (int i = 1; i <= TFCAP_MAX_OUTPUTS; i++) {
    g_autofree char *name = g_strdup_printf("output_n%d", i);
    g_autoptr(GstPad) pad = gst_element_request_pad_simple(child(pipeline, "t"), name);
    g_assert_cmpint(pad != NULL, ==, i < TFCAP_MAX_OUTPUTS);
  }
  g_autoptr(GstMessage) error = gst_bus_pop_filtered(GST_ELEMENT_BUS(pipeline), GST_MESSAGE_ERROR);
  g_autofree char *text = text_of(error);
  assert_matches(text, "output_n16 is one pad too many*");
  assert_no_complaint(pipeline);
}

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_test("a-ladder-uploads-once-and-equals-lone-elements",
           a_ladder_uploads_once_and_equals_lone_elements);
  add_test("a-picture-and-a-tensor-leave-together", a_picture_and_a_tensor_leave_together);
  add_test("the-input-passes-beside-an-output", the_input_passes_beside_an_output);
  add_test("an-unlinked-output-costs-nothing", an_unlinked_output_costs_nothing);
  add_test("the-input-passes-while-its-other-output-is-unlinked",
           the_input_passes_while_its_other_output_is_unlinked);
  add_test("each-output-has-its-own-scan", each_output_has_its_own_scan);
  add_test("each-output-has-its-own-rate", each_output_has_its_own_rate);
  add_test("tiles-are-listed-as-items", tiles_are_listed_as_items);
  add_test("each-fault-gets-one-error", each_fault_gets_one_error);
  add_test("a-seventeenth-output-is-refused", a_seventeenth_output_is_refused);
  return g_test_run();
}
