/* Outputs that are linked late, unlinked, blocked, failing or released, and seeks, in both elements. */
#include "element/samples.h"

#define GRAPH "graph=\"output side = invert; invert\""

/* Each names the element t, and the source in. */
static const char *const heads[] = {
    "videotestsrc name=in ! " GREY " ! tfcap name=t " GRAPH,
    "videotestsrc name=in ! " GREY " ! tfcap name=t frames-in-flight=1 " GRAPH,
    "videotestsrc name=in ! " GREY " ! tfcapmix name=t " GRAPH,
    "videotestsrc name=in ! " GREY " ! tfcapmix name=t frames-in-flight=1 " GRAPH};

/* `next` is as for check_inverted, on the sink named out. */
static GstElement *scene_new(tfcap_device *device, size_t head, const char *tail, int *next) {
  GstElement *pipeline = pipeline_new(device, "%s %s", heads[head], tail);
  watch_pad(pipeline, "in", "src", stamp_number, NULL);
  watch_pad(pipeline, "out", "sink", check_inverted, next);
  return pipeline;
}

static void await_more(const int *counter) { await_count(counter, g_atomic_int_get(counter) + 20); }

static GstPadProbeReturn check_and_count(GstPad *pad, GstPadProbeInfo *info, void *counter) {
  if (!(info->type & GST_PAD_PROBE_TYPE_BUFFER)) return GST_PAD_PROBE_OK;
  g_assert_cmpint(first_byte(info->data), ==,
                  255 - (int)(GST_BUFFER_PTS(info->data) / GST_MSECOND % 256));
  return count_buffers(pad, info, counter);
}

/* The other pad is never unlinked, and must lose no frame. */
static void come_and_go(tfcap_device *device, size_t head, bool is_src, GRand *random) {
  int next = 0, arrived = 0;
  g_autoptr(Pipeline) pipeline =
      scene_new(device, head,
                is_src ? "t.output_side ! fakesink name=out fakesink name=side async=false"
                       : "t.src ! fakesink name=out fakesink name=side async=false",
                &next);
  GstElement *element = child(pipeline, "t");
  GstPad *sink = child(pipeline, "side")->sinkpads->data;
  watch_pad(pipeline, "side", "sink", check_and_count, &arrived);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  await_more(&next);
  for (int round = 0; round < 6; round++) {
    g_autoptr(GstPad) pad = is_src ? gst_element_get_static_pad(element, "src")
                                   : gst_element_request_pad_simple(element, "output_side");
    g_assert_cmpint(gst_pad_link(pad, sink), ==, GST_PAD_LINK_OK);
    if (round % 2 == 0) await_more(&arrived);
    g_usleep((gulong)g_rand_int_range(random, 0, 2000));
    if (is_src || g_rand_boolean(random)) gst_pad_unlink(pad, sink);
    if (!is_src) gst_element_release_request_pad(element, pad);
    await_more(&next);
  }
  assert_no_complaint(pipeline);
}

static void outputs_come_and_go_while_it_plays(tfcap_device *device) {
  g_autoptr(GRand) random = g_rand_new_with_seed(19);
  for (size_t head = 0; head < G_N_ELEMENTS(heads); head++) {
    come_and_go(device, head, false, random);
    come_and_go(device, head, true, random);
  }
}

static GstPadProbeReturn note_block(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info G_GNUC_UNUSED,
                                    void *blocks) {
  g_atomic_int_inc((int *)blocks);
  return GST_PAD_PROBE_OK;
}

static void a_blocked_output_can_be_released_or_stopped(tfcap_device *device) {
  for (size_t i = 0; i < 2 * G_N_ELEMENTS(heads); i++) {
    int next = 0, blocks = 0;
    g_autoptr(Pipeline) pipeline = scene_new(
        device, i / 2, "t.src ! fakesink name=out async=false t.output_side ! fakesink async=false",
        &next);
    g_autoptr(GstPad) pad = gst_element_get_static_pad(child(pipeline, "t"), "output_side");
    gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_BUFFER, note_block,
                      &blocks, NULL);
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    await_count(&blocks, 1);
    g_assert_cmpint(g_atomic_int_get(&next), ==, 1);
    if (i % 2) {
      gst_element_release_request_pad(child(pipeline, "t"), pad);
      await_more(&next);
    }
    assert_no_complaint(pipeline);
  }
}

static void an_output_that_ends_or_shuts_down_leaves_the_other_running(tfcap_device *device) {
  for (size_t i = 0; i < 2 * G_N_ELEMENTS(heads); i++) {
    int next = 0;
    g_autoptr(Pipeline) pipeline = scene_new(
        device, i / 2,
        i % 2
            ? "t.src ! fakesink name=out async=false t.output_side ! fakesink name=side async=false"
            : "t.src ! fakesink name=out async=false t.output_side ! fakesink num-buffers=3 "
              "async=false",
        &next);
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    await_more(&next);
    if (i % 2) gst_element_set_state(child(pipeline, "side"), GST_STATE_NULL);
    await_more(&next);
    await_more(&next);
    assert_no_complaint(pipeline);
  }
}

/* The source answers with an error of its own once it has been told. */
static void a_failing_output_stops_the_stream(tfcap_device *device) {
  for (size_t head = 0; head < G_N_ELEMENTS(heads); head++) {
    int next = 0;
    g_autoptr(Pipeline) pipeline =
        scene_new(device, head,
                  "t.src ! fakesink name=out async=false t.output_side ! identity name=bad "
                  "error-after=5 ! fakesink async=false",
                  &next);
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    for (int i = 0; i < 2; i++) {
      g_autoptr(GstMessage) error =
          gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), PATIENCE, GST_MESSAGE_ERROR);
      g_assert_nonnull(error);
      g_assert_cmpstr(GST_MESSAGE_SRC_NAME(error), ==, i ? "in" : "bad");
    }
  }
}

static void with_nothing_linked_the_source_is_told(tfcap_device *device) {
  for (size_t head = 0; head < G_N_ELEMENTS(heads); head++) {
    g_autoptr(Pipeline) pipeline = pipeline_new(device, "%s", heads[head]);
    G_GNUC_UNUSED g_autoptr(GstPad) pad =
        gst_element_request_pad_simple(child(pipeline, "t"), "output_side");
    assert_one_error(pipeline, "Internal data stream error*");
  }
}

static void a_seek_moves_every_output(tfcap_device *device) {
  for (size_t head = 0; head < G_N_ELEMENTS(heads); head++) {
    int next = 0, side = 0;
    g_autoptr(Pipeline) pipeline = scene_new(
        device, head,
        "t.src ! queue ! fakesink name=out t.output_side ! queue ! fakesink name=side", &next);
    watch_pad(pipeline, "side", "sink", check_inverted, &side);
    gst_element_set_state(pipeline, GST_STATE_PAUSED);
    for (int start = 900; start > 0; start -= 200) {
      settle(pipeline);
      g_assert_true(gst_element_seek(start % 400 == 100 ? pipeline : child(pipeline, "side"), 1,
                                     GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, GST_SEEK_TYPE_SET,
                                     start * GST_MSECOND, GST_SEEK_TYPE_SET,
                                     (start + 50) * GST_MSECOND));
      settle(pipeline);
      if (start == 700) continue;
      run_to_end(pipeline);
      g_assert_cmpint(g_atomic_int_get(&next), >=, start + 50);
      g_assert_cmpint(g_atomic_int_get(&next), <=, start + 51);
      g_assert_cmpint(g_atomic_int_get(&side), ==, g_atomic_int_get(&next));
      gst_element_set_state(pipeline, GST_STATE_PAUSED);
    }
  }
}

static GstPadProbeReturn send_marks(GstPad *pad, GstPadProbeInfo *info,
                                    void *unused G_GNUC_UNUSED) {
  const int number =
      info->type & GST_PAD_PROBE_TYPE_BUFFER ? (int)GST_BUFFER_OFFSET(info->data) : 0;
  if (number % 10 == 9)
    gst_pad_push_event(
        pad, gst_event_new_custom(GST_EVENT_CUSTOM_DOWNSTREAM,
                                  gst_structure_new("mark", "before", G_TYPE_INT, number, NULL)));
  return GST_PAD_PROBE_OK;
}

/* `counts` has the number of buffers, and then that of marks. */
static GstPadProbeReturn check_marks(GstPad *pad, GstPadProbeInfo *info, void *counts) {
  int before = 0;
  if (info->type & GST_PAD_PROBE_TYPE_BUFFER || !gst_event_has_name(info->data, "mark"))
    return count_buffers(pad, info, counts);
  gst_structure_get_int(gst_event_get_structure(info->data), "before", &before);
  g_assert_cmpint(g_atomic_int_get((int *)counts), ==, before);
  g_atomic_int_inc((int *)counts + 1);
  return GST_PAD_PROBE_OK;
}

static void events_keep_their_place_on_every_output(tfcap_device *device) {
  for (size_t head = 0; head < G_N_ELEMENTS(heads); head++) {
    int next = 0, counts[2][2] = {{0}};
    g_autoptr(Pipeline) pipeline = scene_new(
        device, head,
        "t.src ! queue ! fakesink name=out t.output_side ! queue ! fakesink name=side", &next);
    g_object_set(child(pipeline, "in"), "num-buffers", 100, NULL);
    watch_pad(pipeline, "in", "src", send_marks, NULL);
    watch_pad(pipeline, "out", "sink", check_marks, counts[0]);
    watch_pad(pipeline, "side", "sink", check_marks, counts[1]);
    run_to_end(pipeline);
    g_autofree char *id = gst_pad_get_stream_id(child(pipeline, "out")->sinkpads->data),
                    *side_id = gst_pad_get_stream_id(child(pipeline, "side")->sinkpads->data);
    g_assert_cmpstr(id, !=, side_id);
    for (int i = 0; i < 4; i++)
      g_assert_cmpint(g_atomic_int_get(&counts[i / 2][i % 2]), ==, i % 2 ? 10 : 100);
  }
}

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_test("outputs-come-and-go-while-it-plays", outputs_come_and_go_while_it_plays);
  add_test("a-blocked-output-can-be-released-or-stopped",
           a_blocked_output_can_be_released_or_stopped);
  add_test("an-output-that-ends-or-shuts-down-leaves-the-other-running",
           an_output_that_ends_or_shuts_down_leaves_the_other_running);
  add_test("a-failing-output-stops-the-stream", a_failing_output_stops_the_stream);
  add_test("with-nothing-linked-the-source-is-told", with_nothing_linked_the_source_is_told);
  add_test("a-seek-moves-every-output", a_seek_moves_every_output);
  add_test("events-keep-their-place-on-every-output", events_keep_their_place_on_every_output);
  return g_test_run();
}
