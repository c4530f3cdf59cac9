/* Applications that change the pipeline, or send events, from probes while it plays. */
#include "element/support.h"

enum { FRAMES = 400 };

typedef struct {
  GstElement *pipeline;
  int arrived; /* Atomic. */
  int done;    /* Atomic. */
} scene;

static GstPadProbeReturn count_in_order(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info,
                                        void *data) {
  scene *self = data;
  if (info->type & GST_PAD_PROBE_TYPE_BUFFER)
    g_assert_cmpuint(GST_BUFFER_PTS(info->data), ==,
                     g_atomic_int_add(&self->arrived, 1) * GST_MSECOND);
  return GST_PAD_PROBE_OK;
}

static GstElement *new_scene(tfcap_device *device, scene *self, const char *middle) {
  self->pipeline = pipeline_new(device,
                                "videotestsrc name=in num-buffers=%d ! " GREY
                                " ! identity name=before ! %s ! fakesink name=out",
                                FRAMES, middle);
  watch_pad(self->pipeline, "out", "sink", count_in_order, self);
  return self->pipeline;
}

static void link_anew(GstElement *from, GstElement *to) {
  GstPad *source = from->srcpads->data, *sink = to->sinkpads->data;
  if (GST_PAD_PEER(source)) gst_pad_unlink(source, GST_PAD_PEER(source));
  if (GST_PAD_PEER(sink)) gst_pad_unlink(GST_PAD_PEER(sink), sink);
  g_usleep(200);
  g_assert_cmpint(gst_pad_link(source, sink), ==, GST_PAD_LINK_OK);
}

/* Like insertbin, this treats the element as idle once the pad before it is idle. */
static GstPadProbeReturn relink(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info G_GNUC_UNUSED,
                                void *data) {
  scene *self = data;
  GstElement *tfcap = tfcap_in(self->pipeline), *sink = child(self->pipeline, "out");
  if (g_atomic_int_add(&self->done, 1) < 10) {
    link_anew(tfcap, sink);
    return GST_PAD_PROBE_REMOVE;
  }
  link_anew(child(self->pipeline, "before"), sink);
  gst_element_set_state(tfcap, GST_STATE_NULL);
  gst_bin_remove(GST_BIN(self->pipeline), tfcap);
  return GST_PAD_PROBE_REMOVE;
}

static GstPadProbeReturn ask_to_relink(GstPad *pad, GstPadProbeInfo *info, void *data) {
  scene *self = data;
  if (info->type & GST_PAD_PROBE_TYPE_BUFFER && GST_BUFFER_OFFSET(info->data) % 30 == 29 &&
      g_atomic_int_get(&self->done) <= 10)
    gst_pad_add_probe(GST_PAD_PEER(pad), GST_PAD_PROBE_TYPE_IDLE, relink, self, NULL);
  return GST_PAD_PROBE_OK;
}

static void one_frame_in_flight_is_done_when_upstream_idles(tfcap_device *device) {
  scene state = {0};
  g_autoptr(Pipeline) pipeline =
      new_scene(device, &state, "tfcap name=t frames-in-flight=1 graph=invert");
  watch_pad(pipeline, "t", "sink", ask_to_relink, &state);
  run_to_end(pipeline);
  g_assert_cmpint(g_atomic_int_get(&state.done), ==, 11);
  g_assert_cmpint(g_atomic_int_get(&state.arrived), ==, FRAMES);
}

static GstPadProbeReturn send_event_back(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info,
                                         void *data) {
  scene *self = data;
  GstPad *sink = tfcap_in(self->pipeline)->sinkpads->data;
  if (!(info->type & GST_PAD_PROBE_TYPE_BUFFER)) {
    g_atomic_int_add(&self->done, GST_EVENT_TYPE(info->data) == GST_EVENT_CUSTOM_DOWNSTREAM);
  } else if (GST_BUFFER_OFFSET(info->data) % 10 == 0 &&
             GST_BUFFER_OFFSET(info->data) < FRAMES - 50) {
    g_autoptr(GstQuery) drain = gst_query_new_drain();
    g_assert_true(gst_pad_send_event(
        sink, gst_event_new_custom(GST_EVENT_CUSTOM_DOWNSTREAM, gst_structure_new_empty("back"))));
    gst_pad_query(sink, drain);
  }
  return GST_PAD_PROBE_OK;
}

static void a_probe_downstream_may_send_it_events(tfcap_device *device) {
  for (int depth = 1; depth <= 8; depth *= 2) {
    scene state = {0};
    g_autofree char *element = g_strdup_printf("tfcap frames-in-flight=%d graph=invert", depth);
    g_autoptr(Pipeline) pipeline = new_scene(device, &state, element);
    watch_pad(pipeline, "out", "sink", send_event_back, &state);
    run_to_end(pipeline);
    g_assert_cmpint(g_atomic_int_get(&state.arrived), ==, FRAMES);
    g_assert_cmpint(g_atomic_int_get(&state.done), ==, (FRAMES - 50) / 10);
  }
}

int main(int argc, char **argv) {
  element_test_init(&argc, &argv);
  add_test("one-frame-in-flight-is-done-when-upstream-idles",
           one_frame_in_flight_is_done_when_upstream_idles);
  add_test("a-probe-downstream-may-send-it-events", a_probe_downstream_may_send_it_events);
  return g_test_run();
}
