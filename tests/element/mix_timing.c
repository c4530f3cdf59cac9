/* Which of each input's pictures tfcapmix puts into which frame, from sources that are not live. */
#include "element/samples.h"

/* Each item is one byte. */
#define MIXER "tfcapmix name=m graph=\"scale(1, 1) | tensor(nchw, uint8, gray)\""
#define AT(rate) "! video/x-raw,format=GRAY8,width=8,height=8,framerate=" #rate "/1 "

enum { MISSING = -1 };

/* Each picture of the sources in0 and in1 holds its time in milliseconds. */
static GPtrArray *stamp_and_collect(GstElement *pipeline) {
  watch_pad(pipeline, "in0", "src", stamp_number, NULL);
  watch_pad(pipeline, "in1", "src", stamp_number, NULL);
  return collect(pipeline, "out");
}

static void assert_item(const GPtrArray *out, guint index, guint item, int milliseconds,
                        bool fresh) {
  g_assert_cmpint(byte_at(buffer_at(out, index), item), ==,
                  milliseconds == MISSING ? 0 : milliseconds % 256);
  assert_entry(entry_of(buffer_at(out, index), "items", item), item ? "sink_1" : "sink_0",
               milliseconds != MISSING, fresh && milliseconds != MISSING,
               (GstClockTime)milliseconds * GST_MSECOND);
}

static void the_fastest_input_sets_the_rate(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device, MIXER " ! fakesink name=out videotestsrc name=in0 num-buffers=4 " AT(
                               10) "! m. videotestsrc name=in1 num-buffers=20 " AT(50) "! m.");
  const GPtrArray *out = stamp_and_collect(pipeline);
  /* A second run starts as the first did. */
  for (guint run = 0; run < 2; run++) {
    run_to_end(pipeline);
    g_assert_cmpuint(out->len, ==, 20 * run + 20);
    assert_sample_caps(out, 20 * run, "other/tensors,framerate=50/1");
    for (guint i = 0; i < 20; i++) {
      g_assert_cmpuint(buffer_at(out, 20 * run + i)->pts, ==, i * (20 * GST_MSECOND));
      assert_item(out, 20 * run + i, 0, (int)i / 5 * 100, i % 5 == 0);
      assert_item(out, 20 * run + i, 1, (int)i * 20, true);
    }
    g_assert_cmpuint(stat_of(child(pipeline, "m"), "launches"), ==, 20);
    gst_element_set_state(pipeline, GST_STATE_READY);
  }
}

static void downstream_may_set_the_rate(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device, MIXER " ! other/tensors,framerate=25/1 ! fakesink name=out "
                    "videotestsrc name=in0 num-buffers=10 " AT(
                        25) "! m. videotestsrc name=in1 num-buffers=40 " AT(100) "! m.");
  const GPtrArray *out = stamp_and_collect(pipeline);
  run_to_end(pipeline);
  g_assert_cmpuint(out->len, ==, 10);
  for (guint i = 0; i < 2 * out->len; i++) assert_item(out, i / 2, i % 2, (int)i / 2 * 40, true);
}

static void a_slow_output_takes_the_picture_of_its_start(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device, MIXER " ! other/tensors,framerate=2/1 ! fakesink name=out "
                    "videotestsrc name=in0 num-buffers=75 " AT(
                        50) "! m. videotestsrc name=in1 num-buffers=150 " AT(100) "! m.");
  const GPtrArray *out = stamp_and_collect(pipeline);
  run_to_end(pipeline);
  g_assert_cmpuint(out->len, ==, 3);
  for (guint i = 0; i < 2 * out->len; i++) assert_item(out, i / 2, i % 2, (int)i / 2 * 500, true);
}

static void an_input_is_missing_before_its_start_and_after_its_end(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device, MIXER " ! fakesink name=out "
                    "videotestsrc name=in0 num-buffers=9 timestamp-offset=36000000000000 " AT(
                        50) "! m. videotestsrc name=in1 num-buffers=3 "
                            "timestamp-offset=36000060000000 " AT(50) "! m.");
  const GPtrArray *out = stamp_and_collect(pipeline);
  run_to_end(pipeline);
  g_assert_cmpuint(out->len, ==, 9);
  for (guint i = 0; i < out->len; i++) {
    const int now = 36000000 + (int)i * 20;
    assert_item(out, i, 0, now, true);
    assert_item(out, i, 1, i >= 3 && i < 6 ? now : MISSING, true);
  }
}

/* The late camera's sink has to preroll before the other's queue is full, and each pad ends with its camera. */
static void item_pads_have_each_picture_once(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device,
      "tfcapmix name=m graph=invert m.src_0 ! queue max-size-buffers=2 ! fakesink name=out m.src_1 "
      "! queue ! fakesink name=late "
      "videotestsrc name=in0 num-buffers=60 " AT(100) "! m. videotestsrc name=in1 num-buffers=3 "
                                                      "timestamp-offset=400000000 " AT(20) "! m.");
  const GPtrArray *outs[] = {stamp_and_collect(pipeline), collect(pipeline, "late")};
  run_to_end(pipeline);
  assert_sample_caps(outs[1], 0, "video/x-raw,framerate=20/1");
  for (guint item = 0; item < 2; item++) {
    g_assert_cmpuint(outs[item]->len, ==, item ? 3 : 60);
    for (guint i = 0; i < outs[item]->len; i++) {
      const guint now = item ? 400 + 50 * i : 10 * i;
      g_assert_cmpuint(buffer_at(outs[item], i)->pts, ==, now * GST_MSECOND);
      g_assert_cmpint(first_byte(buffer_at(outs[item], i)), ==, 255 - now % 256);
    }
  }
}

static void a_still_picture_lasts_as_long_as_the_others(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device, MIXER " ! fakesink name=out videotestsrc name=in0 num-buffers=5 " AT(
                               50) "! m. videotestsrc name=in1 " AT(0) "! m.");
  const GPtrArray *out = stamp_and_collect(pipeline);
  run_to_end(pipeline);
  g_assert_cmpuint(out->len, ==, 5);
  for (guint i = 0; i < out->len; i++) assert_item(out, i, 1, 0, i == 0);
}

static GstPadProbeReturn turn_into_gap(GstPad *pad, GstPadProbeInfo *info,
                                       void *unused G_GNUC_UNUSED) {
  const guint64 offset = info->type & GST_PAD_PROBE_TYPE_BUFFER ? GST_BUFFER_OFFSET(info->data) : 0;
  if (offset == 2) gst_pad_push_event(pad, gst_event_new_gap(40 * GST_MSECOND, 60 * GST_MSECOND));
  return offset >= 2 && offset < 5 ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

static void a_gap_repeats_the_last_picture(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device, MIXER " ! fakesink name=out videotestsrc name=in0 num-buffers=7 " AT(
                               50) "! m. videotestsrc name=in1 num-buffers=7 " AT(50) "! m.");
  const GPtrArray *out = stamp_and_collect(pipeline);
  watch_pad(pipeline, "in1", "src", turn_into_gap, NULL);
  run_to_end(pipeline);
  g_assert_cmpuint(out->len, ==, 7);
  for (guint i = 0; i < out->len; i++)
    assert_item(out, i, 1, i >= 2 && i < 5 ? 20 : (int)i * 20, i < 2 || i >= 5);
}

static bool seek(GstElement *pipeline, double rate, GstSeekFlags flags, int start) {
  return gst_element_seek(pipeline, rate, GST_FORMAT_TIME, flags, GST_SEEK_TYPE_SET,
                          start * GST_MSECOND, GST_SEEK_TYPE_SET, (start + 200) * GST_MSECOND);
}

static void a_seek_moves_every_input(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device, MIXER " ! fakesink name=out videotestsrc name=in0 " AT(
                               10) "! m. videotestsrc name=in1 " AT(50) "! m.");
  const GPtrArray *out = stamp_and_collect(pipeline);
  gst_element_set_state(pipeline, GST_STATE_PAUSED);
  settle(pipeline);
  g_assert_false(seek(pipeline, -1, GST_SEEK_FLAG_FLUSH, 0));
  g_assert_false(seek(pipeline, 1, GST_SEEK_FLAG_NONE, 0));
  for (int start = 5000, rate = 1; start > 0; start -= 2000, rate++) {
    g_assert_true(seek(pipeline, rate, GST_SEEK_FLAG_FLUSH, start));
    run_to_end(pipeline);
    g_assert_cmpuint(out->len, ==, 10);
    g_assert_cmpuint(gst_sample_get_segment(out->pdata[0])->start, ==, start * GST_MSECOND);
    g_assert_cmpfloat(gst_sample_get_segment(out->pdata[0])->rate, ==, rate);
    for (guint i = 0; i < out->len; i++) {
      g_assert_cmpuint(buffer_at(out, i)->pts, ==, (start + 20 * i) * GST_MSECOND);
      assert_item(out, i, 0, start + (int)i / 5 * 100, i % 5 == 0);
      assert_item(out, i, 1, start + (int)i * 20, true);
    }
  }
  g_assert_cmpuint(stat_of(child(pipeline, "m"), "rebuilds"), ==, 1);
}

static void a_seek_starts_with_the_field_that_it_lands_in(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device, "tfcapmix name=m graph=deinterlace frames-in-flight=1 m.src_0 ! "
                           "fakesink name=out " INTERLACED_BALL(-1) " ! m.");
  const GPtrArray *out = collect(pipeline, "out");
  gst_element_set_state(pipeline, GST_STATE_PAUSED);
  settle(pipeline);
  for (int start = 90; start < 120; start += 15) {
    g_assert_true(seek(pipeline, 1, GST_SEEK_FLAG_FLUSH, start));
    run_to_end(pipeline);
    g_assert_cmpuint(out->len, >=, 10);
    for (guint i = 0; i < out->len; i++)
      g_assert_cmpuint(buffer_at(out, i)->pts, ==, (start / 20 + i) * (20 * GST_MSECOND));
  }
}

static void a_seek_is_refused_if_one_input_cannot_follow(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device, MIXER " ! fakesink name=out videotestsrc name=in0 num-buffers=5 " AT(
                               1000) "! m. appsrc name=in1 format=time caps=" GREY " ! m.");
  const GPtrArray *out = stamp_and_collect(pipeline);
  gst_element_set_state(pipeline, GST_STATE_PAUSED);
  gst_app_src_push_buffer(GST_APP_SRC(child(pipeline, "in1")), numbered_buffer(GREY_BYTES, 0));
  gst_app_src_end_of_stream(GST_APP_SRC(child(pipeline, "in1")));
  settle(pipeline);
  g_assert_false(seek(pipeline, 1, GST_SEEK_FLAG_FLUSH, 2));
  run_to_end(pipeline);
  g_assert_cmpuint(out->len, ==, 5);
}

static GstPadProbeReturn note_seek_flags(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info,
                                         void *flags) {
  if (GST_EVENT_TYPE(info->data) == GST_EVENT_SEEK)
    gst_event_parse_seek(info->data, NULL, NULL, flags, NULL, NULL, NULL, NULL);
  return GST_PAD_PROBE_OK;
}

static void a_still_picture_stays_through_seeks(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device, MIXER " ! fakesink name=out videotestsrc name=in0 " AT(
                  50) "! m. appsrc name=in1 format=time "
                      "caps=video/x-raw,format=GRAY8,width=8,height=8,framerate=0/1 ! m.");
  const GPtrArray *out = stamp_and_collect(pipeline);
  g_autoptr(GstPad) moving = gst_element_get_static_pad(child(pipeline, "in0"), "src");
  g_autoptr(GstPad) still = gst_element_get_static_pad(child(pipeline, "m"), "sink_1");
  GstSeekFlags flags = GST_SEEK_FLAG_NONE;
  GstBuffer *logo = gst_buffer_new_allocate(NULL, GREY_BYTES, NULL);
  gst_buffer_memset(logo, 0, 0, GREY_BYTES);
  GST_BUFFER_PTS(logo) = 0;
  gst_pad_add_probe(moving, GST_PAD_PROBE_TYPE_EVENT_UPSTREAM, note_seek_flags, &flags, NULL);
  gst_element_set_state(pipeline, GST_STATE_PAUSED);
  gst_app_src_push_buffer(GST_APP_SRC(child(pipeline, "in1")), logo);
  gst_app_src_end_of_stream(GST_APP_SRC(child(pipeline, "in1")));
  settle(pipeline);
  for (g_autoptr(GstEvent) end = NULL; !(end = gst_pad_get_sticky_event(still, GST_EVENT_EOS, 0));)
    g_usleep(1000);
  for (int start = 5000; start > 0; start -= 2000) {
    g_assert_true(seek(pipeline, 1, GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_KEY_UNIT, start));
    run_to_end(pipeline);
    g_assert_cmpint(flags, ==, GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE);
    g_assert_cmpuint(out->len, ==, 10);
    for (guint i = 0; i < out->len; i++) {
      assert_item(out, i, 0, start + (int)i * 20, true);
      assert_item(out, i, 1, 0, i == 0);
    }
  }
}

static void files_play_to_the_end_of_the_longest(tfcap_device *device) {
  const char *folder = test_folder();
  for (int i = 0; i < 2; i++) {
    g_autoptr(Pipeline) writer = pipeline_new(
        device, "videotestsrc name=in num-buffers=%d " AT(50) "! filesink location=\"%s/%d.raw\"",
        4 + 4 * i, folder, i);
    watch_pad(writer, "in", "src", stamp_number, NULL);
    run_to_end(writer);
  }
#define PARSE "! rawvideoparse format=gray8 width=8 height=8 framerate=50/1 ! m. "
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device,
                   MIXER " ! fakesink name=out filesrc location=\"%s/0.raw\" " PARSE
                         "filesrc location=\"%s/1.raw\" " PARSE,
                   folder, folder);
  const GPtrArray *out = collect(pipeline, "out");
  gint64 duration = 0;
  run_to_end(pipeline);
  g_assert_true(gst_element_query_duration(pipeline, GST_FORMAT_TIME, &duration));
  g_assert_cmpint(duration, ==, 160 * GST_MSECOND);
  for (guint first = 0; first < 4; first += 2) {
    g_assert_cmpuint(out->len, ==, 8 - first);
    for (guint i = first; i < 8; i++) {
      assert_item(out, i - first, 0, i < 4 ? (int)i * 20 : MISSING, true);
      assert_item(out, i - first, 1, (int)i * 20, true);
    }
    g_assert_true(gst_element_seek_simple(
        pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE, 40 * GST_MSECOND));
    run_to_end(pipeline);
  }
}

static void late_frames_are_skipped(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline = pipeline_new(device, "appsrc name=in format=time caps=" GREY
                                                      " ! " MIXER " ! fakesink name=out");
  const GPtrArray *out = collect(pipeline, "out");
  gst_element_set_state(pipeline, GST_STATE_PAUSED);
  gst_pad_push_event(child(pipeline, "out")->sinkpads->data,
                     gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, 4 * GST_MSECOND, 0));
  for (int i = 0; i < 8; i++)
    gst_app_src_push_buffer(GST_APP_SRC(child(pipeline, "in")), numbered_buffer(GREY_BYTES, i));
  gst_app_src_end_of_stream(GST_APP_SRC(child(pipeline, "in")));
  run_to_end(pipeline);
  g_assert_cmpuint(out->len, ==, 3);
  g_assert_cmpuint(stat_of(child(pipeline, "m"), "launches"), ==, 3);
  for (guint i = 0; i < out->len; i++) assert_item(out, i, 0, 5 + (int)i, true);
}

static void a_slow_camera_keeps_its_own_past(tfcap_device *device) {
#define TRAIL "graph=\"mix(in, previous, 0.5)\""
#define SLOW "videotestsrc num-buffers=5 horizontal-speed=1 " AT(20)
  g_autoptr(Pipeline) pipeline =
      pipeline_new(device, "tfcapmix name=m " TRAIL
                           " m.src_0 ! queue ! fakesink m.src_1 ! queue ! fakesink name=out "
                           "videotestsrc num-buffers=25 " AT(100) "! m. " SLOW "! m.");
  const GPtrArray *out = collect(pipeline, "out");
  run_to_end(pipeline);
  assert_same_stream(out, run_alone(device, SLOW "! tfcap " TRAIL));
}

/* Each third picture has an event before it, which holds that picture's number. */
static GstPadProbeReturn send_marks(GstPad *pad, GstPadProbeInfo *info,
                                    void *unused G_GNUC_UNUSED) {
  const int number =
      info->type & GST_PAD_PROBE_TYPE_BUFFER ? (int)GST_BUFFER_OFFSET(info->data) : 0;
  if (number && number % 3 == 0)
    gst_pad_push_event(
        pad, gst_event_new_custom(GST_EVENT_CUSTOM_DOWNSTREAM,
                                  gst_structure_new("mark", "number", G_TYPE_INT, number, NULL)));
  return GST_PAD_PROBE_OK;
}

typedef struct {
  int pictures, marks;
} Arrivals;

static GstPadProbeReturn check_marks(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info, void *data) {
  Arrivals *seen = data;
  int number = 0;
  if (info->type & GST_PAD_PROBE_TYPE_BUFFER) {
    g_assert_cmpint(first_byte(info->data), ==, seen->pictures++);
  } else if (gst_event_has_name(info->data, "mark")) {
    gst_structure_get_int(gst_event_get_structure(info->data), "number", &number);
    g_assert_cmpint(number, ==, seen->pictures);
    seen->marks++;
  }
  return GST_PAD_PROBE_OK;
}

static void events_keep_their_place_when_a_source_runs_ahead(tfcap_device *device) {
  Arrivals seen = {0};
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device, MIXER " ! fakesink name=out videotestsrc name=in0 num-buffers=200 " AT(1000) "! m.");
  watch_pad(pipeline, "in0", "src", stamp_number, NULL);
  watch_pad(pipeline, "in0", "src", send_marks, NULL);
  watch_pad(pipeline, "out", "sink", check_marks, &seen);
  run_to_end(pipeline);
  g_assert_cmpint(seen.pictures, ==, 200);
  g_assert_cmpint(seen.marks, ==, 66);
}

static void send_segment(GstPad *pad) {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  g_assert_true(gst_pad_send_event(pad, gst_event_new_segment(&segment)));
}

/* No frame is made before the second input starts, so the first one's pictures stay queued. */
static void a_flush_drops_all_queued_pictures(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device, MIXER " ! fakesink name=out appsrc name=in1 format=time caps=" GREY " ! m.sink_1");
  const GPtrArray *out = collect(pipeline, "out");
  GstAppSrc *second = GST_APP_SRC(child(pipeline, "in1"));
  g_autoptr(GstPad) first = gst_element_request_pad_simple(child(pipeline, "m"), "sink_0");
  g_autoptr(GstCaps) caps = gst_caps_from_string(GREY);
  GstBuffer *stale[3];
  gst_element_set_state(pipeline, GST_STATE_PAUSED);
  g_assert_true(gst_pad_send_event(first, gst_event_new_stream_start("first")));
  g_assert_true(gst_pad_send_event(first, gst_event_new_caps(caps)));
  send_segment(first);
  for (int i = 0; i < 3; i++) {
    stale[i] = numbered_buffer(GREY_BYTES, i);
    gst_buffer_memset(stale[i], 0, 99, GREY_BYTES);
    g_assert_cmpint(gst_pad_chain(first, gst_buffer_ref(stale[i])), ==, GST_FLOW_OK);
  }
  g_assert_true(gst_pad_send_event(first, gst_event_new_flush_start()));
  for (int i = 0; i < 3; i++) {
    g_assert_cmpint(GST_MINI_OBJECT_REFCOUNT_VALUE(stale[i]), ==, 1);
    gst_buffer_unref(stale[i]);
  }
  g_assert_true(gst_pad_send_event(first, gst_event_new_flush_stop(TRUE)));
  send_segment(first);
  for (int i = 0; i < 3; i++) {
    g_assert_cmpint(gst_pad_chain(first, numbered_buffer(GREY_BYTES, i)), ==, GST_FLOW_OK);
    gst_app_src_push_buffer(second, numbered_buffer(GREY_BYTES, i));
  }
  g_assert_true(gst_pad_send_event(first, gst_event_new_eos()));
  gst_app_src_end_of_stream(second);
  run_to_end(pipeline);
  g_assert_cmpuint(out->len, ==, 3);
  for (guint i = 0; i < 2 * out->len; i++) assert_item(out, i / 2, i % 2, (int)i / 2, true);
}

static void check_consumed(GstPad *pad G_GNUC_UNUSED, GstBuffer *buffer, int *count) {
  g_assert_cmpint(first_byte(buffer), ==, (*count)++);
}

static void a_pad_signals_each_consumed_picture(tfcap_device *device) {
  int count = 0;
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device, MIXER " ! fakesink videotestsrc name=in0 num-buffers=20 " AT(1000) "! m.");
  g_autoptr(GstPad) pad = gst_element_get_static_pad(child(pipeline, "m"), "sink_0");
  watch_pad(pipeline, "in0", "src", stamp_number, NULL);
  g_object_set(pad, "emit-signals", TRUE, NULL);
  g_signal_connect(pad, "buffer-consumed", G_CALLBACK(check_consumed), &count);
  run_to_end(pipeline);
  g_assert_cmpint(count, ==, 20);
}

/* There are more cameras than streams for their pools. */
static void cameras_in_cuda_memory_are_never_stale(tfcap_device *device) {
  enum { CAMERAS = 6, FRAMES = 100 };
  g_autoptr(GstElementFactory) upload = gst_element_factory_find("cudaupload");
  if (!upload) {
    g_test_skip("there is no cudaupload");
    return;
  }
  g_autoptr(GString) text = g_string_new(MIXER " ! fakesink name=out");
  for (int i = 0; i < CAMERAS; i++)
    g_string_append_printf(text,
                           " videotestsrc name=in%d pattern=black num-buffers=%d ! "
                           "video/x-raw,format=RGBx,width=640,height=360,framerate=1000/1 ! "
                           "cudaupload ! video/x-raw(memory:CUDAMemory) ! m.sink_%d",
                           i, FRAMES, i);
  g_autoptr(Pipeline) pipeline = pipeline_new(device, "%s", text->str);
  const GPtrArray *out = collect(pipeline, "out");
  for (int i = 0; i < CAMERAS; i++)
    watch_pad(pipeline, (char[]){'i', 'n', (char)('0' + i), 0}, "src", stamp_number, NULL);
  run_to_end(pipeline);
  g_assert_cmpuint(out->len, ==, FRAMES);
  g_assert_cmpuint(stat_of(child(pipeline, "m"), "uploaded-bytes"), ==, 0);
  for (guint i = 0; i < CAMERAS * FRAMES; i++)
    g_assert_cmpint(byte_at(buffer_at(out, i / CAMERAS), i % CAMERAS), ==, i / CAMERAS);
}

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_test("the-fastest-input-sets-the-rate", the_fastest_input_sets_the_rate);
  add_test("downstream-may-set-the-rate", downstream_may_set_the_rate);
  add_test("a-slow-output-takes-the-picture-of-its-start",
           a_slow_output_takes_the_picture_of_its_start);
  add_test("an-input-is-missing-before-its-start-and-after-its-end",
           an_input_is_missing_before_its_start_and_after_its_end);
  add_test("item-pads-have-each-picture-once", item_pads_have_each_picture_once);
  add_test("a-still-picture-lasts-as-long-as-the-others",
           a_still_picture_lasts_as_long_as_the_others);
  add_test("a-gap-repeats-the-last-picture", a_gap_repeats_the_last_picture);
  add_test("a-seek-moves-every-input", a_seek_moves_every_input);
  add_test("a-seek-starts-with-the-field-that-it-lands-in",
           a_seek_starts_with_the_field_that_it_lands_in);
  add_test("a-seek-is-refused-if-one-input-cannot-follow",
           a_seek_is_refused_if_one_input_cannot_follow);
  add_test("a-still-picture-stays-through-seeks", a_still_picture_stays_through_seeks);
  add_test("files-play-to-the-end-of-the-longest", files_play_to_the_end_of_the_longest);
  add_test("late-frames-are-skipped", late_frames_are_skipped);
  add_test("a-slow-camera-keeps-its-own-past", a_slow_camera_keeps_its_own_past);
  add_test("events-keep-their-place-when-a-source-runs-ahead",
           events_keep_their_place_when_a_source_runs_ahead);
  add_test("a-flush-drops-all-queued-pictures", a_flush_drops_all_queued_pictures);
  add_test("a-pad-signals-each-consumed-picture", a_pad_signals_each_consumed_picture);
  add_gpu_test("cameras-in-cuda-memory-are-never-stale", cameras_in_cuda_memory_are_never_stale);
  return g_test_run();
}
