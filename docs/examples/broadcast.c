/* Grades interlaced v210, or any other video, and fades a logo in over the first second. Run it
 * beside warm.cube and logo.png. */
#include "pipeline.h"

#include <gst/controller/controller.h>

int main(int argc, char **argv) {
  GstElement *pipeline = pipeline_around(
      "tfcap name=mixer graph=\"lut3d('warm.cube') | overlay@logo(load('logo.png'), x=16, y=8)\"",
      argc, argv);
  g_autoptr(GstElement) mixer = gst_bin_get_by_name(GST_BIN(pipeline), "mixer");
  g_autoptr(GObject) logo = gst_child_proxy_get_child_by_name(GST_CHILD_PROXY(mixer), "logo");

  g_autoptr(GstControlSource) fade = gst_interpolation_control_source_new();
  g_object_set(fade, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(fade), 0, 0);
  gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(fade), GST_SECOND, 1);
  /* If the files are missing, the graph has no stages, and play() reports why. */
  if (logo)
    gst_object_add_control_binding(GST_OBJECT(logo), gst_direct_control_binding_new_absolute(
                                                         GST_OBJECT(logo), "opacity", fade));
  play(pipeline, NULL);
}
