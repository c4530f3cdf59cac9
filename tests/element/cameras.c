/* Live cameras that join, stall, end, flush, change size and leave. With `-m thorough`, each test has 1,000 such
 * events. */
#include "element/samples.h"
#include "support/heap.h"

#include <gst/check/gsttestclock.h>

enum {
  CAMERAS = 64,
  KINDS = 3,
  OWN_PADS = 4,
  CAMERA_LATENCY = 5 * GST_MSECOND,
  EXTRA_LATENCY = 7 * GST_MSECOND
};
#define PERIOD (20 * GST_MSECOND)

/* Each item of the tensor is a pixel of RGB, whose red names the camera and whose green is its picture's number. */
#define GRAPH "graph=\"dot = scale(1, 1); output net = dot | tensor(nhwc, uint8); dot\""

static int num_events(void) { return g_test_thorough() ? 1000 : 150; }

static GstCaps *caps_of_kind(int kind) {
  return gst_caps_new_simple("video/x-raw", "format", G_TYPE_STRING, kind == 1 ? "RGBx" : "RGBA",
                             "width", G_TYPE_INT, 4 + 4 * kind, "height", G_TYPE_INT, 4 + 4 * kind,
                             "framerate", GST_TYPE_FRACTION, 50, 1, NULL);
}

static GstBuffer *picture_of(int camera, int kind, int number) {
  const gsize pixels = (gsize)(4 + 4 * kind) * (gsize)(4 + 4 * kind);
  const guint8 pixel[] = {(guint8)(camera + 1), (guint8)number, 0, 255};
  GstBuffer *buffer = gst_buffer_new_allocate(NULL, 4 * pixels, NULL);
  for (gsize i = 0; i < pixels; i++) gst_buffer_fill(buffer, 4 * i, pixel, 4);
  buffer->pts = (GstClockTime)number * PERIOD;
  buffer->duration = PERIOD;
  return buffer;
}

typedef struct {
  GstPad *pad; /* NULL while it is away. */
  int index, kind;
  int latest;     /* The number of its last picture, or -1. */
  int stalls_for; /* A count of frames. */
  bool has_ended;
  int checked; /* Atomic: the pictures that have come out of its own pad. */
  int sent;
} camera;

/* A camera that has not yet sent a picture cannot tell its latency, like a real source without
 * caps. */
static gboolean answer_latency(GstPad *pad, GstObject *parent, GstQuery *query) {
  if (GST_QUERY_TYPE(query) != GST_QUERY_LATENCY) return gst_pad_query_default(pad, parent, query);
  gst_query_set_latency(query, TRUE, CAMERA_LATENCY, GST_CLOCK_TIME_NONE);
  return g_object_get_data(G_OBJECT(pad), "has-sent") != NULL;
}

static void send_caps(camera *self, int kind) {
  g_autoptr(GstCaps) caps = caps_of_kind(self->kind = kind);
  g_assert_true(gst_pad_push_event(self->pad, gst_event_new_caps(caps)));
}

/* A pad that has had EOS stays ended, and so does its sink, so both are reset for a camera that
 * comes back. */
static void renew_own_pad(const camera *self, GstElement *mixer) {
  g_autofree char *name = g_strdup_printf("src_%d", self->index),
                  *sink_name = g_strdup_printf("own%d", self->index);
  g_autoptr(GstPad) pad = gst_element_get_static_pad(mixer, name);
  GstElement *sink = child(GST_ELEMENT_PARENT(mixer), sink_name);
  gst_element_release_request_pad(mixer, pad);
  gst_element_set_state(sink, GST_STATE_READY);
  gst_element_set_state(sink, GST_STATE_PLAYING);
  g_assert_true(gst_element_link_pads(mixer, name, sink, "sink"));
}

static void join(camera *self, GstElement *mixer, int kind) {
  g_autofree char *name = g_strdup_printf("sink_%d", self->index);
  g_autoptr(GstPad) sink = gst_element_request_pad_simple(mixer, name);
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  if (self->has_ended && self->index < OWN_PADS) renew_own_pad(self, mixer);
  self->pad = gst_object_ref_sink(gst_pad_new(NULL, GST_PAD_SRC));
  self->latest = -1, self->stalls_for = 0, self->has_ended = false;
  gst_pad_set_query_function(self->pad, answer_latency);
  gst_pad_set_active(self->pad, TRUE);
  g_assert_cmpint(gst_pad_link_full(self->pad, sink, GST_PAD_LINK_CHECK_NOTHING), ==,
                  GST_PAD_LINK_OK);
  g_assert_true(gst_pad_push_event(self->pad, gst_event_new_stream_start(name)));
  send_caps(self, kind);
  g_assert_true(gst_pad_push_event(self->pad, gst_event_new_segment(&segment)));
}

static void leave(camera *self, GstElement *mixer) {
  g_autoptr(GstPad) sink = gst_pad_get_peer(self->pad);
  gst_element_release_request_pad(mixer, sink);
  gst_clear_object(&self->pad);
}

static void send_picture(camera *self, int number) {
  g_object_set_data(G_OBJECT(self->pad), "has-sent", self);
  g_assert_cmpint(
      gst_pad_push(self->pad, picture_of(self->index, self->kind, self->latest = number)), ==,
      GST_FLOW_OK);
  self->sent++;
}

static void flush(camera *self) {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  g_assert_true(gst_pad_push_event(self->pad, gst_event_new_flush_start()));
  g_assert_true(gst_pad_push_event(self->pad, gst_event_new_flush_stop(FALSE)));
  g_assert_true(gst_pad_push_event(self->pad, gst_event_new_segment(&segment)));
  self->latest = -1, self->stalls_for = 1;
}

/* Camera 0 only stalls and changes its size, so that the stream goes on. */
static void befall(camera *self, GstElement *mixer, GRand *random) {
  const int dice = g_rand_int_range(random, self->index ? 0 : 3, 6),
            kind = g_rand_int_range(random, 0, KINDS);
  if (!self->pad) {
    join(self, mixer, kind);
    self->stalls_for = dice == 0 ? 3 : 0;
  } else if (dice == 0 || self->has_ended) {
    leave(self, mixer);
  } else if (dice == 1) {
    self->has_ended = gst_pad_push_event(self->pad, gst_event_new_eos());
  } else if (dice == 2) {
    flush(self);
  } else if (dice == 3) {
    self->stalls_for = g_rand_int_range(random, 1, 6);
  } else {
    send_caps(self, kind);
  }
}

static GstPadProbeReturn check_own_pad(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info,
                                       void *data) {
  camera *self = data;
  if (!(info->type & GST_PAD_PROBE_TYPE_BUFFER)) return GST_PAD_PROBE_OK;
  g_assert_cmpint(byte_at(info->data, 0), ==, self->index + 1);
  g_assert_cmpint(byte_at(info->data, 1), ==, GST_BUFFER_PTS(info->data) / PERIOD % 256);
  g_atomic_int_inc(&self->checked);
  return GST_PAD_PROBE_OK;
}

static GstElement *wall_new(tfcap_device *device, camera *cameras) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (int i = 0; i < OWN_PADS; i++)
    g_string_append_printf(text, "m.src_%d ! fakesink name=own%d async=false ", i, i);
  GstElement *pipeline = pipeline_new(device,
                                      "tfcapmix name=m batch-size=%d latency=%d " GRAPH
                                      " %s m.output_net ! appsink name=out sync=false async=false",
                                      CAMERAS, EXTRA_LATENCY, text->str);
  for (int i = 0; i < CAMERAS; i++) {
    g_autofree char *name = g_strdup_printf("own%d", i);
    cameras[i] = (camera){.index = i};
    if (i < OWN_PADS) watch_pad(pipeline, name, "sink", check_own_pad, &cameras[i]);
  }
  return pipeline;
}

/* The clock moves only if a camera is late, and then to the deadline. */
static void run_frame_by_hand(GstElement *pipeline, GstTestClock *clock, camera *cameras,
                              int number) {
  bool is_late = false;
  for (camera *each = cameras; each < cameras + CAMERAS; each++) {
    if (!each->pad || each->has_ended) continue;
    is_late |= each->stalls_for > 0;
    if (each->stalls_for > 0)
      each->stalls_for--;
    else
      send_picture(each, number);
  }
  if (is_late) {
    g_assert_true(gst_test_clock_crank(clock));
    g_assert_cmpuint(gst_clock_get_time(GST_CLOCK(clock)), ==,
                     (number + 1) * PERIOD + CAMERA_LATENCY + EXTRA_LATENCY);
  }
  g_autoptr(GstSample) sample =
      gst_app_sink_try_pull_sample(GST_APP_SINK(child(pipeline, "out")), PATIENCE);
  assert_no_complaint(pipeline);
  GstBuffer *out = gst_sample_get_buffer(sample);
  g_assert_cmpuint(out->pts, ==, number * PERIOD);
  for (const camera *each = cameras; each < cameras + CAMERAS; each++) {
    const bool valid = each->pad && !each->has_ended && each->latest >= 0;
    g_autofree char *name = g_strdup_printf("sink_%d", each->index);
    assert_entry(entry_of(out, "items", (guint)each->index), name, valid,
                 valid && each->latest == number, each->latest * PERIOD);
    g_assert_cmpint(byte_at(out, 3 * (gsize)each->index), ==, valid ? each->index + 1 : 0);
    g_assert_cmpint(byte_at(out, 3 * (gsize)each->index + 1), ==, valid ? each->latest % 256 : 0);
  }
}

static void assert_latency(GstElement *mixer) {
  g_autoptr(GstQuery) query = gst_query_new_latency();
  g_autoptr(GstPad) pad = gst_element_get_static_pad(mixer, "output_net");
  GstClockTime least = 0;
  gboolean live = FALSE;
  g_assert_true(gst_pad_query(pad, query));
  gst_query_parse_latency(query, &live, &least, NULL);
  g_assert_true(live);
  g_assert_cmpuint(least, ==, PERIOD + CAMERA_LATENCY + EXTRA_LATENCY);
}

static void every_item_and_flag_is_foreseen(tfcap_device *device) {
  enum { MOST_GROWTH = 256 << 10 };
  camera cameras[CAMERAS];
  g_autoptr(GRand) random = g_rand_new_with_seed(64);
  g_autoptr(GstClock) clock = gst_test_clock_new();
  g_autoptr(Pipeline) pipeline = wall_new(device, cameras);
  GstElement *mixer = child(pipeline, "m");
  gst_pipeline_use_clock(GST_PIPELINE(pipeline), clock);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  for (int i = 0; i < CAMERAS; i++) join(&cameras[i], mixer, i % KINDS);
  int number = 0;
  /* Memory settles once each frame in flight has had each camera as each kind. */
  for (int turn = 0; turn < KINDS; turn++) {
    for (int i = 0; i < CAMERAS; i++) send_caps(&cameras[i], (i + turn) % KINDS);
    do run_frame_by_hand(pipeline, GST_TEST_CLOCK(clock), cameras, number++);
    while (number % (int)stat_of(mixer, "frames-in-flight"));
  }
  assert_latency(mixer);
  const guint64 instantiations = stat_of(mixer, "instantiations");
  size_t heap = 0;
  for (int event = 0; event < num_events(); event++) {
    befall(&cameras[g_rand_int_range(random, 0, event % 4 ? CAMERAS : OWN_PADS)], mixer, random);
    run_frame_by_hand(pipeline, GST_TEST_CLOCK(clock), cameras, number++);
    if (event == num_events() / 3) heap = heap_in_use();
  }
  g_test_message("after %d frames the heap has gone from %zu to %zu bytes", number, heap,
                 heap_in_use());
  g_assert_cmpuint(heap_in_use(), <=, heap + MOST_GROWTH);
  g_assert_cmpuint(stat_of(mixer, "launches"), ==, number);
  g_assert_cmpuint(stat_of(mixer, "rebuilds"), ==, 1);
  g_assert_cmpuint(stat_of(mixer, "instantiations"), ==, instantiations);
  for (int i = 0; i < OWN_PADS; i++)
    g_assert_cmpint(g_atomic_int_get(&cameras[i].checked), ==, cameras[i].sent);
  for (int i = 0; i < CAMERAS; i++)
    if (cameras[i].pad) leave(&cameras[i], mixer);
}

/* With the system's clock and a thread for each camera, nobody knows which picture a frame will get. */

typedef struct {
  camera *camera;
  GstElement *mixer;
  int *events; /* Atomic. */
} actor;

static int present_number(GstElement *mixer) {
  return (int)(gst_element_get_current_running_time(mixer) / PERIOD);
}

static void *act(void *data) {
  const actor *self = data;
  camera *own = self->camera;
  g_autoptr(GRand) random = g_rand_new_with_seed((guint32)own->index);
  while (g_atomic_int_get(self->events) < num_events()) {
    if (g_rand_int_range(random, 0, 12) == 0) {
      befall(own, self->mixer, random);
      g_atomic_int_inc(self->events);
    }
    const int number = present_number(self->mixer);
    if (own->stalls_for > 0)
      own->stalls_for--;
    else if (own->pad && !own->has_ended && number > own->latest)
      send_picture(own, number);
    g_usleep(PERIOD / GST_USECOND);
  }
  if (own->pad && !own->has_ended) gst_pad_push_event(own->pad, gst_event_new_eos());
  return NULL;
}

/* `shown` has the timestamp of each item in the frame before. */
static void check_flags(GstBuffer *out, GstClockTime *shown) {
  for (guint i = 0; i < CAMERAS; i++) {
    const GstStructure *entry = entry_of(out, "items", i);
    const bool valid = byte_at(out, 3 * (gsize)i) != 0;
    g_autofree char *name = g_strdup_printf("sink_%u", i);
    guint64 pts = 0;
    gst_structure_get_uint64(entry, "pts", &pts);
    assert_entry(entry, name, valid, valid && pts != shown[i], pts);
    g_assert_cmpint(byte_at(out, 3 * (gsize)i), ==, valid ? i + 1 : 0);
    g_assert_cmpint(byte_at(out, 3 * (gsize)i + 1), ==, valid ? pts / PERIOD % 256 : 0);
    shown[i] = pts;
  }
}

static void cameras_on_threads_never_mix_up(tfcap_device *device) {
  camera cameras[CAMERAS];
  actor actors[CAMERAS];
  GThread *threads[CAMERAS];
  GstClockTime shown[CAMERAS];
  int events = 0, frames = 0;
  g_autoptr(Pipeline) pipeline = wall_new(device, cameras);
  GstElement *mixer = child(pipeline, "m");
  GstAppSink *sink = GST_APP_SINK(child(pipeline, "out"));
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  for (int i = 0; i < CAMERAS; i++) join(&cameras[i], mixer, i % KINDS);
  for (int i = 0; i < CAMERAS; i++) {
    actors[i] = (actor){&cameras[i], mixer, &events};
    shown[i] = GST_CLOCK_TIME_NONE;
    threads[i] = g_thread_new("camera", act, &actors[i]);
  }
  for (GstSample *next = NULL; (next = gst_app_sink_try_pull_sample(sink, PATIENCE)); frames++) {
    g_autoptr(GstSample) sample = next;
    check_flags(gst_sample_get_buffer(sample), shown);
  }
  g_assert_true(gst_app_sink_is_eos(sink));
  assert_no_complaint(pipeline);
  g_test_message("%d frames", frames);
  g_assert_cmpint(frames, >, 0);
  g_assert_cmpuint(stat_of(mixer, "launches"), ==, frames);
  for (int i = 0; i < CAMERAS; i++) {
    g_thread_join(threads[i]);
    if (cameras[i].pad) leave(&cameras[i], mixer);
  }
}

/* Apart from its first kind, the mixer keeps only a few kinds that no camera has any more. */
static void old_kinds_are_forgotten(tfcap_device *device) {
  camera cameras[CAMERAS];
  g_autoptr(GstClock) clock = gst_test_clock_new();
  g_autoptr(Pipeline) pipeline = wall_new(device, cameras);
  GstElement *mixer = child(pipeline, "m");
  static const int kinds[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 0, 9, 2, 1},
                   rebuilds[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 11, 11, 11, 12};
  gst_pipeline_use_clock(GST_PIPELINE(pipeline), clock);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  join(cameras, mixer, 0);
  for (int i = 0; i < (int)G_N_ELEMENTS(kinds); i++) {
    send_caps(cameras, kinds[i]);
    run_frame_by_hand(pipeline, GST_TEST_CLOCK(clock), cameras, i);
    g_assert_cmpuint(stat_of(mixer, "rebuilds"), ==, rebuilds[i]);
  }
  leave(cameras, mixer);
}

static void an_item_pad_of_a_known_kind_comes_back_without_a_rebuild(tfcap_device *device) {
  camera cameras[CAMERAS];
  g_autoptr(GstClock) clock = gst_test_clock_new();
  g_autoptr(Pipeline) pipeline = wall_new(device, cameras);
  GstElement *mixer = child(pipeline, "m"), *sink = child(pipeline, "own0");
  gst_pipeline_use_clock(GST_PIPELINE(pipeline), clock);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  join(cameras, mixer, 0);
  for (int i = 0; i < 6; i++) {
    run_frame_by_hand(pipeline, GST_TEST_CLOCK(clock), cameras, i);
    g_assert_cmpint(g_atomic_int_get(&cameras->checked), ==, i / 2 + 1);
    g_autoptr(GstPad) pad = gst_element_get_static_pad(mixer, "src_0");
    if (pad)
      gst_element_release_request_pad(mixer, pad);
    else
      g_assert_true(gst_element_link_pads(mixer, "src_0", sink, "sink"));
  }
  g_assert_cmpuint(stat_of(mixer, "rebuilds"), ==, 1);
  leave(cameras, mixer);
}

static void a_pad_that_has_ended_does_not_stop_the_others(tfcap_device *device) {
  camera cameras[CAMERAS];
  g_autoptr(GstClock) clock = gst_test_clock_new();
  g_autoptr(Pipeline) pipeline = wall_new(device, cameras);
  GstElement *mixer = child(pipeline, "m");
  gst_pipeline_use_clock(GST_PIPELINE(pipeline), clock);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  for (int i = 0; i < 2; i++) join(&cameras[i], mixer, 0);
  run_frame_by_hand(pipeline, GST_TEST_CLOCK(clock), cameras, 0);
  cameras[1].has_ended = gst_pad_push_event(cameras[1].pad, gst_event_new_eos());
  run_frame_by_hand(pipeline, GST_TEST_CLOCK(clock), cameras, 1);
  g_assert_true(GST_PAD_IS_EOS(child(pipeline, "own1")->sinkpads->data));
  leave(&cameras[1], mixer);
  cameras[1].has_ended = false;
  join(&cameras[1], mixer, 1);
  for (int i = 2; i < 8; i++) run_frame_by_hand(pipeline, GST_TEST_CLOCK(clock), cameras, i);
  g_assert_cmpint(g_atomic_int_get(&cameras[0].checked), ==, 8);
  g_assert_cmpint(g_atomic_int_get(&cameras[1].checked), ==, 1);
  for (int i = 0; i < 2; i++) leave(&cameras[i], mixer);
}

/* The dead input never has caps, and cannot tell its latency. */
static void a_dead_named_input_holds_nothing_up(tfcap_device *device) {
  g_autoptr(Pipeline) pipeline = pipeline_new(
      device, "tfcapmix name=m graph=\"input top; overlay(in, top)\" ! video/x-raw,format=RGBA ! "
              "appsink name=out sync=false "
              "videotestsrc is-live=true pattern=solid-color foreground-color=0xff204080 ! "
              "video/x-raw,format=RGBA,width=8,height=8 ! m.sink_0 "
              "appsrc format=time ! m.input_top");
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  for (int i = 0; i < 3; i++) {
    g_autoptr(GstSample) out =
        gst_app_sink_try_pull_sample(GST_APP_SINK(child(pipeline, "out")), PATIENCE);
    g_assert_nonnull(out);
    g_assert_cmpint(byte_at(gst_sample_get_buffer(out), 2), ==, 0x80);
    assert_entry(entry_of(gst_sample_get_buffer(out), "inputs", 1), "input_top", false, false, 0);
  }
  assert_no_complaint(pipeline);
}

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_test("every-item-and-flag-is-foreseen", every_item_and_flag_is_foreseen);
  add_test("cameras-on-threads-never-mix-up", cameras_on_threads_never_mix_up);
  add_test("old-kinds-are-forgotten", old_kinds_are_forgotten);
  add_test("an-item-pad-of-a-known-kind-comes-back-without-a-rebuild",
           an_item_pad_of_a_known_kind_comes_back_without_a_rebuild);
  add_test("a-pad-that-has-ended-does-not-stop-the-others",
           a_pad_that_has_ended_does_not_stop_the_others);
  add_test("a-dead-named-input-holds-nothing-up", a_dead_named_input_holds_nothing_up);
  return g_test_run();
}
