/* What tfcapmix refuses. */
#include "element/samples.h"

#define CAMERA " videotestsrc ! " GREY " ! "
#define WIDE " videotestsrc ! video/x-raw,format=GRAY8,width=16,height=8 ! "

static void each_fault_gets_one_error(tfcap_device *device) {
  static const char *const cases[][2] = {
      {"graph=\"input bg; overlay(bg, in)\" ! fakesink" CAMERA "m.",
       "*`input bg`, and nothing feeds it*input_bg*queue*"},
      {"graph=\"input bg; overlay(bg, in)\" ! fakesink" CAMERA "m.input_bg",
       "*reads `in`, and nothing feeds it*"},
      {"graph=invert ! fakesink" CAMERA "m." CAMERA "m.input_bg",
       "*pad input_bg, and the graph has no `input bg`"},
      {"graph=invert m.output_a ! fakesink" CAMERA "m.",
       "*pad output_a, and the graph has no `output a`"},
      {"graph=\"input a; a | invert\" ! fakesink" CAMERA "m." CAMERA "m.input_a",
       "*pad sink_0, and the graph does not read `in`"},
      {"graph=tensor ! fakesink" CAMERA "m." WIDE "m.", "*its items differ in size*"},
      {"graph=grid ! fakesink" CAMERA "m." WIDE "m.", "*its items differ in size*"},
      {"batch-size=2 graph=grid ! fakesink" CAMERA "m." CAMERA "m." CAMERA "m.",
       "sink_2 is one pad too many*batch-size*"},
      {"graph=invert m.src_1 ! fakesink" CAMERA "m.", "src_1 is one pad too many*"},
      {"batch-size=64 graph=\"input a; overlay(a, in[0])\" ! fakesink" CAMERA "m." CAMERA
       "m.input_a",
       "*too many pads*"},
      {"graph=invert ! fakesink" CAMERA "m." CAMERA "m.",
       "*batch of 2 pictures*`grid`, `tensor`*src_%u"},
      {"graph=\"in[0] | tiles(width, height)\" m.src_0 ! fakesink" CAMERA "m.",
       "*src_0 gives an item of the main output*"},
      {"graph=grid m.src_0 ! fakesink" CAMERA "m.", "*src_0 gives an item of the main output*"},
      {"graph=grid ! video/x-raw,width=9 ! fakesink" CAMERA "m.", "the graph gives video of 8x8*"},
      {"graph=grid ! fakesink" CAMERA "m."
       " videotestsrc ! " GREY ",interlace-mode=interleaved ! m.",
       "*deinterlace*"},
      {"graph=\"blur(\" ! fakesink" CAMERA "m.", "*line 1, column 6*"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Pipeline) pipeline = pipeline_new(device, "tfcapmix name=m %s", cases[i][0]);
    assert_one_error(pipeline, cases[i][1]);
  }
}

static void an_input_pad_without_a_peer_is_not_waited_for(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device, "tfcapmix name=m graph=\"input bg; overlay(bg, in)\" ! fakesink" CAMERA "m.");
  G_GNUC_UNUSED g_autoptr(GstPad) pad =
      gst_element_request_pad_simple(child(pipeline, "m"), "input_bg");
  assert_one_error(pipeline, "*`input bg`, and nothing feeds it*");
}

static void a_buffer_that_is_too_small_names_its_item(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device, "tfcapmix name=m graph=grid ! fakesink" CAMERA
                           "m. appsrc name=bad format=time caps=" GREY " ! m.");
  gst_app_src_push_buffer(GST_APP_SRC(child(pipeline, "bad")), numbered_buffer(GREY_BYTES / 2, 0));
  assert_one_error(pipeline, "*item 1*");
}

static void assert_refused(GstElement *pipeline, const char *name, const char *pattern) {
  g_assert_null(gst_element_request_pad_simple(child(pipeline, "m"), name));
  g_autoptr(GstMessage) error = gst_bus_pop_filtered(GST_ELEMENT_BUS(pipeline), GST_MESSAGE_ERROR);
  g_assert_nonnull(error);
  g_autofree char *text = text_of(error);
  assert_matches(text, pattern);
  assert_no_complaint(pipeline);
}

static void a_refused_request_leaves_the_stream_running(tfcap_device *device) {
  int frames = 0;
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device, "tfcapmix name=m graph=grid ! fakesink name=out" CAMERA "m.");
  assert_refused(pipeline, "sink_64", "sink_64 is one pad too many*room for 64*");
  watch_pad(pipeline, "out", "sink", count_buffers, &frames);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  await_count(&frames, 1);
  assert_refused(pipeline, "sink_%u", "sink_1 is one pad too many*room for 1*");
  assert_refused(pipeline, "input_bg", "*no `input bg`");
  assert_refused(pipeline, "output_low", "*no `output low`");
  await_count(&frames, g_atomic_int_get(&frames) + 20);
}

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_test("each-fault-gets-one-error", each_fault_gets_one_error);
  add_test("an-input-pad-without-a-peer-is-not-waited-for",
           an_input_pad_without_a_peer_is_not_waited_for);
  add_test("a-buffer-that-is-too-small-names-its-item", a_buffer_that_is_too_small_names_its_item);
  add_test("a-refused-request-leaves-the-stream-running",
           a_refused_request_leaves_the_stream_running);
  return g_test_run();
}
