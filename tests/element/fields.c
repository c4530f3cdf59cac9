/* Interlaced streams: the caps, times and flags of deinterlaced frames, and single fields. */
#include "element/support.h"

#define SIZE "format=GRAY8,width=8,height=8,framerate=25/1"
#define RAW "video/x-raw," SIZE
#define FIELDS "video/x-raw(format:Interlaced)," SIZE ",interlace-mode=alternate"

enum { TOP = 10, BOTTOM = 200, WOVEN = -1 };
enum { TFF = GST_VIDEO_BUFFER_FLAG_TFF, INTERLACED = GST_VIDEO_BUFFER_FLAG_INTERLACED };

/* Makes a frame whose even rows are TOP and whose odd rows are BOTTOM. */
static GstBuffer *striped_buffer(int milliseconds, guint flags) {
  GstBuffer *buffer = numbered_buffer(64, TOP);
  for (gsize y = 1; y < 8; y += 2) gst_buffer_memset(buffer, 8 * y, BOTTOM, 8);
  buffer->pts = (GstClockTime)milliseconds * GST_MSECOND;
  buffer->duration = GST_CLOCK_TIME_NONE;
  GST_BUFFER_FLAG_SET(buffer, flags);
  return buffer;
}

static GstBuffer *field_buffer(int number) {
  GstBuffer *buffer = numbered_buffer(32, number % 2 ? BOTTOM : TOP);
  buffer->pts = (GstClockTime)number * 20 * GST_MSECOND, buffer->duration = 20 * GST_MSECOND;
  GST_BUFFER_FLAG_SET(buffer, INTERLACED | (number % 2 ? GST_VIDEO_BUFFER_FLAG_BOTTOM_FIELD
                                                       : GST_VIDEO_BUFFER_FLAG_TOP_FIELD));
  return buffer;
}

/* A `length` of 0 stands for no duration. */
static void assert_frame(GstHarness *harness, int grey, int start, int length) {
  g_autoptr(GstBuffer) out = gst_harness_pull(harness);
  guint8 second_row = 0;
  gst_buffer_extract(out, 8, &second_row, 1);
  g_assert_cmpint(first_byte(out), ==, grey == WOVEN ? TOP : grey);
  g_assert_cmpint(second_row, ==, grey == WOVEN ? BOTTOM : grey);
  g_assert_cmpuint(gst_buffer_get_size(out), ==, 64);
  g_assert_cmpuint(out->pts, ==, (GstClockTime)start * GST_MSECOND);
  g_assert_cmpuint(out->duration, ==,
                   length ? (GstClockTime)length * GST_MSECOND : GST_CLOCK_TIME_NONE);
  g_assert_false(GST_BUFFER_FLAGS(out) & (INTERLACED | TFF | GST_VIDEO_BUFFER_FLAG_ONEFIELD));
}

static void push(GstHarness *harness, GstBuffer *buffer) {
  g_assert_cmpint(gst_harness_push(harness, buffer), ==, GST_FLOW_OK);
}

static void assert_nothing_more(GstHarness *harness) {
  gst_harness_push_event(harness, gst_event_new_eos());
  g_assert_null(gst_harness_try_pull(harness));
}

static void each_field_becomes_a_frame_in_its_order(tfcap_device *device) {
  static const struct {
    const char *caps;
    guint flags;
    int first;
  } cases[] = {{RAW ",interlace-mode=interleaved,field-order=top-field-first", 0, TOP},
               {RAW ",interlace-mode=interleaved,field-order=bottom-field-first", 0, BOTTOM},
               {RAW ",interlace-mode=interleaved", TFF, TOP},
               {RAW ",interlace-mode=interleaved", 0, BOTTOM}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GstHarness) harness =
        harness_new(device, "tfcap graph=deinterlace(bob)", cases[i].caps);
    for (int start = 0; start < 120; start += 40) {
      push(harness, striped_buffer(start, cases[i].flags));
      assert_frame(harness, cases[i].first, start, 20);
      assert_frame(harness, TOP + BOTTOM - cases[i].first, start + 20, 20);
    }
    assert_output_caps(harness, "video/x-raw,interlace-mode=progressive,framerate=50/1");
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(harness->sinkpad);
    g_assert_false(gst_structure_has_field(gst_caps_get_structure(caps, 0), "field-order"));
    g_assert_cmpuint(gst_harness_query_latency(harness), ==, 0);
    assert_nothing_more(harness);
  }
}

static void progressive_frames_pass(tfcap_device *device) {
  g_autoptr(GstHarness) harness =
      harness_new(device, "tfcap graph=deinterlace(bob)", RAW ",interlace-mode=mixed");
  push(harness, striped_buffer(0, 0));
  push(harness, striped_buffer(40, INTERLACED | TFF));
  push(harness, striped_buffer(80, TFF));
  gst_harness_set_src_caps_str(harness, RAW);
  push(harness, striped_buffer(120, 0));
  assert_frame(harness, WOVEN, 0, 0);
  assert_frame(harness, TOP, 40, 20);
  assert_frame(harness, BOTTOM, 60, 20);
  g_autoptr(GstBuffer) flagged = gst_harness_pull(harness);
  g_assert_cmpuint(flagged->pts, ==, 80 * GST_MSECOND);
  assert_frame(harness, WOVEN, 120, 0);
  assert_output_caps(harness, RAW);
  assert_nothing_more(harness);
}

static void fields_get_times_without_a_frame_rate(tfcap_device *device) {
  g_autoptr(GstHarness) harness = harness_new(
      device, "tfcap graph=deinterlace(bob)",
      "video/x-raw,format=GRAY8,width=8,height=8,framerate=0/1,interlace-mode=interleaved");
  push(harness, striped_buffer(1000, TFF));
  push(harness, striped_buffer(1040, TFF));
  assert_frame(harness, TOP, 1000, 0);
  g_autoptr(GstBuffer) guessed = gst_harness_pull(harness);
  g_assert_cmpuint(guessed->pts, ==, GST_SECOND + GST_SECOND / 60);
  assert_frame(harness, TOP, 1040, 0);
  assert_frame(harness, BOTTOM, 1060, 0);
}

static void errors_say_what_would_do(tfcap_device *device) {
  static const char *const cases[][2] = {
      {"tfcap ! video/x-raw,interlace-mode=progressive", "*unless the graph has `deinterlace`*"},
      {"tfcap graph=deinterlace ! video/x-raw,framerate=25/1", "*unless it has rate=frame*"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *text = g_strconcat(cases[i][0], " ! identity", NULL);
    g_autoptr(GstHarness) harness = harness_new(device, text, RAW);
    give_bus(harness);
    gst_harness_set_src_caps_str(harness, RAW ",interlace-mode=interleaved");
    g_autoptr(GstMessage) error =
        gst_bus_pop_filtered(GST_ELEMENT_BUS(harness->element), GST_MESSAGE_ERROR);
    g_autofree char *said = text_of(error);
    assert_matches(said, cases[i][1]);
  }
}

static void backwards_the_later_field_comes_first(tfcap_device *device) {
  g_autoptr(GstHarness) harness =
      harness_new(device, "tfcap graph=deinterlace(bob)", RAW ",interlace-mode=interleaved");
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.rate = -1, segment.stop = GST_SECOND;
  gst_harness_push_event(harness, gst_event_new_segment(&segment));
  push(harness, striped_buffer(40, TFF));
  assert_frame(harness, BOTTOM, 60, 20);
  assert_frame(harness, TOP, 40, 20);
}

static void captions_and_a_discontinuity_come_once(tfcap_device *device) {
  g_autoptr(GstHarness) harness =
      harness_new(device, "tfcap graph=deinterlace(bob)", RAW ",interlace-mode=interleaved");
  GstBuffer *in = striped_buffer(0, GST_BUFFER_FLAG_DISCONT);
  gst_buffer_add_video_caption_meta(in, GST_VIDEO_CAPTION_TYPE_CEA608_RAW, (const guint8 *)"hi", 2);
  push(harness, in);
  for (int first = 1; first >= 0; first--) {
    g_autoptr(GstBuffer) out = gst_harness_pull(harness);
    g_assert_cmpint(gst_buffer_get_video_caption_meta(out) != NULL, ==, first);
    g_assert_cmpint(GST_BUFFER_IS_DISCONT(out), ==, first);
  }
}

static void single_fields_run(tfcap_device *device) {
  g_autoptr(GstHarness) kept = harness_new(device, "tfcap graph=invert|scale(4,4)", FIELDS);
  g_autoptr(GstHarness) doubled = harness_new(device, "tfcap graph=deinterlace(bob)", FIELDS);
  g_autoptr(GstHarness) halved = harness_new(device, "tfcap graph=deinterlace(bob,frame)", FIELDS);
  for (int i = 0; i < 4; i++) {
    g_autoptr(GstBuffer) in = field_buffer(i);
    g_autoptr(GstBuffer) out = gst_harness_push_and_pull(kept, gst_buffer_ref(in));
    g_assert_cmpuint(gst_buffer_get_size(out), ==, 8);
    g_assert_cmpint(first_byte(out), ==, 255 - first_byte(in));
    g_assert_cmpint(GST_VIDEO_BUFFER_IS_TOP_FIELD(out), ==, i % 2 == 0);
    push(doubled, gst_buffer_ref(in));
    push(halved, gst_buffer_ref(in));
    assert_frame(doubled, first_byte(in), 20 * i, 20);
    if (i % 2 == 0) assert_frame(halved, TOP, 20 * i, 40);
  }
  assert_output_caps(kept, "video/x-raw(format:Interlaced),interlace-mode=alternate,height=4");
  assert_output_caps(doubled, "video/x-raw,interlace-mode=progressive,framerate=50/1");
  assert_output_caps(halved, "video/x-raw,interlace-mode=progressive,framerate=25/1");
  assert_nothing_more(halved);
}

static void sources_are_asked_for_what_will_do(tfcap_device *device) {
  static const char *const texts[] = {"video/x-raw,interlace-mode=interleaved ! tfcap "
                                      "graph=deinterlace ! video/x-raw,framerate=60/1",
                                      "video/x-raw,interlace-mode=progressive ! tfcap "
                                      "graph=deinterlace ! video/x-raw,framerate=60/1"};
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_autoptr(Pipeline) pipeline =
        pipeline_new(device, "videotestsrc num-buffers=2 ! %s ! fakesink", texts[i]);
    run_to_end(pipeline);
    g_assert_cmpuint(stat_of(tfcap_in(pipeline), "frames"), ==, i == 0 ? 4 : 2);
  }
}

/* The interlace element stamps its fields in this way. */
static void single_fields_may_have_their_frames_times(tfcap_device *device) {
  g_autoptr(GstHarness) harness = harness_new(device, "tfcap graph=deinterlace(bob)", FIELDS);
  for (int i = 0; i < 2; i++) {
    GstBuffer *in = field_buffer(i);
    in->pts = 0, in->duration = 40 * GST_MSECOND;
    push(harness, in);
    assert_frame(harness, i ? BOTTOM : TOP, 20 * i, 20);
  }
}

static void single_fields_are_offered_only_where_they_can_go(tfcap_device *device) {
  static const char *const texts[] = {
      "tfcap ! video/x-raw,format=NV12 ! identity",
      "tfcap graph=deinterlace ! video/x-raw,format=NV12 ! identity",
      "tfcap ! video/x-raw(format:Interlaced),format=NV12 ! identity"};
  g_autoptr(GstCaps) fields = gst_caps_from_string(FIELDS);
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_autoptr(GstHarness) harness = harness_new(device, texts[i], i ? FIELDS : RAW);
    g_autoptr(GstCaps) taken = gst_pad_peer_query_caps(harness->srcpad, NULL);
    g_assert_cmpint(gst_caps_can_intersect(taken, fields), ==, i > 0);
    if (i == 0) continue;
    g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, field_buffer(0));
    g_assert_cmpuint(gst_buffer_get_size(out), ==, i == 1 ? 96 : 48);
  }
}

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_test("each-field-becomes-a-frame-in-its-order", each_field_becomes_a_frame_in_its_order);
  add_test("progressive-frames-pass", progressive_frames_pass);
  add_test("fields-get-times-without-a-frame-rate", fields_get_times_without_a_frame_rate);
  add_test("errors-say-what-would-do", errors_say_what_would_do);
  add_test("backwards-the-later-field-comes-first", backwards_the_later_field_comes_first);
  add_test("captions-and-a-discontinuity-come-once", captions_and_a_discontinuity_come_once);
  add_test("single-fields-run", single_fields_run);
  add_test("sources-are-asked-for-what-will-do", sources_are_asked_for_what_will_do);
  add_test("single-fields-may-have-their-frames-times", single_fields_may_have_their_frames_times);
  add_test("single-fields-are-offered-only-where-they-can-go",
           single_fields_are_offered_only_where_they_can_go);
  return g_test_run();
}
