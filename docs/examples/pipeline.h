/* What the GStreamer examples share. Each takes a source and a sink as its arguments, in the words
 * of gst-launch:  example 'v4l2src' 'autovideosink' */
#pragma once

#include <gst/gst.h>
#include <stdlib.h>

static inline void stop_on(const GError *error) {
  if (!error) return;
  g_printerr("%s\n", error->message);
  exit(EXIT_FAILURE);
}

static inline GstElement *pipeline_around(const char *middle, int argc, char **argv) {
  GError *error = NULL;
  gst_init(&argc, &argv);
  g_autofree char *text =
      g_strjoin(" ! ", argc > 1 ? argv[1] : "videotestsrc num-buffers=90", middle,
                argc > 2 ? argv[2] : "videoconvert ! autovideosink", NULL);
  GstElement *pipeline = gst_parse_launch(text, &error);
  stop_on(error);
  return pipeline;
}

static inline void on_each_buffer(GstElement *pipeline, const char *element,
                                  GstPadProbeCallback call) {
  g_autoptr(GstElement) found = gst_bin_get_by_name(GST_BIN(pipeline), element);
  g_autoptr(GstPad) pad = gst_element_get_static_pad(found, "src");
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, call, NULL, NULL);
}

/* Plays the pipeline to the end, and frees it. `on_report` gets tfcap's messages, and may be
 * NULL. */
static inline void play(GstElement *pipeline, void (*on_report)(const GstStructure *)) {
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  for (gboolean ended = FALSE; !ended;) {
    g_autoptr(GstMessage) message =
        gst_bus_timed_pop(GST_ELEMENT_BUS(pipeline), GST_CLOCK_TIME_NONE);
    g_autoptr(GError) error = NULL;
    if (message->type == GST_MESSAGE_WARNING) gst_message_parse_warning(message, &error, NULL);
    if (error) g_printerr("warning: %s\n", error->message);
    if (message->type == GST_MESSAGE_ERROR)
      gst_message_parse_error(message, &error, NULL), stop_on(error);
    if (on_report && gst_message_has_name(message, "tfcap"))
      on_report(gst_message_get_structure(message));
    ended = message->type == GST_MESSAGE_EOS;
  }
  gst_element_set_state(pipeline, GST_STATE_NULL);
  gst_object_unref(pipeline);
}
