/* Blurs the faces that each frame's own metadata names, however many frames wait in the queue. */
#include "pipeline.h"

#include <gst/video/video.h>

/* Stands in for a detector: one face that moves 3 pixels a frame, and a sign that may be seen. */
static GstPadProbeReturn detect(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info,
                                void *data G_GNUC_UNUSED) {
  static guint frame;
  info->data = gst_buffer_make_writable(info->data);
  gst_buffer_add_video_region_of_interest_meta(info->data, "face", 3 * frame++, 20, 40, 40);
  gst_buffer_add_video_region_of_interest_meta(info->data, "sign", 0, 0, 30, 10);
  return GST_PAD_PROBE_OK;
}

int main(int argc, char **argv) {
  GstElement *pipeline = pipeline_around(
      "identity name=detector ! queue ! "
      "tfcap graph=\"hidden = blur(12); mask(in, hidden, regions(label='face', grow=0.125))\"",
      argc, argv);
  on_each_buffer(pipeline, "detector", detect);
  play(pipeline, NULL);
}
